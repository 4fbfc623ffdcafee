credence_add_tests(series LIBRARIES Credence::conformance fmt::fmt)
target_compile_definitions(test_series PRIVATE SOLVER_FOLDER="$<TARGET_FILE_DIR:runge_kutta>")
add_dependencies(test_series product)
