credence_add_plugin(sensitivity sensitivity.cpp power_scaling.cpp LIBRARIES comparison_parts)

add_library(refits STATIC refits.cpp)
target_link_libraries(refits PUBLIC chain_statistics fmt::fmt)

credence_add_plugin(kfold kfold.cpp folds.cpp held_out.cpp unpooled.cpp LIBRARIES comparison_parts refits)

add_library(uniformity STATIC uniformity.cpp)
target_include_directories(uniformity PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
credence_add_plugin(sbc sbc.cpp replication.cpp LIBRARIES forward_parts refits uniformity)
