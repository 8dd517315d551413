# A separate program, because these tests fork, and a process that has started threads cannot do so safely.
carob_add_tests(Process Carob::Kit)
