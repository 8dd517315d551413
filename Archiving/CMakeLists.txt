find_package(ZLIB REQUIRED)
find_path(CAROB_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
# The JSON reader depends on internals of this minor version; see src/Formats/JSON/Simdjson.h.
find_package(simdjson 3.0.1...<3.1 REQUIRED)

carob_add_library(Archiving COLD Editing KeyPaths KeyedArchive/Document Tools Formats/Alias Formats/Bookmark
  Formats/NIBArchive Formats/SignedProfile Formats/Translation Formats/Typedstream)
target_link_libraries(CarobArchiving PUBLIC Carob::Foundation PRIVATE ZLIB::ZLIB simdjson::simdjson)
target_include_directories(CarobArchiving SYSTEM PRIVATE "${CAROB_FAST_FLOAT_INCLUDE_DIR}")
