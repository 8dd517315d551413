carob_add_program(carob-roster Carob::Kit)
