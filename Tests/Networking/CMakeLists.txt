if(TARGET Carob::Networking)
  carob_add_tests(Networking Carob::Networking)
endif()
