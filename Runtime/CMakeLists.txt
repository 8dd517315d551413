carob_add_library(Runtime)
target_link_libraries(CarobRuntime PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
if(CAROB_ASSERTIONS)
  target_compile_definitions(CarobRuntime PUBLIC CAROB_ASSERTIONS)
endif()

# Dragonbox is a header that one source includes, so programs that link Carob do not need it.
find_package(dragonbox REQUIRED)
set_source_files_properties(src/Types/RealText.cpp PROPERTIES COMPILE_OPTIONS
  "-isystem$<TARGET_PROPERTY:dragonbox::dragonbox,INTERFACE_INCLUDE_DIRECTORIES>")

# The gdb printers are embedded in the library, and installed where gdb imports them at start-up.
file(READ gdb/carob.py printersHex HEX)
file(CONFIGURE OUTPUT generated/GdbPrinters.h CONTENT "#define CAROB_GDB_PRINTERS_HEX \"${printersHex}\"\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gdb/carob.py)
target_include_directories(CarobRuntime PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
if(CAROB_INSTALL)
  install(FILES gdb/carob.py DESTINATION ${CMAKE_INSTALL_DATADIR}/gdb/python/gdb/printer)
endif()
