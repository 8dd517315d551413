# <carob/carob.h> names both sibling layers, so it lives above them.
add_library(Carob INTERFACE)
add_library(Carob::Carob ALIAS Carob)
target_include_directories(Carob INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(Carob INTERFACE Carob::Archiving Carob::Notifications)
carob_install_library(Carob)

add_subdirectory(Libraries)
add_subdirectory(Command)
add_subdirectory(CallCommand)
add_subdirectory(Samples)
