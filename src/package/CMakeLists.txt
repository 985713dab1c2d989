# What `cmake --install` and `cpack` deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/adcc)

add_library(headers INTERFACE)
target_include_directories(headers INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)

set_target_properties(adcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS adcc headers EXPORT adccTargets)
install(EXPORT adccTargets NAMESPACE adcc:: DESTINATION ${package_folder})
write_basic_package_version_file(adccConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES adccConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/adccConfigVersion.cmake
  DESTINATION ${package_folder})
install(PROGRAMS emit-ir DESTINATION ${package_folder})

foreach(section 1 3 7)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/man/*.${section})
  install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
install(FILES completion.bash RENAME adcc
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples TYPE DOC PATTERN run EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The adcc maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "differentiation compiler for LLVM IR")
set(CPACK_PACKAGE_DESCRIPTION "Reads the IR of a C, C++, Fortran or Rust program, and adds the
gradients and tangents of its functions.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
