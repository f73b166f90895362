# `cmake --install`, `cpack -G DEB` and `cpack -G TGZ`. The layout is fixed,
# since the tool finds its files from its own folder.
include(CMakePackageConfigHelpers)

# The build folder is a package too: -Dcuahead_DIR=build/lib/cmake/cuahead.
set(package_folder "${PROJECT_BINARY_DIR}/lib/cmake/cuahead")
foreach(file cuahead-config.cmake cuahead-optimize.cmake cuahead-links.cmake)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${file}" "${package_folder}/${file}" COPYONLY)
endforeach()
write_basic_package_version_file("${package_folder}/cuahead-config-version.cmake"
  COMPATIBILITY AnyNewerVersion)
export(TARGETS cuahead NAMESPACE cuahead:: FILE "${package_folder}/cuahead-targets.cmake")

# LLVM's libraries look for theirs in $ORIGIN/../lib, hence the folder's name.
set_target_properties(cuahead PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/cuahead/lib" INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(cuahead PRIVATE LINKER:--disable-new-dtags)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tool)
install(TARGETS cuahead EXPORT cuahead-targets RUNTIME_DEPENDENCY_SET libraries
  RUNTIME DESTINATION bin)
install(EXPORT cuahead-targets NAMESPACE cuahead:: DESTINATION lib/cmake/cuahead)
install(FILES "${package_folder}/cuahead-config.cmake" "${package_folder}/cuahead-optimize.cmake"
  "${package_folder}/cuahead-links.cmake" "${package_folder}/cuahead-config-version.cmake"
  DESTINATION lib/cmake/cuahead)
file(REAL_PATH "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include" clang_headers)
install(DIRECTORY "${clang_headers}/" DESTINATION lib/cuahead/clang/include)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/cuahead RENAME copyright)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION share/doc/cuahead)

# The archive also holds every library but the C and C++ run-time ones.
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so"
  LIBRARY DESTINATION lib/cuahead/lib COMPONENT libraries EXCLUDE_FROM_ALL)
install(SCRIPT "${CMAKE_CURRENT_LIST_DIR}/InstallLicences.cmake"
  COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The cuahead project")
set(CPACK_PACKAGE_CONTACT "The cuahead project")
set(CPACK_PACKAGE_DESCRIPTION "Adds restrict and prefetching to CUDA kernels and takes small
arrays out of local memory, where it can prove that results stay the same.")
set(CPACK_PACKAGE_FILE_NAME "cuahead-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
