foreach(case Tour Plistlib GNUstep Prompt Watch)
  carob_add_test(Sample${case} Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/samples.py" ${case})
endforeach()
