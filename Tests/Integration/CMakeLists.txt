carob_add_tests(Integration EXPLICIT_THREADS Carob::Carob)
