# Defines `runnerFiles()`, which holds the files of runner/ by name.
file(GLOB runner_files CONFIGURE_DEPENDS
  "${CMAKE_CURRENT_LIST_DIR}/runner/*.py" "${CMAKE_CURRENT_LIST_DIR}/runner/*.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runner_files})
set(runner_entries "")
foreach(path IN LISTS runner_files)
  cmake_path(GET path FILENAME name)
  file(READ "${path}" text)
  string(APPEND runner_entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
set(runner_source "${CMAKE_CURRENT_BINARY_DIR}/embedded/runnerFiles.cpp")
file(CONFIGURE OUTPUT "${runner_source}" @ONLY CONTENT [[
#include <map>
#include <string_view>
namespace cuahead {
std::map<std::string_view, std::string_view> runnerFiles() { return {@runner_entries@}; }
}
]])
target_sources(cuaheadMeasure PRIVATE "${runner_source}")
