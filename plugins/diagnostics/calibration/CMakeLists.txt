credence_add_plugin(sensitivity sensitivity.cpp power_scaling.cpp LIBRARIES diagnostic_parts)
credence_add_plugin(kfold kfold.cpp folds.cpp unpooled.cpp LIBRARIES diagnostic_parts)
credence_add_plugin(sbc sbc.cpp replication.cpp LIBRARIES diagnostic_parts)
