# Read by cpack for each generator. A Debian package depends on the packages of
# the shared libraries; an archive holds those libraries.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_folder}" cuahead libraries /)
endif()
