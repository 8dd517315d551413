# A plugin uses its host's Carob, so it takes the headers alone.
foreach(kind IN ITEMS Static:STATIC Shared:SHARED Loaded:MODULE)
  string(REPLACE ":" ";" kind ${kind})
  list(POP_FRONT kind name)
  add_library(${name}Shape ${kind} ShapeLibrary.cpp)
  target_compile_definitions(${name}Shape PRIVATE SHAPE=${name}Shape)
  target_compile_features(${name}Shape PRIVATE cxx_std_23)
  target_compile_options(${name}Shape PRIVATE -O0)
  target_include_directories(${name}Shape PRIVATE $<TARGET_PROPERTY:Carob::Runtime,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${name}Shape PROPERTIES CXX_VISIBILITY_PRESET hidden)
  carob_set_warnings(${name}Shape)
endforeach()

carob_add_test_program(PluginTests "PluginTests.cpp;WideClassTests.cpp;Wide.cpp"
  $<LINK_LIBRARY:WHOLE_ARCHIVE,StaticShape> SharedShape
  $<IF:$<BOOL:${BUILD_SHARED_LIBS}>,CarobRuntime,$<LINK_LIBRARY:WHOLE_ARCHIVE,CarobRuntime>>)
target_link_options(PluginTests PRIVATE LINKER:--no-as-needed)
target_compile_definitions(PluginTests PRIVATE PLUGIN_PATH="$<TARGET_FILE:LoadedShape>")
set_target_properties(PluginTests PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(PluginTests LoadedShape)
