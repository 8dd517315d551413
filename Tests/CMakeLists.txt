find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(CAROB_CORPUS_DIR "${PROJECT_SOURCE_DIR}/../shared/corpus" CACHE PATH
    "Public sample files; the tests that read them are skipped where the directory is absent")

option(CAROB_FAIL_ON_SKIP "A test that is skipped fails" OFF)

set(CAROB_GNUSTEP_CC /usr/bin/gcc CACHE FILEPATH "The system's GCC, whose Objective-C runtime GNUstep uses")

# mold links the many test programs several times faster. The commands keep the linker that users have.
find_program(CAROB_MOLD_PROGRAM mold)
if(CAROB_MOLD_PROGRAM AND NOT CMAKE_LINKER_TYPE)
  set(CMAKE_LINKER_TYPE MOLD)
endif()

# The libraries' own tests, which include every multithreaded test. They also have the label `suite`.
add_custom_target(suites)

# Parsing <carob/carob.h> takes longer than compiling most of the files that include it, so these files share
# precompiled headers. The remaining arguments are the headers.
function(carob_add_test_header target)
  carob_add_precompiled_header(${target} ${ARGN})
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:Carob::Carob,INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

set(testHeaders <gmock/gmock.h> <algorithm> <chrono> <expected> <filesystem> <format> <fstream> <random> <ranges> <thread>)
carob_add_test_header(carob-headers <carob/carob.h>)
carob_add_test_header(test-headers ${testHeaders}) # For the tests of one layer.
carob_add_test_header(carob-test-headers ${testHeaders} <carob/carob.h>)
target_link_libraries(test-headers PRIVATE GTest::gmock rapidcheck)
target_link_libraries(carob-test-headers PRIVATE GTest::gmock rapidcheck)

# Compiles a program that links all four layers without optimization, which takes longer than running it.
function(carob_compile_quickly target)
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM carob-headers)
endfunction()

# The fuzzers and the benchmarks are unoptimized only when the lint or a sanitizer checks them.
function(carob_reuse_headers target)
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    target_precompile_headers(${target} REUSE_FROM carob-headers)
  endif()
endfunction()

# Makes <name>Tests from the current directory's *Tests.cpp, linked to the remaining arguments.
# The files compile as one unit, so names outside test bodies must differ between them.
# With EXPLICIT_THREADS, ThreadSanitizer gets only the files that name something in `threadStarters`. It is for the
# libraries that start a thread in no other way.
set(threadStarters "std::j?thread|std::async|pthread_create|InBackground|OperationQueue|ProgressBar|RunLoopThread|ThreadPool")
function(carob_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXPLICIT_THREADS "" "")
  set(libraries ${arg_UNPARSED_ARGUMENTS})
  file(GLOB sources CONFIGURE_DEPENDS *Tests.cpp)
  if(arg_EXPLICIT_THREADS AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    foreach(source IN LISTS sources)
      file(STRINGS "${source}" matches REGEX "${threadStarters}" LIMIT_COUNT 1 ENCODING UTF-8)
      if(NOT matches)
        list(REMOVE_ITEM sources "${source}")
      endif()
    endforeach()
  endif()
  if(CAROB_SPLIT_TESTS)
    foreach(source IN LISTS sources)
      cmake_path(GET source STEM stem)
      carob_add_test_program(${stem} "${source}" ${libraries})
    endforeach()
  elseif(sources)
    carob_add_test_program(${name}Tests "${sources}" ${libraries})
    carob_set_unity(${name}Tests)
    add_dependencies(suites ${name}Tests)
    set_tests_properties(${name}Tests PROPERTIES LABELS suite)
  endif()
endfunction()

function(carob_add_test_program target sources)
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/Tests")
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  # Optimising test bodies takes far longer than running them; the libraries keep their own flags.
  target_compile_options(${target} PRIVATE -O0)
  if(ARGN MATCHES "Carob(::)?(Runtime|Foundation|Archiving|Notifications)")
    target_precompile_headers(${target} REUSE_FROM test-headers)
  else()
    target_precompile_headers(${target} REUSE_FROM carob-test-headers)
  endif()
  carob_set_warnings(${target})
  carob_add_test(${target} ${target})
endfunction()

# Registers a command as a test, with the environment that every test may read.
function(carob_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  if(CAROB_FAIL_ON_SKIP)
    # These are the summaries of GoogleTest and of Python's unittest.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION " SKIPPED .;skipped=[1-9]")
  else()
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  set_property(TEST ${name} PROPERTY ENVIRONMENT "RC_PARAMS=seed=1"
    "CAROB_CORPUS_DIR=${CAROB_CORPUS_DIR}" "CAROB_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
    "CAROB_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "CAROB_GNUSTEP_CC=${CAROB_GNUSTEP_CC}")
endfunction()

carob_add_subdirectories()
