carob_add_tests(Remote Carob::Remote)
