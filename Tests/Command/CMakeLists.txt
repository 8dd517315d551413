# These tests run the built command as a user does, with Python's plistlib and json as independent references.
foreach(topic Variant WriteError Conversion Viewing Editing Format KeyPath Number Output Usage Limits Corpus Page)
  string(REGEX REPLACE "(.)([A-Z])" "\\1_\\2" file ${topic})
  string(TOLOWER ${file} file)
  carob_add_test(Command${topic} Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${file}_tests.py")
endforeach()
