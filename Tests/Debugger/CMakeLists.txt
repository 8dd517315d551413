add_executable(debuggee Debuggee.cpp)
target_link_libraries(debuggee PRIVATE Carob::Foundation)
target_compile_options(debuggee PRIVATE -g -O0 $<$<CXX_COMPILER_ID:Clang>:-fstandalone-debug>)
carob_set_warnings(debuggee)

carob_add_test(GdbPrinters Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/gdb_printers.py" $<TARGET_FILE:debuggee>)
