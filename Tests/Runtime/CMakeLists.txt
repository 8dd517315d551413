carob_add_tests(Runtime EXPLICIT_THREADS Carob::Runtime)
add_subdirectory(Plugins)

carob_add_test(CompileErrors Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/CompileErrors/check.py"
  "${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}/Runtime/include")
set_tests_properties(CompileErrors PROPERTIES LABELS project)
carob_add_test(Tour Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/tour.py")
