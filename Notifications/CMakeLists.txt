find_package(PkgConfig REQUIRED)
pkg_check_modules(CarobUV REQUIRED IMPORTED_TARGET GLOBAL libuv)

carob_add_library(Notifications)
target_link_libraries(CarobNotifications PUBLIC Carob::Foundation PRIVATE PkgConfig::CarobUV)
