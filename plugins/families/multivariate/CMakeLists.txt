# What the families with vector arguments share.
add_library(family_vectors STATIC matrix_supports.cpp probabilities.cpp vector_arguments.cpp)
set_source_files_properties(probabilities.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
target_include_directories(family_vectors PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(family_vectors PUBLIC Credence::sdk)

credence_add_plugin(categorical categorical.cpp LIBRARIES family_vectors)
credence_add_plugin(dirichlet dirichlet.cpp LIBRARIES family_vectors)
credence_add_plugin(lkj lkj.cpp LIBRARIES family_parts family_vectors)
credence_add_plugin(multinomial multinomial.cpp LIBRARIES family_vectors)
credence_add_plugin(mv_normal mv_normal.cpp normal_arguments.cpp normal_forms.cpp normal_rows.cpp normal_summary.cpp
  LIBRARIES family_vectors)
credence_add_plugin(ordered_logistic ordered_logistic.cpp LIBRARIES family_vectors)
credence_add_plugin(ordered_probit ordered_probit.cpp LIBRARIES family_vectors)
credence_add_plugin(horseshoe horseshoe.cpp horseshoe_marginal.cpp horseshoe_support.cpp LIBRARIES Boost::headers)
credence_add_plugin(sum_to_zero sum_to_zero.cpp LIBRARIES family_vectors)
