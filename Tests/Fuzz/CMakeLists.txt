if(NOT CAROB_FUZZERS)
  return()
endif()

add_custom_target(fuzzers)

# <Name>Fuzzer.cpp becomes a libFuzzer program, and a test that replays Seeds/<Name>.
file(GLOB sources CONFIGURE_DEPENDS *Fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM target)
  add_executable(${target} "${source}")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/Tests")
  target_link_libraries(${target} PRIVATE Carob::Carob)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  carob_set_warnings(${target})
  add_dependencies(fuzzers ${target})

  string(REGEX REPLACE "Fuzzer$" "" name ${target})
  file(GLOB seeds CONFIGURE_DEPENDS Seeds/${name}/*)
  if(NOT seeds)
    message(FATAL_ERROR "${target} needs seeds in Seeds/${name}")
  endif()
  carob_add_test(${target} ${target} ${seeds})
endforeach()
