carob_add_subdirectories()
