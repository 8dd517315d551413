carob_add_tests(Kit Carob::Kit)
carob_add_subdirectories()
