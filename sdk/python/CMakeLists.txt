find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

# The build folder holds the package too, under python/.
set(package ${PROJECT_BINARY_DIR}/python/credence)
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS credence/*.py credence/*.pyi credence/py.typed)
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC)
endforeach()
foreach(folder bin lib)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${folder} ${package}/${folder} SYMBOLIC)
endforeach()

function(credence_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" LIBRARIES)
  Python_add_library(${name} MODULE WITH_SOABI ${module_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE pybind11::headers ${module_LIBRARIES})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/lib" INSTALL_RPATH_USE_LINK_PATH ON)
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION .)
  endif()
endfunction()

credence_add_module(_core src/functions.cpp src/module.cpp src/reports.cpp src/tables.cpp LIBRARIES credence_core)
target_compile_definitions(_core PRIVATE CREDENCE_VERSION="${PROJECT_VERSION}")
# Apart, as netCDF-C takes longer to load than most fits take to run.
if(NETCDF_LIBRARY AND NETCDF_INCLUDE_DIRECTORY)
  credence_add_module(_netcdf src/netcdf.cpp LIBRARIES ${NETCDF_LIBRARY} ${CMAKE_DL_LIBS})
  target_include_directories(_netcdf SYSTEM PRIVATE ${NETCDF_INCLUDE_DIRECTORY})
endif()
