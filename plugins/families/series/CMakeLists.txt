credence_add_plugin(areas areas.cpp area_prior.cpp neighbourhood.cpp)
credence_add_plugin(markov markov.cpp LIBRARIES family_vectors)
credence_add_plugin(walks walks.cpp walk.cpp walk_ahead.cpp walk_form.cpp walk_prior.cpp)
