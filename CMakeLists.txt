cmake_minimum_required(VERSION 4.4)
project(Carob VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A Foundation-like application framework for C++23")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Carob needs GCC 16, or clang 22 with GCC 16's standard library. "
                      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}; set CXX to a newer one.")
endif()

# Carob has no modules, so no source need be scanned for them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

option(CAROB_WERROR "Treat warnings as errors" OFF)
option(CAROB_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(CAROB_SPLIT_TESTS "Compile files one by one, with a program for each test file, for quick rebuilds" OFF)
option(CAROB_ASSERTIONS "Check the libraries' internal invariants" OFF)
option(CAROB_BENCHMARKS "Build the benchmarks" OFF)
option(CAROB_FUZZERS "Build the fuzzers (use the fuzz preset)" OFF)
set(CAROB_UNITY_SIZE 0 CACHE STRING "How many of a target's sources compile as one unit; 0 means all")

include(CarobTargets)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  option(BUILD_TESTING "Build the tests" ON)
endif()

find_package(Threads REQUIRED)

# A split build precompiles nothing for the libraries, so that it detects a missing #include.
if(PROJECT_IS_TOP_LEVEL AND NOT CAROB_SPLIT_TESTS)
  carob_precompile_standard_headers()
endif()

add_subdirectory(Runtime)
add_subdirectory(Foundation)
add_subdirectory(Archiving)
add_subdirectory(Notifications)
add_subdirectory(Apps)

if(CAROB_INSTALL)
  include(CarobPackage)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(Tests)
endif()
