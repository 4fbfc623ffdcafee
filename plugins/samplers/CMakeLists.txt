file(GLOB_RECURSE hamiltonian CONFIGURE_DEPENDS hamiltonian/*.cpp)
add_library(sampler_parts STATIC ${hamiltonian}
  tuning/proposal.cpp
  tuning/schedule.cpp
  tuning/slice_walk.cpp)
target_include_directories(sampler_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sampler_parts PUBLIC Credence::sdk)

credence_add_plugin(nuts nuts.cpp LIBRARIES sampler_parts fmt::fmt)
credence_add_plugin(hmc hmc.cpp LIBRARIES sampler_parts)
credence_add_plugin(metropolis metropolis.cpp LIBRARIES sampler_parts)
credence_add_plugin(slice slice.cpp LIBRARIES sampler_parts)
credence_add_plugin(ensemble ensemble.cpp LIBRARIES sampler_parts fmt::fmt)
credence_add_plugin(tempering tempering.cpp tempering/glide.cpp tempering/ladder.cpp tempering/ladder_figures.cpp tempering/reference.cpp
  LIBRARIES sampler_parts fmt::fmt)
credence_add_plugin(smc smc.cpp smc/conclusion.cpp LIBRARIES sampler_parts fmt::fmt)
