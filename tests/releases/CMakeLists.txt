add_test(NAME releases COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/releases $<TARGET_FILE:credence>)
