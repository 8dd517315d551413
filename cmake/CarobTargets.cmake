# The functions that declare Carob's libraries and programs.
include(GNUInstallDirs)

function(carob_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>
    $<$<BOOL:${CAROB_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
endfunction()

# Compiles a target as one unit, so that headers and templates such as std::format are compiled once. In a split
# build, each subdirectory of a library is a unit and other sources compile alone, so that an edit rebuilds little.
function(carob_set_unity target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_RELOCATABLE ON UNITY_BUILD_BATCH_SIZE ${CAROB_UNITY_SIZE})
  if(CAROB_SPLIT_TESTS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      if(source MATCHES "^${CMAKE_CURRENT_SOURCE_DIR}/src/(.+)/")
        string(MAKE_C_IDENTIFIER "${CMAKE_MATCH_1}" group)
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endif()
endfunction()

# Installs a library and the current directory's include/ as part of the Carob package.
function(carob_install_library target)
  if(CAROB_INSTALL)
    install(TARGETS ${target} EXPORT CarobTargets)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Makes an object library whose precompiled header other targets reuse. The remaining arguments are the headers.
function(carob_add_precompiled_header target)
  file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp")
  target_compile_features(${target} PRIVATE cxx_std_23)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  carob_set_warnings(${target})
  if(NOT TARGET precompiled-headers)
    add_custom_target(precompiled-headers)
  endif()
  add_dependencies(precompiled-headers ${target})
endfunction()

# Compiles a target as position-independent code that exports only what is marked CAROB_EXPORT.
function(carob_set_visibility target)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Without the second option, g++ inlines no exported function, even within its own file.
  target_compile_options(${target} PRIVATE -fPIC -fno-semantic-interposition)
endfunction()

# Parsing the standard library takes as long as compiling a small library, so the libraries share the result.
function(carob_precompile_standard_headers)
  carob_add_precompiled_header(standard-headers <algorithm> <charconv> <chrono> <cmath> <condition_variable> <deque>
    <expected> <filesystem> <format> <functional> <list> <map> <memory> <mutex> <numeric> <ranges> <set> <thread>
    <unordered_map> <unordered_set> <variant>)
  carob_set_visibility(standard-headers)
endfunction()

# Compiles a library or a command with the options of `standard-headers`, and with that header if it exists.
function(carob_use_standard_headers target)
  carob_set_visibility(${target})
  if(TARGET standard-headers)
    target_precompile_headers(${target} REUSE_FROM standard-headers)
  endif()
endfunction()

# Sets how the sources of a library compile.
function(carob_set_library_options target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target} PRIVATE src)
  carob_use_standard_headers(${target})
  carob_set_warnings(${target})
  # A function that is defined without its declaration in view would lose its CAROB_EXPORT.
  target_compile_options(${target} PRIVATE $<IF:$<CXX_COMPILER_ID:GNU>,-Wmissing-declarations,-Wmissing-prototypes>)
  carob_set_unity(${target})
endfunction()

# Optimizes code that has no hot loop less aggressively, which takes about half the time.
function(carob_limit_optimization target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
endfunction()

# Makes Carob::<name> from the current directory's src/ and include/. COLD lists the subdirectories of src/ to
# which carob_limit_optimization applies; without a value, it applies to the whole library.
function(carob_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" COLD)
  set(target Carob${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  if(arg_COLD AND CMAKE_BUILD_TYPE STREQUAL Release)
    list(JOIN arg_COLD "|" directories)
    set(coldSources ${sources})
    list(FILTER coldSources INCLUDE REGEX "/${name}/src/(${directories})/")
    list(REMOVE_ITEM sources ${coldSources})
    add_library(${target}Cold OBJECT ${coldSources})
    foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
      set_property(TARGET ${target}Cold PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
    endforeach()
    carob_set_library_options(${target}Cold)
    carob_limit_optimization(${target}Cold)
    list(APPEND sources $<TARGET_OBJECTS:${target}Cold>)
  endif()
  add_library(${target} ${sources})
  add_library(Carob::${name} ALIAS ${target})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(BUILD_SHARED_LIBS)
    set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports}")
  endif()
  carob_set_library_options(${target})
  if(COLD IN_LIST arg_KEYWORDS_MISSING_VALUES)
    carob_limit_optimization(${target})
  else()
    # A library is one large unit, in which GCC's default limit stops inlining on hot paths.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
  endif()
  carob_install_library(${target})
  set_property(GLOBAL APPEND PROPERTY CAROB_LIBRARIES ${target})
endfunction()

# Makes a program from every source file in the current directory.
function(carob_add_program target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN})
  carob_set_warnings(${target})
  carob_set_unity(${target})
endfunction()

# Adds each directory directly below the current one that has a CMakeLists.txt.
function(carob_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endfunction()
