if(TARGET Carob::Store)
  carob_add_tests(Store EXPLICIT_THREADS Carob::Store PkgConfig::CarobSQLite)
endif()
