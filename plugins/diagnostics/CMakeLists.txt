add_library(diagnostic_parts STATIC
  calibration/refits.cpp
  calibration/uniformity.cpp
  comparison/comparison_figures.cpp
  comparison/held_out.cpp
  comparison/score.cpp
  comparison/scoring.cpp
  decisions/decision_figures.cpp
  decisions/share.cpp
  faults.cpp)
target_include_directories(diagnostic_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(diagnostic_parts PUBLIC Credence::sdk fmt::fmt)

credence_add_plugin(summary summary.cpp probabilities.cpp LIBRARIES diagnostic_parts)

add_subdirectory(calibration)
add_subdirectory(comparison)
add_subdirectory(decisions)
add_subdirectory(mixing)
add_subdirectory(predictive)
