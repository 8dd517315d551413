find_package(CLI11 QUIET)
if(NOT CLI11_FOUND)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "The carob command needs CLI11 (on Debian, libcli11-dev).")
  endif()
  return()
endif()

carob_add_program(carob Carob::Archiving CLI11::CLI11 ${CMAKE_DL_LIBS})
target_include_directories(carob PRIVATE .)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBEXECDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}" OUTPUT_VARIABLE toLibexec)
carob_limit_optimization(carob)
carob_use_standard_headers(carob)
target_compile_definitions(carob PRIVATE CAROB_VERSION="${PROJECT_VERSION}" CAROB_HELPER_DIRECTORY="${toLibexec}/carob")

# In a split build, each subdirectory is one unit.
foreach(group DropIn Find)
  file(GLOB groupSources ${group}/*.cpp)
  set_source_files_properties(${groupSources} PROPERTIES UNITY_GROUP ${group})
endforeach()

# Loading shared libraries takes several times as long as converting a small file. A static build therefore links
# the static form of each dependency that has one, and loads simdjson on demand; see LazySimdjson.cpp. The static
# libstdc++ also lets the installed command run on systems whose own is older than GCC 16's.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(carob PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()
option(CAROB_STATIC_COMMAND "In a static build, link ICU and zlib into the command, so that it starts sooner" ON)
if(CAROB_STATIC_COMMAND AND NOT BUILD_SHARED_LIBS AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # The archives follow the libraries that use them and precede the shared forms, which --as-needed then drops.
  target_link_libraries(carob PRIVATE Carob::Foundation Carob::Runtime)
  target_link_options(carob PRIVATE LINKER:--as-needed,--gc-sections)
  if(NOT CMAKE_LINKER_TYPE) # mold 1.x writes packed relocations that glibc rejects.
    target_link_options(carob PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
  cmake_path(GET ICU_UC_LIBRARY_RELEASE PARENT_PATH icuDirectory)
  cmake_path(GET ZLIB_LIBRARY_RELEASE PARENT_PATH zlibDirectory)
  foreach(archive IN ITEMS "${icuDirectory}/libicui18n.a" "${icuDirectory}/libicuuc.a" "${icuDirectory}/libicudata.a"
                           "${zlibDirectory}/libz.a")
    if(EXISTS "${archive}")
      target_link_libraries(carob PRIVATE "${archive}")
    endif()
  endforeach()
  find_package(simdjson REQUIRED)
  get_target_property(simdjsonType simdjson::simdjson TYPE)
  if(simdjsonType STREQUAL SHARED_LIBRARY)
    target_compile_definitions(carob PRIVATE CAROB_SIMDJSON_SONAME="$<TARGET_SONAME_FILE_NAME:simdjson::simdjson>")
  endif()
endif()

if(NOT CAROB_INSTALL)
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(carob PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  return()
endif()

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}" OUTPUT_VARIABLE toLibraries)
if(BUILD_SHARED_LIBS)
  set_target_properties(carob PROPERTIES INSTALL_RPATH "$ORIGIN/${toLibraries}")
endif()
install(TARGETS carob)

# The links are not in the directory of programs, because GNUstep also installs a plutil.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBEXECDIR}/carob/drop-in" OUTPUT_VARIABLE toPrograms)
foreach(tool plutil PlistBuddy)
  file(CREATE_LINK "${toPrograms}/carob" "${CMAKE_CURRENT_BINARY_DIR}/${tool}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${tool}" DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/carob/drop-in)
endforeach()

# The command generates its manual page and completion script, so they always match its options.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT carob.1 carob.bash DEPENDS carob
    COMMAND carob manual -o carob.1
    COMMAND carob completion -o carob.bash)
  add_custom_target(carob-manual ALL DEPENDS carob.1 carob.bash)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/carob.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/carob.bash" RENAME carob
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
