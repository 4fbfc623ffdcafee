# credence_add_plugin(NAME SOURCE... [LIBRARIES library...])
#
# Builds NAME.so and writes its manifest, NAME.plugin.json, beside it: in
# CREDENCE_PLUGIN_OUTPUT_DIRECTORY if that is set, and otherwise in the current build folder. The manifest holds
# the project's VERSION, which run folders record.
function(credence_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" LIBRARIES)
  set(folder ${CMAKE_CURRENT_BINARY_DIR})
  if(CREDENCE_PLUGIN_OUTPUT_DIRECTORY)
    set(folder ${CREDENCE_PLUGIN_OUTPUT_DIRECTORY})
  endif()

  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE Credence::sdk ${plugin_LIBRARIES})
  # A missing symbol fails the link, not a run; objects and exceptions never outlive their code.
  target_link_options(${name} PRIVATE LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${folder}
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND Credence::manifest $<TARGET_FILE:${name}> ${PROJECT_VERSION}
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY CREDENCE_PLUGINS ${name})
endfunction()

# credence_test_plugin(NAME [EXAMPLES pipeline...] [CALLS call...] [KERNELS call...] [SAMPLERS name...] [SOLVERS name...])
#
# Adds tests of the plugin NAME for ctest: each example must run, and the conformance kit must pass each
# call of a distribution, such as "gumbel(1, 2)", each call of a kernel, each sampler and each solver.
function(credence_test_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 check "" "" "EXAMPLES;CALLS;KERNELS;SAMPLERS;SOLVERS")
  foreach(example IN LISTS check_EXAMPLES)
    cmake_path(ABSOLUTE_PATH example OUTPUT_VARIABLE path)
    add_test(NAME "${name}: ${example}"
      COMMAND Credence::credence run ${path} --plugins $<TARGET_FILE_DIR:${name}>)
  endforeach()
  foreach(call IN LISTS check_CALLS)
    add_test(NAME "${name}: ${call}" COMMAND Credence::conform $<TARGET_FILE:${name}> distribution "${call}")
  endforeach()
  foreach(call IN LISTS check_KERNELS)
    add_test(NAME "${name}: ${call}" COMMAND Credence::conform $<TARGET_FILE:${name}> kernel "${call}")
  endforeach()
  foreach(sampler IN LISTS check_SAMPLERS)
    add_test(NAME "${name}: ${sampler}" COMMAND Credence::conform $<TARGET_FILE:${name}> sampler ${sampler})
  endforeach()
  foreach(solver IN LISTS check_SOLVERS)
    add_test(NAME "${name}: ${solver}" COMMAND Credence::conform $<TARGET_FILE:${name}> solver ${solver})
  endforeach()
endfunction()
