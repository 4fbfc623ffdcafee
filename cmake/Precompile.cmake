# Most of a small source's compile time goes to the standard headers, so all targets share them precompiled.
# A source with options of its own reads them as usual.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

function(credence_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory>
    <mutex> <numeric> <optional> <set> <span> <sstream> <string> <unordered_map> <variant> <vector> ${ARGN})
endfunction()

function(credence_share_precompiled folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$" OR target MATCHES "^precompiled")
      continue()
    elseif(test_support IN_LIST libraries)
      target_precompile_headers(${target} REUSE_FROM precompiled_tests)
    else()
      target_precompile_headers(${target} REUSE_FROM precompiled)
    endif()
    target_compile_options(${target} PRIVATE -fPIC)
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    credence_share_precompiled(${inner})
  endforeach()
endfunction()

credence_precompile(precompiled)
if(TARGET test_support)
  find_package(Catch2 REQUIRED)
  credence_precompile(precompiled_tests ${PROJECT_SOURCE_DIR}/tests/support/catch.hpp)
  target_link_libraries(precompiled_tests PRIVATE Catch2::Catch2)
  target_compile_options(precompiled_tests PRIVATE -O0)
endif()
credence_share_precompiled(${PROJECT_SOURCE_DIR})
