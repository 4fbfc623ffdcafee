# What `cmake --install` and the packages hold. Every path is relative, so an installation can be moved.

include(CMakePackageConfigHelpers)

set(exported credence credence_conform credence_conformance credence_core credence_manifest credence_sdk)
# So that `cmake --install` finds all that it needs after a build of `product` alone.
if(TARGET product)
  add_dependencies(product ${exported})
endif()
get_property(bundled GLOBAL PROPERTY CREDENCE_PLUGINS)
set_target_properties(${exported} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
# CMake pads a build's own search path with empty entries, which would load libraries from the working directory.
set_target_properties(${exported} ${bundled} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${exported} EXPORT Credence
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
foreach(plugin IN LISTS bundled)
  set_target_properties(${plugin} PROPERTIES INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${plugin} LIBRARY DESTINATION lib/credence)
  install(FILES ${CREDENCE_PLUGIN_OUTPUT_DIRECTORY}/${plugin}.plugin.json DESTINATION lib/credence)
endforeach()
if(TARGET _core)
  # In a conda environment, its own newer libstdc++ must be the one that is loaded, or SciPy can't be.
  set_property(TARGET _core APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../..")
endif()
# The system's loader takes the host library of the highest level that the processor has, and the host takes
# the plugins beside it.
foreach(folder IN LISTS CREDENCE_LEVEL_BUILDS)
  cmake_path(GET folder FILENAME level)
  install(DIRECTORY ${folder}/lib/ DESTINATION lib/glibc-hwcaps/${level} USE_SOURCE_PERMISSIONS
    FILES_MATCHING PATTERN "*.so.*" REGEX "/lib/credence/[^/]+\\.(so|json)$" REGEX "/lib/cmake$" EXCLUDE)
endforeach()
install(DIRECTORY core/include/ sdk/include/ DESTINATION include)
install(DIRECTORY sdk/starters configs DESTINATION share/credence)
install(DIRECTORY docs DESTINATION share/doc/credence)
install(FILES README.md LICENSE DESTINATION share/doc/credence)

# find_package(Credence) works on the build folder too.
set(package lib/cmake/Credence)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/CredenceConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
foreach(file CredenceConfig.cmake CredencePlugin.cmake)
  configure_file(sdk/cmake/${file} ${package}/${file} COPYONLY)
  install(FILES sdk/cmake/${file} DESTINATION ${package})
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/${package}/CredenceConfigVersion.cmake DESTINATION ${package})
install(EXPORT Credence NAMESPACE Credence:: DESTINATION ${package} FILE CredenceTargets.cmake)
export(EXPORT Credence NAMESPACE Credence:: FILE ${PROJECT_BINARY_DIR}/${package}/CredenceTargets.cmake)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/credence)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sdk/starters ${PROJECT_BINARY_DIR}/share/credence/starters SYMBOLIC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME credence)
  set(CPACK_PACKAGE_FILE_NAME credence-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The Credence authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
  include(CPack)
endif()
