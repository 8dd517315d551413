# A program of its own, because a process that has started threads cannot safely fork.
carob_add_program(DocumentKills Carob::Kit)
target_include_directories(DocumentKills PRIVATE "${PROJECT_SOURCE_DIR}/Tests")
carob_compile_quickly(DocumentKills)
carob_add_test(DocumentKills DocumentKills)
