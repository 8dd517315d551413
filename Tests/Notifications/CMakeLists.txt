carob_add_tests(Notifications EXPLICIT_THREADS Carob::Notifications PkgConfig::CarobUV)
