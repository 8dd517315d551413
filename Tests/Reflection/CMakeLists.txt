if(NOT TARGET Carob::Reflection)
  return()
endif()

# Clang's sanitizer builds cannot compile reflection, so this program has GCC's. It cannot share the
# precompiled header, which is C++23.
carob_add_test_program(ReflectionTests ReflectionTests.cpp Carob::Reflection)
set_target_properties(ReflectionTests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_compile_options(ReflectionTests PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(ReflectionTests PRIVATE -fsanitize=address,undefined)
endif()
add_dependencies(suites ReflectionTests)
set_tests_properties(ReflectionTests PROPERTIES LABELS suite)

carob_add_test(ReflectionCompileErrors Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/CompileErrors/check.py"
  "${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}")
set_tests_properties(ReflectionCompileErrors PROPERTIES LABELS project)
