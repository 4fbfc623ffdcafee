# Most of a small source's compile time goes to the standard headers and ours, so all share them precompiled.
# A source with options of its own reads them as usual.

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
  return()
endif()

function(credence_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory>
    <mutex> <numeric> <optional> <set> <span> <sstream> <string> <unordered_map> <variant> <vector>
    <credence/abilities.hpp> <credence/diagnostic.hpp> <credence/likelihood.hpp> <credence/plugin.hpp>
    <credence/prior.hpp> ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
endfunction()

# Where g++ passes over a header that was precompiled with other options, clang fails.
function(credence_skip_own_options target)
  set(clashing "-O0|-fopenmp-simd|-fno-trapping-math")
  get_target_property(shared_options ${target} COMPILE_OPTIONS)
  if(shared_options MATCHES ${clashing})
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endif()
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    get_source_file_property(options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(options MATCHES ${clashing})
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

credence_precompile(precompiled)
if(TARGET test_support)
  find_package(Catch2 REQUIRED)
  credence_precompile(precompiled_tests ${PROJECT_SOURCE_DIR}/tests/support/catch.hpp)
  target_link_libraries(precompiled_tests PRIVATE Catch2::Catch2)
  target_compile_options(precompiled_tests PRIVATE -O0)
endif()
foreach(target IN LISTS compiled_targets)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(test_support IN_LIST libraries)
    target_precompile_headers(${target} REUSE_FROM precompiled_tests)
  else()
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()
  target_compile_options(${target} PRIVATE -fPIC)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    credence_skip_own_options(${target})
  endif()
endforeach()
