find_package(PkgConfig REQUIRED)
pkg_check_modules(CarobSQLite QUIET IMPORTED_TARGET GLOBAL sqlite3>=3.40)
if(NOT CarobSQLite_FOUND)
  message(STATUS "SQLite 3.40 was not found, so Carob::Store is not built")
  return()
endif()

carob_add_library(Store)
target_link_libraries(CarobStore PUBLIC Carob::Carob PRIVATE PkgConfig::CarobSQLite)
