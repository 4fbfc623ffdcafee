# Inlined vector math that several plugins share.
add_library(tame_math INTERFACE)
target_include_directories(tame_math INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tame_math INTERFACE Credence::sdk)
