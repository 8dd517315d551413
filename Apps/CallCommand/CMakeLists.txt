# `carob call` executes this program, so that the other subcommands do not load the libraries that it needs.
carob_add_program(carob-call Carob::Remote)
carob_limit_optimization(carob-call)
carob_use_standard_headers(carob-call)
if(TARGET Carob::Distributed)
  target_link_libraries(carob-call PRIVATE Carob::Distributed)
  target_compile_definitions(carob-call PRIVATE CAROB_HAS_NATS)
endif()

if(NOT CAROB_INSTALL)
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(carob-call PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  return()
endif()

# The command finds it at this path relative to its own directory.
cmake_path(SET directory NORMALIZE "${CMAKE_INSTALL_BINDIR}/../libexec/carob")
if(BUILD_SHARED_LIBS)
  cmake_path(SET absoluteDirectory NORMALIZE "${CMAKE_INSTALL_FULL_BINDIR}/../libexec/carob")
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${absoluteDirectory}" OUTPUT_VARIABLE toLibraries)
  set_target_properties(carob-call PROPERTIES INSTALL_RPATH "$ORIGIN/${toLibraries}")
else()
  # The installed program must run on systems whose libstdc++ is older than GCC 16's.
  target_link_options(carob-call PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()
install(TARGETS carob-call DESTINATION "${directory}")
