credence_add_plugin(goodness_of_fit goodness_of_fit.cpp LIBRARIES diagnostic_parts)

add_library(prediction_parts STATIC prediction.cpp predictive_step.cpp smoothed.cpp survival.cpp)
target_link_libraries(prediction_parts PUBLIC diagnostic_parts)
credence_add_plugin(forecast forecast.cpp fan_figure.cpp LIBRARIES prediction_parts)
credence_add_plugin(ppc ppc.cpp loo_pit.cpp statistics.cpp LIBRARIES prediction_parts)
credence_add_plugin(means means.cpp LIBRARIES fmt::fmt)
credence_add_plugin(plot plot.cpp)
credence_add_plugin(predict predict.cpp prediction_figures.cpp prediction_rows.cpp predictive_draws.cpp LIBRARIES prediction_parts)
