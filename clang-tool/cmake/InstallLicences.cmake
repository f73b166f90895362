# Copies the licence of each bundled or linked library from the Debian package that has it.
file(GLOB bundled "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/cuahead/lib/*")
foreach(library IN LISTS bundled ITEMS libclangBasic.a libLLVMSupport.a)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(package AND EXISTS "/usr/share/doc/${package}/copyright")
    file(INSTALL "/usr/share/doc/${package}/copyright" FOLLOW_SYMLINK_CHAIN
      DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/cuahead/bundled/${package}")
  else()
    message(WARNING "add the licence of ${name} to the archive before you distribute it")
  endif()
endforeach()
