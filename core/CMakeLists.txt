find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(credence_core SHARED ${sources})
add_library(Credence::core ALIAS credence_core)
set_target_properties(credence_core PROPERTIES OUTPUT_NAME credence EXPORT_NAME core SOVERSION 2)
target_compile_features(credence_core PUBLIC cxx_std_20)
target_compile_definitions(credence_core PRIVATE CREDENCE_VERSION="${PROJECT_VERSION}")
target_include_directories(credence_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
target_include_directories(credence_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(credence_core
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json TBB::tbb yaml-cpp ${UTF8PROC_LIBRARY}
    ${CMAKE_DL_LIBS})
target_link_options(credence_core PRIVATE LINKER:-z,defs LINKER:-Bsymbolic-functions)
set_source_files_properties(src/model/discrete/circuit.cpp src/model/graph/linear.cpp src/model/graph/operators.cpp
  src/model/graph/product.cpp src/model/discrete/summer.cpp src/model/discrete/chain_passes.cpp
  src/model/recursion/recurrence.cpp src/model/recursion/tape.cpp src/model/recursion/taped_rates.cpp src/model/recursion/trajectory.cpp
 PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math")

add_executable(credence cli/clean.cpp cli/console.cpp cli/main.cpp cli/new_plugin.cpp cli/run.cpp cli/tables.cpp)
add_executable(Credence::credence ALIAS credence)
target_compile_definitions(credence PRIVATE CREDENCE_VERSION="${PROJECT_VERSION}")
target_link_libraries(credence PRIVATE credence_core CLI11::CLI11 fmt::fmt)

add_executable(credence_manifest cli/manifest.cpp)
add_executable(Credence::manifest ALIAS credence_manifest)
set_target_properties(credence_manifest PROPERTIES OUTPUT_NAME credence-manifest EXPORT_NAME manifest)
target_link_libraries(credence_manifest PRIVATE credence_core)

# g++ 12 warns falsely about the members that a designated initializer leaves to their defaults.
set_property(SOURCE src/base/data/source.cpp src/model/compile/definitions.cpp
  src/model/compile/definitions_data.cpp APPEND
  PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# It also takes the deliberately undefined lanes of its own AVX-512 intrinsics, which xxHash uses, for a fault.
set_property(SOURCE src/base/values/digest.cpp
  PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
# CLI11 is slow to optimise, and runs once.
set_property(SOURCE cli/main.cpp PROPERTY COMPILE_OPTIONS -O0)
