# Static reflection fills the type descriptors of plain structs; see Runtime's detail/Reflection.h, which the
# compiler option enables. Only GCC implements it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  return()
endif()

add_library(CarobReflection INTERFACE)
add_library(Carob::Reflection ALIAS CarobReflection)
set_target_properties(CarobReflection PROPERTIES EXPORT_NAME Reflection)
target_compile_features(CarobReflection INTERFACE cxx_std_26)
target_compile_options(CarobReflection INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-freflection>)
target_link_libraries(CarobReflection INTERFACE Carob::Carob)

if(CAROB_INSTALL)
  install(TARGETS CarobReflection EXPORT CarobTargets)
endif()
