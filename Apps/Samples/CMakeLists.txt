if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-O0) # The samples spend their time in the libraries, and compile several times faster.
  carob_add_subdirectories()
endif()
