carob_add_program(carob-watch Carob::Kit)
