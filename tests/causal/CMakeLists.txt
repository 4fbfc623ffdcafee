credence_add_tests(causal LIBRARIES fmt::fmt)
