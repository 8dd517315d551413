if(NOT CAROB_BENCHMARKS)
  return()
endif()

find_package(benchmark REQUIRED)
find_package(simdjson REQUIRED)

# Each file is its own unit, so that what one workload inlines does not depend on another.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *Benchmarks.cpp)
add_executable(carob-benchmarks ${sources} Peers/StandardPeer.cpp)
target_include_directories(carob-benchmarks PRIVATE "${PROJECT_SOURCE_DIR}/Tests")
target_link_libraries(carob-benchmarks PRIVATE Carob::Networking Carob::Remote Carob::Store
  PkgConfig::CarobCurl PkgConfig::CarobSpdlog PkgConfig::CarobSQLite simdjson::simdjson benchmark::benchmark_main)
carob_set_warnings(carob-benchmarks)
carob_reuse_headers(carob-benchmarks)
if(CMAKE_BUILD_TYPE STREQUAL Debug) # The lint times nothing, and checks one unit sooner.
  carob_set_unity(carob-benchmarks)
endif()

if(TARGET Carob::Reflection)
  add_executable(carob-reflected-shapes Shapes/ReflectedShapes.cpp)
  target_link_libraries(carob-reflected-shapes PRIVATE Carob::Reflection benchmark::benchmark_main)
  carob_set_warnings(carob-reflected-shapes)
  add_dependencies(carob-benchmarks carob-reflected-shapes)
endif()

add_subdirectory(Peers)
add_subdirectory(Survey)

# A loop of five cycles takes six when it straddles a cache line, so neither side's placement is left to luck.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(RuntimeBenchmarks.cpp Peers/StandardPeer.cpp PROPERTIES
    COMPILE_OPTIONS "-falign-functions=64;-falign-loops=64;-falign-jumps=64")
endif()
