credence_add_tests(sdk LIBRARIES tame_math)
