find_package(PkgConfig REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Core RemoteObjects)
find_package(simdjson REQUIRED)
pkg_check_modules(LIBPLIST REQUIRED IMPORTED_TARGET libplist-2.0)

foreach(part IN ITEMS objc-flags base-libs)
  execute_process(COMMAND gnustep-config --${part} OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(${part} UNIX_COMMAND "${flags}")
endforeach()
# The Objective-C runtime lies in that GCC's own directory, where another compiler does not look.
execute_process(COMMAND "${CAROB_GNUSTEP_CC}" -print-file-name=libobjc.so OUTPUT_VARIABLE libobjc
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
list(TRANSFORM base-libs REPLACE "^-lobjc$" "${libobjc}")
add_custom_command(OUTPUT GnustepWorkloads.o DEPENDS GnustepWorkloads.m GnustepWorkloads.h
  COMMAND "${CAROB_GNUSTEP_CC}" -std=gnu11 ${objc-flags} -O2 -c "${CMAKE_CURRENT_SOURCE_DIR}/GnustepWorkloads.m" -o GnustepWorkloads.o)

add_executable(carob-peers CerealPeer.cpp GnustepPeer.cpp GnustepWorkloads.o JsonPeers.cpp LibplistPeer.cpp
  QtObjects.h OperationQtPeer.cpp QtPeer.cpp RemoteQtPeer.cpp RttrPeer.cpp)
target_link_libraries(carob-peers PRIVATE Carob::Carob benchmark::benchmark_main Qt6::Core Qt6::RemoteObjects rttr_core
  simdjson::simdjson PkgConfig::LIBPLIST ${base-libs})
set_target_properties(carob-peers PROPERTIES AUTOMOC ON)
carob_set_warnings(carob-peers)

add_executable(start-carob StartCarob.cpp)
target_link_libraries(start-carob PRIVATE Carob::Carob)
add_executable(start-qt StartQt.cpp)
target_link_libraries(start-qt PRIVATE Qt6::Core)

add_dependencies(carob-benchmarks carob-peers start-carob start-qt)

# Under clang, RTTR 0.9.6's headers compile only as C++17.
set_source_files_properties(RttrPeer.cpp PROPERTIES COMPILE_OPTIONS -std=c++17)

# RapidJSON subtracts two pointers after realloc, which g++ reports even from a system header.
set_source_files_properties(JsonPeers.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
