find_package(ICU REQUIRED COMPONENTS uc i18n)

carob_add_tests(Foundation EXPLICIT_THREADS Carob::Foundation ICU::uc ICU::i18n)
