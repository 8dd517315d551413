# Generated models are compiled, and must load the files that they were generated from.
option(CAROB_MODELS_OF_WHOLE_CORPUS "Test generated models on every archive and JSON document in the corpus" OFF)

file(GLOB samples CONFIGURE_DEPENDS Samples/*)
if(CAROB_MODELS_OF_WHOLE_CORPUS)
  file(GLOB corpus "${CAROB_CORPUS_DIR}/json/real/*" "${CAROB_CORPUS_DIR}/archives/*")
else()
  file(GLOB corpus "${CAROB_CORPUS_DIR}/json/real/*" "${CAROB_CORPUS_DIR}/archives/*ComplexTest*"
    "${CAROB_CORPUS_DIR}/archives/*circular*" "${CAROB_CORPUS_DIR}/archives/*Color.bplist"
    "${CAROB_CORPUS_DIR}/archives/*xcdatamodel_layout")
endif()

list(FILTER corpus EXCLUDE REGEX "\\.tsv$")

add_executable(write-model-check WriteModelCheck.cpp)
target_link_libraries(write-model-check PRIVATE Carob::Carob)
carob_compile_quickly(write-model-check)
carob_set_warnings(write-model-check)

set(checks)
foreach(sample IN LISTS samples corpus)
  list(LENGTH checks number)
  add_custom_command(OUTPUT Sample${number}.cpp
    COMMAND write-model-check "${sample}" sample${number} Sample${number}.cpp
    DEPENDS write-model-check "${sample}" VERBATIM)
  list(APPEND checks "${CMAKE_CURRENT_BINARY_DIR}/Sample${number}.cpp")
endforeach()

carob_add_test_program(GeneratedModelTests "GeneratedModelTests.cpp;${checks}" Carob::Carob)
set_target_properties(GeneratedModelTests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
# The generated sources exist only after a build, so the one that is linted stays out of their unit.
set_source_files_properties(GeneratedModelTests.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
