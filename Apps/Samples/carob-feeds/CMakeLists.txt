if(TARGET Carob::Networking AND TARGET Carob::Store)
  carob_add_program(carob-feeds Carob::Kit Carob::Networking Carob::Remote Carob::Store)
  configure_file(Resources/Localizable.xcstrings "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/carob-feeds.resources/Localizable.xcstrings" COPYONLY)
endif()
