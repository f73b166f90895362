include("${CMAKE_CURRENT_LIST_DIR}/cuahead-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuahead-optimize.cmake")
