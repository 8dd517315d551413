find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CarobCrypto REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
pkg_check_modules(CarobSpdlog REQUIRED IMPORTED_TARGET GLOBAL spdlog)
find_path(CAROB_CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)

carob_add_library(Kit COLD)
target_link_libraries(CarobKit PUBLIC Carob::Carob
  PRIVATE PkgConfig::CarobUV PkgConfig::CarobCrypto PkgConfig::CarobSpdlog ICU::uc ICU::i18n)
target_include_directories(CarobKit SYSTEM PRIVATE "${CAROB_CLI11_INCLUDE_DIR}")
