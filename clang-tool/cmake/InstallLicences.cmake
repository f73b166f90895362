# Copies the licence of each bundled or linked library from the Debian package that has it.
set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/cuahead/lib")
file(GLOB bundled RELATIVE "${folder}" "${folder}/*")
foreach(name IN LISTS bundled ITEMS llvm-22/lib/libclangBasic.a llvm-22/lib/libLLVMSupport.a)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(package AND EXISTS "/usr/share/doc/${package}/copyright")
    file(INSTALL "/usr/share/doc/${package}/copyright" FOLLOW_SYMLINK_CHAIN
      DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/cuahead/bundled/${package}")
  else()
    message(WARNING "add the licence of ${name} to the archive before you distribute it")
  endif()
endforeach()
