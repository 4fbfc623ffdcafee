include(cmake/CredencePlugin.cmake)

# Static, so that each plugin takes only what it uses and depends on no second shared library.
add_library(credence_sdk STATIC
  src/bind_terms.cpp
  src/cells.cpp
  src/circular.cpp
  src/digamma.cpp
  src/figure.cpp
  src/interval_support.cpp
  src/kernel_arguments.cpp
  src/kernels.cpp
  src/measure.cpp
  src/model_evidence.cpp
  src/scalar_density.cpp
  src/scalar_family.cpp
  src/special.cpp
  src/standard_support.cpp
  src/stationary_kernel.cpp
  src/steps.cpp
  src/tails.cpp
  src/vector_math.cpp
  src/vector_supports.cpp)
set_source_files_properties(src/stationary_kernel.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math")
add_library(Credence::sdk ALIAS credence_sdk)
set_target_properties(credence_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(credence_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_compile_options(credence_sdk PUBLIC -Wno-psabi -fno-math-errno)
target_compile_definitions(credence_sdk PRIVATE FMT_HEADER_ONLY)
target_link_libraries(credence_sdk PUBLIC credence_core)
target_include_directories(credence_sdk SYSTEM PRIVATE ${Boost_INCLUDE_DIRS}
  $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)

add_subdirectory(src/algebra)

# The methods that several plugins share. Of other libraries they use only headers, so a plugin needs none.
file(GLOB methods CONFIGURE_DEPENDS
  src/bridge/*.cpp src/hamiltonian/*.cpp src/optimisers/*.cpp src/outcomes/*.cpp src/particles/*.cpp
  src/statistics/*.cpp)
target_sources(credence_sdk PRIVATE ${methods} src/vector.cpp)
set_source_files_properties(src/statistics/autocovariance.cpp src/statistics/chains.cpp
  src/statistics/pareto_smoothing.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
