# Credence stands on the system's libraries. A conda environment's compiler can't see them, and its own libraries
# don't suit the system's compiler. So pip's build there takes only Python from it, unless a compiler is named.

cmake_path(GET Python_EXECUTABLE PARENT_PATH programs)
if(NOT EXISTS ${programs}/../conda-meta OR NOT EXISTS /usr/bin/c++)
  return()
endif()
set(CMAKE_CXX_COMPILER /usr/bin/c++ CACHE FILEPATH "")
if(CMAKE_CXX_COMPILER STREQUAL /usr/bin/c++)
  foreach(variable CXXFLAGS LDFLAGS CMAKE_PREFIX_PATH)
    unset(ENV{${variable}})
  endforeach()
  set(CMAKE_CXX_FLAGS_INIT -B/usr/bin)
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
  string(REPLACE ":" ";" CMAKE_PROGRAM_PATH "/usr/bin:$ENV{PATH}")
endif()
