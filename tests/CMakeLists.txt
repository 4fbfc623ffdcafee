find_package(Catch2 REQUIRED)

add_library(test_support STATIC support/main.cpp support/pipelines.cpp)
# The fuzzer has its own `main`.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2 Credence::sdk)
target_compile_definitions(test_support PUBLIC
  CREDENCE_COMMAND="${PROJECT_BINARY_DIR}/bin/credence"
  CREDENCE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the product, so they are built for a quick compile.
target_compile_options(test_support PUBLIC -O0)

# Builds every source of the current folder into test_NAME.
function(credence_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" LIBRARIES)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support ${tests_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
