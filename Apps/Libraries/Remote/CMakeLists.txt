carob_add_library(Remote)
target_link_libraries(CarobRemote PUBLIC Carob::Kit)
