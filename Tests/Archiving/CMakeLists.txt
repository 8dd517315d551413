carob_add_tests(Archiving EXPLICIT_THREADS Carob::Archiving)
