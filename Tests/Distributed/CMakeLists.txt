if(TARGET Carob::Distributed)
  carob_add_tests(Distributed Carob::Distributed Carob::Kit)
endif()
