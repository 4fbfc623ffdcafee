file(GLOB parts CONFIGURE_DEPENDS design/*.cpp family/*.cpp reading/*.cpp writing/*.cpp)
credence_add_plugin(formula formula.cpp regression.cpp ${parts} LIBRARIES fmt::fmt)
target_include_directories(formula PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
