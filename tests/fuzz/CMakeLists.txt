# Every build runs each target on its seeds. A sanitised build also has the fuzzer, for `./dev fuzz`.
if(NOT TARGET workbook_reader OR NOT TARGET statistics_file_reader)
  return()
endif()
add_library(fuzz_targets STATIC targets/graphs.cpp targets/models.cpp targets/saved.cpp targets/tables.cpp
  targets/targets.cpp)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(fuzz_targets PUBLIC test_support PRIVATE network_files ${ZIP_LIBRARY})

credence_add_tests(fuzz LIBRARIES fuzz_targets)

add_library(fuzz_entry OBJECT targets/entry.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets test_support)
if(CREDENCE_SANITIZE MATCHES address)
  add_executable(fuzzer)
  # Left to itself, clang would link the C++ library ahead of the sanitizer, which must come first.
  target_link_libraries(fuzzer PRIVATE fuzz_entry stdc++)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -nostdlib++)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # It loads only these plugins.
  get_property(bundled GLOBAL PROPERTY CREDENCE_PLUGINS)
  foreach(plugin IN LISTS bundled)
    get_target_property(folder ${plugin} SOURCE_DIR)
    if(folder MATCHES "/plugins/(exchange|families|formula|functions|gp|kernels|readers|samplers|solvers|transforms)")
      add_dependencies(fuzzer ${plugin})
    endif()
  endforeach()
endif()
