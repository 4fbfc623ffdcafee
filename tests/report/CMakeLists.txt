if(NOT TARGET report)
  return()
endif()

credence_add_tests(report LIBRARIES nlohmann_json::nlohmann_json)

add_library(sketches MODULE third_party/sketches.cpp)
target_link_libraries(sketches PRIVATE Credence::sdk)
target_compile_options(sketches PRIVATE -O0)
set_target_properties(sketches PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
add_custom_command(TARGET sketches POST_BUILD COMMAND Credence::manifest $<TARGET_FILE:sketches> VERBATIM)

# Node finds packages beside a script, so the scripts run from the build folder.
credence_npm_packages(report_tools ${CMAKE_CURRENT_SOURCE_DIR})
foreach(script browser.js examples_test.js page_test.js reading_test.js)
  configure_file(${script} ${script} COPYONLY)
endforeach()
foreach(name examples page reading)
  add_test(NAME report_${name} COMMAND ${CREDENCE_NODE} ${name}_test.js)
  set_tests_properties(report_${name} PROPERTIES COST 50 ENVIRONMENT
    "CREDENCE=$<TARGET_FILE:credence>;CREDENCE_SOURCE=${PROJECT_SOURCE_DIR};CREDENCE_PLUGIN_PATH=$<TARGET_FILE_DIR:sketches>")
endforeach()
