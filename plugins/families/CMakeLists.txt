
# Scalar families. Close relatives share a plugin.
credence_add_plugin(beta_binomial beta_binomial.cpp beta_binomial_tail.cpp LIBRARIES tame_math)
credence_add_plugin(binomial binomial.cpp logit_shortcut.cpp LIBRARIES tame_math)
credence_add_plugin(normal normal.cpp normal_shortcuts.cpp least_squares.cpp LIBRARIES tame_math)
foreach(family beta gamma laplace logistic negative_binomial noncentered poisson student_t uniform weibull)
  credence_add_plugin(${family} ${family}.cpp LIBRARIES tame_math)
endforeach()

add_subdirectory(combinators)
add_subdirectory(multivariate)
