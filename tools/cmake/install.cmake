# What `cmake --install` and CPack deliver. Nothing holds the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/tracelet)
set(pkg_config_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
set(generated ${PROJECT_BINARY_DIR}/package)
file(RELATIVE_PATH pkg_config_to_libraries ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR})

install(DIRECTORY include/tracelet TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tracelet)
set_target_properties(tracelet-compiled PROPERTIES EXPORT_NAME compiled)
install(TARGETS tracelet tracelet-compiled EXPORT tracelet-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT tracelet-targets NAMESPACE tracelet:: DESTINATION ${package_dir})

# An export of its own, so that a program that only records is never asked for what this links.
if(TARGET tracelet-cli)
  set_target_properties(tracelet-analysis PROPERTIES EXPORT_NAME analysis)
  install(TARGETS tracelet-cli)
  install(TARGETS tracelet-analysis EXPORT tracelet-analysis-targets)
  install(EXPORT tracelet-analysis-targets NAMESPACE tracelet:: DESTINATION ${package_dir})
  install(FILES tools/cmake/tracelet-analysis-needs.cmake DESTINATION ${package_dir})
  configure_file(tools/cmake/tracelet-analysis.pc.in ${generated}/tracelet-analysis.pc @ONLY)
  install(FILES ${generated}/tracelet-analysis.pc DESTINATION ${pkg_config_dir})
endif()

if(TARGET tracelet-operators)
  tracelet_install_hooks(${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET tracelet-nvtx)
  install(TARGETS tracelet-nvtx LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(TRACELET_WITH_ZLIB)
  set(needs_zlib 1)
  set(pkg_config_requires zlib)
  set(pkg_config_definitions -DTRACELET_ZLIB)
else()
  set(needs_zlib 0)
endif()

configure_file(tools/cmake/tracelet-config.cmake.in ${generated}/tracelet-config.cmake @ONLY)
write_basic_package_version_file(${generated}/tracelet-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${generated}/tracelet-config.cmake ${generated}/tracelet-config-version.cmake
              tools/cmake/tracelet-engine.cmake tools/cmake/engine.cpp
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkg_config_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tools/cmake/tracelet.pc.in ${generated}/tracelet.pc @ONLY)
install(FILES ${generated}/tracelet.pc DESTINATION ${pkg_config_dir})

# The library is optional, so that the headers can be installed without a build.
if(TRACELET_BUILD_C)
  set_target_properties(tracelet-c PROPERTIES EXPORT_NAME c)
  install(TARGETS tracelet-c-library OPTIONAL)
  install(TARGETS tracelet-c EXPORT tracelet-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(TRANSFORM c_library_needs PREPEND -l OUTPUT_VARIABLE pkg_config_c_libraries)
  list(JOIN pkg_config_c_libraries " " pkg_config_c_libraries)
  configure_file(tools/cmake/tracelet-c.pc.in ${generated}/tracelet-c.pc @ONLY)
  install(FILES ${generated}/tracelet-c.pc DESTINATION ${pkg_config_dir})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The tracelet authors")
  set(CPACK_PACKAGE_VENDOR "The tracelet authors")
  set(CPACK_PACKAGE_DESCRIPTION "Records traces of C++ programs, and says where the time went.")
  set(CPACK_PACKAGE_FILE_NAME
      tracelet-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS zlib1g-dev)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libboost1.81-dev | libboost-dev (>= 1.74), libfmt-dev, libsimdjson-dev, libarchive-dev, libisal-dev")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
