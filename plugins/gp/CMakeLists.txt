if(NOT TARGET credence_lapack)
  message(WARNING "Gaussian processes are left out: they need libopenblas-pthread-dev")
  return()
endif()

credence_add_plugin(gp gp.cpp
  covariance/covariance.cpp covariance/inputs.cpp
  likelihoods/exact.cpp likelihoods/sparse.cpp
  priors/basis.cpp priors/hsgp.cpp priors/latent.cpp
  process/conditioned.cpp process/process.cpp
  LIBRARIES credence_lapack fmt::fmt)
target_include_directories(gp PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(covariance/covariance.cpp covariance/inputs.cpp likelihoods/exact.cpp likelihoods/sparse.cpp
  PROPERTIES COMPILE_OPTIONS -O3)

find_file(OPENBLAS_NOTICE copyright PATHS /usr/share/doc/libopenblas-pthread-dev NO_DEFAULT_PATH)
if(OPENBLAS_NOTICE)
  file(REAL_PATH ${OPENBLAS_NOTICE} notice)
  install(FILES ${notice} DESTINATION share/doc/credence RENAME openblas-licence.txt)
endif()
