credence_add_tests(means)
