# The build with threads is the one that locks its buffers, as parallel chains need.
find_library(OPENBLAS_ARCHIVE libopenblas.a PATH_SUFFIXES openblas-pthread)
find_path(OPENBLAS_INCLUDE_DIRECTORY f77blas.h PATH_SUFFIXES openblas-pthread openblas)
if(NOT OPENBLAS_ARCHIVE OR NOT OPENBLAS_INCLUDE_DIRECTORY OR OPENBLAS_ARCHIVE MATCHES serial)
  message(WARNING "Gaussian processes are left out: they need libopenblas-pthread-dev")
  return()
endif()
find_package(Threads REQUIRED)

credence_add_plugin(gp
  basis.cpp conditioned.cpp covariance.cpp exact.cpp gp.cpp hsgp.cpp inputs.cpp lapack.cpp latent.cpp
  process.cpp small.cpp sparse.cpp
  LIBRARIES fmt::fmt ${OPENBLAS_ARCHIVE} Threads::Threads)
target_include_directories(gp SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRECTORY})
# A private copy of OpenBLAS, whose settings come from lapack.cpp and not from the environment.
target_link_options(gp PRIVATE LINKER:--exclude-libs,libopenblas.a LINKER:--wrap=getenv LINKER:--gc-sections)
set_source_files_properties(covariance.cpp inputs.cpp small.cpp sparse.cpp PROPERTIES COMPILE_OPTIONS -O3)

find_file(OPENBLAS_NOTICE copyright PATHS /usr/share/doc/libopenblas-pthread-dev NO_DEFAULT_PATH)
if(OPENBLAS_NOTICE)
  file(REAL_PATH ${OPENBLAS_NOTICE} notice)
  install(FILES ${notice} DESTINATION share/doc/credence RENAME openblas-licence.txt)
endif()
