# CREDENCE_SANITIZE: builds everything with clang's sanitizers. The first finding ends the process.

if(NOT CREDENCE_SANITIZE)
  return()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "CREDENCE_SANITIZE needs clang: add -DCMAKE_CXX_COMPILER=clang++")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
add_compile_options(-fsanitize=${CREDENCE_SANITIZE} -fno-sanitize-recover=all -Wno-pass-failed)
# These checks are slow to compile, and AddressSanitizer finds what they would.
add_compile_options(-fno-sanitize=function,null,object-size,vptr)
add_link_options(-fsanitize=${CREDENCE_SANITIZE})

if(CREDENCE_SANITIZE STREQUAL thread)
  # clang 14's shared runtime crashes as it starts, so the program holds it, and plugins find its symbols there.
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,-z,undefs")
  return()
endif()

# Plugins may have no undefined symbol, so the runtime is a shared library.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
  OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})

# The counters that guide a fuzzer cost the tests little, so one build serves both.
if(CREDENCE_SANITIZE MATCHES address)
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
endif()
