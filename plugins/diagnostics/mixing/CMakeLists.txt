credence_add_plugin(convergence convergence.cpp causes.cpp LIBRARIES chain_statistics fmt::fmt)
credence_add_plugin(autocorrelation autocorrelation.cpp autocorrelation_figures.cpp
  LIBRARIES chain_statistics fmt::fmt)
credence_add_plugin(correlation correlation.cpp correlation_figures.cpp LIBRARIES chain_statistics fmt::fmt)
target_compile_options(correlation PRIVATE -fopenmp-simd)
credence_add_plugin(efficiency efficiency.cpp LIBRARIES chain_statistics fmt::fmt)
