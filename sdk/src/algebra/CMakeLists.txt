set(on_eigen cholesky.cpp dense.cpp eigen_engine.cpp sparse.cpp vectors.cpp)
target_sources(credence_sdk PRIVATE small.cpp ${on_eigen})
target_include_directories(credence_sdk SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(small.cpp TARGET_DIRECTORY credence_sdk PROPERTIES COMPILE_OPTIONS -O3)
# g++ 12 takes the deliberately undefined lanes of its own AVX-512 intrinsics for a fault.
# With options of its own the engine is an object of its own, which the linker can leave out for another.
set_source_files_properties(${on_eigen} TARGET_DIRECTORY credence_sdk
  PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
set_property(SOURCE cholesky.cpp TARGET_DIRECTORY credence_sdk APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd)

# The engine for large matrices, which is not installed.
# OpenBLAS's build with threads is the one that locks its buffers, as parallel chains need.
find_library(OPENBLAS_ARCHIVE libopenblas.a PATH_SUFFIXES openblas-pthread)
find_path(OPENBLAS_INCLUDE_DIRECTORY f77blas.h PATH_SUFFIXES openblas-pthread openblas)
if(OPENBLAS_ARCHIVE AND OPENBLAS_INCLUDE_DIRECTORY AND NOT OPENBLAS_ARCHIVE MATCHES serial)
  find_package(Threads REQUIRED)
  add_library(credence_lapack OBJECT EXCLUDE_FROM_ALL lapack_engine.cpp)
  target_link_libraries(credence_lapack PUBLIC credence_sdk ${OPENBLAS_ARCHIVE} Threads::Threads)
  target_include_directories(credence_lapack SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRECTORY})
  # A private copy of OpenBLAS, whose settings come from lapack_engine.cpp and not from the environment.
  target_link_options(credence_lapack INTERFACE LINKER:--exclude-libs,libopenblas.a LINKER:--wrap=getenv)
endif()
