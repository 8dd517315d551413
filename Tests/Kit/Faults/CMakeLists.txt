# A program of its own, because a process that has started threads cannot safely fork.
carob_add_tests(KitFault Carob::Kit)
