find_package(PkgConfig REQUIRED)
pkg_check_modules(CarobCurl QUIET IMPORTED_TARGET GLOBAL libcurl>=7.87)
if(NOT CarobCurl_FOUND)
  message(STATUS "libcurl 7.87 was not found, so Carob::Networking is not built")
  return()
endif()

carob_add_library(Networking COLD)
target_link_libraries(CarobNetworking PUBLIC Carob::Carob PRIVATE PkgConfig::CarobCurl PkgConfig::CarobUV)
