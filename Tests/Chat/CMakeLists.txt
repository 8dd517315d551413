carob_add_test(Chat Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/chat.py" $<TARGET_FILE:carob-chat>
               $<TARGET_EXISTS:Carob::Distributed>)
