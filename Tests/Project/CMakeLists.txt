# Tests of the repository as a whole: its layering, its manual and its installed forms.
carob_add_test(Layers Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/layers.py")

# The manual's programs build against this build's libraries, but only when their test runs.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} examples.py)
set(examplesDir "${CMAKE_CURRENT_BINARY_DIR}/examples")
execute_process(COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/examples.py" extract "${examplesDir}" ${pages}
                OUTPUT_VARIABLE examples COMMAND_ERROR_IS_FATAL ANY)

get_property(libraries GLOBAL PROPERTY CAROB_LIBRARIES)
add_custom_target(examples)
carob_add_test(ExamplesCompile "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target examples -j 2)
set_tests_properties(ExamplesCompile PROPERTIES FIXTURES_SETUP examples LABELS project RUN_SERIAL ON)
foreach(example IN LISTS examples)
  add_executable(${example} EXCLUDE_FROM_ALL "${examplesDir}/${example}.cpp")
  target_link_libraries(${example} PRIVATE Carob::Carob ${libraries})
  target_compile_options(${example} PRIVATE -O0)
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${examplesDir}" CXX_EXTENSIONS OFF)
  file(STRINGS "${examplesDir}/${example}.cpp" includesAllLayers REGEX "^#include <carob/(carob|Kit|Store|Remote).h>")
  if(includesAllLayers)
    target_precompile_headers(${example} REUSE_FROM carob-headers)
  endif()
  add_dependencies(examples ${example})
  carob_add_test(${example} Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/examples.py" run "${examplesDir}/${example}")
  set_tests_properties(${example} PROPERTIES FIXTURES_REQUIRED examples LABELS project)
endforeach()

if(CAROB_INSTALL)
  set(cases FindPackage PkgConfig DebianPackage Subproject Exports)
  if(BUILD_SHARED_LIBS)
    list(APPEND cases SharedLibraries)
  endif()
  foreach(case IN LISTS cases)
    carob_add_test(Install${case} Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/install.py" ${case})
    set_property(TEST Install${case} APPEND PROPERTY ENVIRONMENT "CAROB_BUILD_DIR=${PROJECT_BINARY_DIR}"
      "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
    set_tests_properties(Install${case} PROPERTIES RESOURCE_LOCK install)
    if(NOT case STREQUAL SharedLibraries) # The sanitizer preset, which builds shared libraries, runs that one.
      set_tests_properties(Install${case} PROPERTIES LABELS project)
    endif()
  endforeach()
endif()
