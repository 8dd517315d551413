find_package(ICU REQUIRED COMPONENTS uc i18n)
find_path(CAROB_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

carob_add_library(Foundation)
target_link_libraries(CarobFoundation PUBLIC Carob::Runtime PRIVATE ICU::uc ICU::i18n)
target_include_directories(CarobFoundation SYSTEM PRIVATE "${CAROB_XXHASH_INCLUDE_DIR}")
