if(TARGET Carob::Store)
  carob_add_tests(Types Carob::Kit Carob::Store)
endif()
