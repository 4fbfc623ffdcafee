option(CREDENCE_REPORT "Build the report step, whose libraries come from npm" ON)
find_program(CREDENCE_NPM npm)
find_program(CREDENCE_NODE NAMES node nodejs)
if(NOT CREDENCE_REPORT)
  return()
elseif(NOT CREDENCE_NPM OR NOT CREDENCE_NODE)
  message(NOTICE "Credence: skipping the plugin 'report', which needs Node.js and npm to build")
  return()
endif()

# Adds a target that installs what FOLDER/package-lock.json pins, in the current build folder.
function(credence_npm_packages target folder)
  add_custom_command(OUTPUT node_modules/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${folder}/package.json ${folder}/package-lock.json .
    COMMAND ${CREDENCE_NPM} ci --include=dev --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error
    DEPENDS ${folder}/package.json ${folder}/package-lock.json
    COMMENT "Fetching ${target} with npm (-DCREDENCE_REPORT=OFF builds without)"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS node_modules/.package-lock.json)
endfunction()

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set(notices ${CMAKE_CURRENT_BINARY_DIR}/report-licences.txt)
file(GLOB page_sources CONFIGURE_DEPENDS page/*.js page/*.css)
credence_npm_packages(report_libraries ${page})
add_custom_command(OUTPUT assets.cpp ${notices}
  COMMAND ${CMAKE_COMMAND} -E copy ${page}/bundle.mjs .
  COMMAND ${CREDENCE_NODE} bundle.mjs ${page} assets.cpp ${notices}
  DEPENDS report_libraries page/package-lock.json page/bundle.mjs ${page_sources}
  COMMENT "Bundling the report's page"
  VERBATIM)

credence_add_plugin(report
  answer.cpp document.cpp embed.cpp report.cpp verdict.cpp ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp
  draws/chain_figures.cpp draws/fit.cpp draws/pairs_figure.cpp draws/panels.cpp draws/posterior_figures.cpp
  draws/predictor_figures.cpp draws/prior_figure.cpp draws/replicate_figures.cpp
  sweep/figures.cpp sweep/runs.cpp
  LIBRARIES fmt::fmt)
target_include_directories(report PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES ${notices} DESTINATION share/doc/credence)
