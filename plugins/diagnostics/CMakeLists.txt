add_library(chain_statistics STATIC autocovariance.cpp chains.cpp columns.cpp health.cpp ranks.cpp value_draws.cpp)
target_include_directories(chain_statistics PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(chain_statistics PUBLIC Credence::sdk PRIVATE Boost::headers Eigen3::Eigen fmt::fmt)
target_compile_options(chain_statistics PRIVATE -fopenmp-simd)

credence_add_plugin(summary summary.cpp LIBRARIES chain_statistics fmt::fmt)

add_subdirectory(calibration)
add_subdirectory(comparison)
add_subdirectory(decisions)
add_subdirectory(mixing)
add_subdirectory(predictive)
