find_package(PkgConfig REQUIRED)
pkg_check_modules(CarobNats QUIET IMPORTED_TARGET GLOBAL libnats)
if(NOT CarobNats_FOUND)
  message(STATUS "nats.c was not found, so Carob::Distributed is left out")
  return()
endif()

carob_add_library(Distributed COLD)
target_link_libraries(CarobDistributed PUBLIC Carob::Remote PRIVATE PkgConfig::CarobNats)
