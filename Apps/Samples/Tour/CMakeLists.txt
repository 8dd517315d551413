carob_add_program(carob-tour Carob::Carob)
