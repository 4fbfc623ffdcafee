find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

# Static, so that each plugin takes only the parts that it uses.
file(GLOB parts CONFIGURE_DEPENDS estimands/*.cpp graph/*.cpp learning/*.cpp network/*.cpp)
add_library(causal_parts STATIC effects/question.cpp files/dot.cpp files/edges.cpp files/scanner.cpp ${parts})
target_include_directories(causal_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(causal_parts PUBLIC Credence::sdk fmt::fmt PRIVATE Boost::headers ZLIB::ZLIB)
set_source_files_properties(learning/projection.cpp learning/score.cpp learning/strata.cpp network/junction_tree.cpp
  network/drawing.cpp steps/sample_network.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd")

# Apart, so that only these two steps load pugixml.
add_library(network_files STATIC
  files/bif.cpp files/joint.cpp files/net.cpp files/uai.cpp files/written_network.cpp files/xdsl.cpp
  files/xml.cpp files/xmlbif.cpp)
target_link_libraries(network_files PUBLIC causal_parts PRIVATE pugixml::pugixml)

foreach(step adjusted_effect adjustment dag em identify independence learn_structure learn_tables most_probable query
    sample_network test_graph)
  credence_add_plugin(${step} steps/${step}.cpp LIBRARIES causal_parts)
endforeach()
foreach(step network write_network)
  credence_add_plugin(${step} steps/${step}.cpp LIBRARIES network_files)
endforeach()
credence_add_plugin(effect effects/effect.cpp effects/effect_figures.cpp effects/graph_check.cpp
  LIBRARIES causal_parts)
credence_add_plugin(counterfactual effects/counterfactual.cpp effects/own_noise.cpp LIBRARIES causal_parts)
