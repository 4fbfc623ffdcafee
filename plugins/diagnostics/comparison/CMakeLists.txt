credence_add_plugin(loo loo.cpp mending.cpp moment_matching.cpp LIBRARIES diagnostic_parts)
target_compile_options(loo PRIVATE -fopenmp-simd)
credence_add_plugin(waic waic.cpp LIBRARIES diagnostic_parts)
credence_add_plugin(compare comparable.cpp compare.cpp stacking.cpp LIBRARIES diagnostic_parts)
