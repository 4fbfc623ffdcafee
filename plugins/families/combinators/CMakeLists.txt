# What the families that are built on others share.
add_library(family_parts STATIC part.cpp curve.cpp curve_moments.cpp interval_mass.cpp row_subset.cpp truncation.cpp)
target_include_directories(family_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(family_parts PUBLIC Credence::sdk Boost::headers)

credence_add_plugin(censored censored.cpp LIBRARIES family_parts)
credence_add_plugin(mixture mixture.cpp blend.cpp blend_predictions.cpp LIBRARIES family_parts family_vectors)
credence_add_plugin(noncentered noncentered.cpp)
credence_add_plugin(ordered ordered.cpp order_statistics.cpp LIBRARIES family_parts family_vectors)
credence_add_plugin(truncated truncated.cpp LIBRARIES family_parts)
credence_add_plugin(weighted weighted.cpp LIBRARIES family_parts)
