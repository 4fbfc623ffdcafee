# The conformance kit runs the solver on systems whose solutions are known.
credence_test_plugin(@NAME@ EXAMPLES example.yaml SOLVERS @NAME@)
