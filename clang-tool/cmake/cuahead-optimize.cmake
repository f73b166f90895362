# cuahead_optimize(TARGET [OPTION...])
#
# Compiles rewritten copies of TARGET's CUDA sources, and leaves the sources as
# they are. The options are those of `cuahead launch`.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/cuahead-links.cmake")

function(cuahead_optimize target)
  if(CMAKE_VERSION VERSION_LESS 3.25)
    message(FATAL_ERROR "cuahead_optimize needs CMake 3.25 or later")
  elseif(NOT CMAKE_GENERATOR MATCHES "^(Ninja|Unix Makefiles)")
    message(FATAL_ERROR "cuahead_optimize needs a Ninja or Makefile generator")
  elseif(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    message(FATAL_ERROR "cuahead_optimize needs the CUDA language enabled, with nvcc")
  elseif(NOT TARGET "${target}")
    message(FATAL_ERROR "cuahead_optimize: there is no target named '${target}'")
  endif()
  get_target_property(home "${target}" BINARY_DIR)
  get_property(again TARGET "${target}" PROPERTY CUAHEAD_OPTIONS SET)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR OR again)
    message(FATAL_ERROR "call cuahead_optimize(${target}) once, in the directory that creates it")
  endif()
  set_property(TARGET "${target}" PROPERTY CUAHEAD_OPTIONS "${ARGN}")
  # Deferred, it gives the directory's policy rather than this file's.
  cmake_language(DEFER CALL cmake_policy GET CMP0065 _cuahead_exports_policy)
  # Sources, libraries and users may be added after this call, also by other deferred calls.
  cmake_language(EVAL CODE "
    cmake_language(DEFER CALL _cuahead_add_steps [[${target}]])
    cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL
      cmake_language DEFER CALL _cuahead_describe_links [[${target}]])")
endfunction()

# Sets `compiled` to the target's C, C++ and CUDA files, and `generated` to the
# other files of its that the build makes, such as headers.
function(_cuahead_list_sources target)
  set(compiled "")
  set(generated "")
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  # A generator expression may span several entries, or be a part of one.
  string(REPLACE "$<" "*$<" sources "${sources}")
  string(GENEX_STRIP "${sources}" sources)
  list(FILTER sources EXCLUDE REGEX "\\*")
  foreach(source IN LISTS sources)
    get_source_file_property(path "${source}" LOCATION)
    get_source_file_property(language "${source}" LANGUAGE)
    get_source_file_property(is_generated "${source}" GENERATED)
    if(language MATCHES "^(CUDA|CXX|C)$")
      list(APPEND compiled "${path}")
    elseif(is_generated)
      list(APPEND generated "${path}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES compiled)
  set(compiled "${compiled}" PARENT_SCOPE)
  set(generated "${generated}" PARENT_SCOPE)
endfunction()

function(_cuahead_add_steps target)
  _cuahead_list_sources("${target}")
  get_property(options TARGET "${target}" PROPERTY CUAHEAD_OPTIONS)
  get_property(several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.cuahead")
  if(several_configurations)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set_property(TARGET "${target}" PROPERTY CUAHEAD_FOLDER "${folder}")
  _cuahead_export_commands("${target}")
  set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
  set(which "--folder=${folder}" "--objects=${objects}" -p "${database}")
  list(JOIN compiled "\n" listing)
  file(GENERATE OUTPUT "${folder}/sources" CONTENT "${listing}\n")

  set(summaries "")
  set(overlays "")
  foreach(source IN LISTS compiled)
    # As BuildTarget::fileFor names it.
    cmake_path(GET source FILENAME name)
    string(MD5 hash "${source}")
    string(SUBSTRING "${hash}" 0 8 hash)
    set(stem "${folder}/${name}-${hash}")
    add_custom_command(OUTPUT "${stem}.summary"
      COMMAND cuahead::cuahead build-summary ${which} "${source}"
      DEPENDS cuahead::cuahead "${source}" "${database}" ${generated}
      DEPFILE "${stem}.summary.d"
      COMMENT "cuahead: reading ${name}" VERBATIM)
    list(APPEND summaries "${stem}.summary")
    list(APPEND overlays "${stem}.overlay")
  endforeach()

  add_custom_command(OUTPUT "${folder}/planned" BYPRODUCTS ${overlays}
    COMMAND cuahead::cuahead build-plan ${which} ${options}
            "--closed=$<BOOL:$<TARGET_PROPERTY:${target},CUAHEAD_CLOSED>>"
            "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/planned"
    DEPENDS cuahead::cuahead "${database}" "${folder}/links" ${summaries}
    DEPFILE "${folder}/planned.d"
    COMMENT "cuahead: proving ${target}" VERBATIM)
  target_sources("${target}" PRIVATE "${folder}/planned")

  # Each compile adds its overlay to its own dependency file.
  list(FILTER options INCLUDE REGEX "^--?strict")
  get_property(launcher TARGET "${target}" PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET "${target}" PROPERTY CUDA_COMPILER_LAUNCHER
    "$<TARGET_FILE:cuahead::cuahead>" build-compile "--folder=${folder}" ${options} ${launcher})
  # Makefiles rebuild when flags change, but not when a launcher comes or goes.
  target_compile_definitions("${target}" PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:CUAHEAD_OPTIMIZED>")
endfunction()

# The planning step reads the other targets' sources itself, so the target waits for none of them.
function(_cuahead_describe_links target)
  _cuahead_list_linked("${target}")
  get_property(folder TARGET "${target}" PROPERTY CUAHEAD_FOLDER)
  file(GENERATE OUTPUT "${folder}/links" CONTENT "${listing}")
  _cuahead_decide_closed("${target}" "${linked}")
endfunction()

# Adds to `flags` all that CMake may put on the target's link line, other than
# its objects and LINK_LIBRARIES, in any configuration that it generates.
function(_cuahead_list_link_flags target)
  get_target_property(home "${target}" BINARY_DIR)
  set(suffixes "")
  foreach(variable CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    get_directory_property(configurations DIRECTORY "${home}" DEFINITION ${variable})
    string(TOUPPER "${configurations}" configurations)
    list(TRANSFORM configurations PREPEND _)
    list(APPEND suffixes ${configurations})
  endforeach()

  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "EXECUTABLE")
    set(linker EXE)
    set(rule LINK_EXECUTABLE)
  else()
    set(linker SHARED)
    set(rule CREATE_SHARED_LIBRARY)
  endif()

  set(variables "")
  set(properties LINK_OPTIONS)
  foreach(suffix "" ${suffixes})
    list(APPEND variables CMAKE_${linker}_LINKER_FLAGS${suffix})
    list(APPEND properties LINK_FLAGS${suffix})
    foreach(language C CXX CUDA)
      list(APPEND variables CMAKE_${language}_FLAGS${suffix} CMAKE_${language}_LINK_FLAGS${suffix})
    endforeach()
  endforeach()
  foreach(language C CXX CUDA)
    list(APPEND variables CMAKE_${language}_STANDARD_LIBRARIES CMAKE_${language}_${rule}
      CMAKE_${language}_COMPILER_ARG1)
  endforeach()

  foreach(variable IN LISTS variables)
    get_directory_property(more DIRECTORY "${home}" DEFINITION ${variable})
    list(APPEND flags "${more}")
  endforeach()
  foreach(property IN LISTS properties)
    get_property(more TARGET "${target}" PROPERTY ${property})
    list(APPEND flags "${more}")
  endforeach()
  set(flags "${flags}" PARENT_SCOPE)
endfunction()

# An executable is closed if no code can call into it but its own sources and those of the `linked` targets.
function(_cuahead_decide_closed target linked)
  get_target_property(type "${target}" TYPE)
  get_target_property(exports "${target}" ENABLE_EXPORTS)
  get_target_property(home "${target}" BINARY_DIR)
  # Without that policy, CMake links every executable with -rdynamic.
  get_directory_property(policy DIRECTORY "${home}" DEFINITION _cuahead_exports_policy)
  if(NOT type STREQUAL "EXECUTABLE" OR exports OR NOT policy STREQUAL "NEW")
    return()
  endif()

  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  get_property(foreign_source GLOBAL PROPERTY CUAHEAD_FOREIGN_SOURCE)
  if(sources MATCHES "${foreign_source}" OR (sources MATCHES "TARGET_OBJECTS" AND NOT linked))
    return()
  endif()

  set(flags "")
  _cuahead_list_link_flags("${target}")

  # These never call a program's functions by name.
  set(harmless "^((-l)?(m|dl|rt|pthread|stdc\\+\\+|cuda|cudart(_static)?|cudadevrt|cublas(Lt)?|cufft|curand|cusolver|cusparse)|-pthread|CUDA::.*|Threads::Threads|OpenMP::.*|::@.*)$")
  get_property(pending TARGET "${target}" PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(NOT pending STREQUAL "" AND DEFINED pending)
    list(POP_FRONT pending library)
    _cuahead_unwrap(library)
    if(library STREQUAL "" OR library MATCHES "${harmless}" OR library IN_LIST seen)
      continue()
    elseif(NOT TARGET "${library}")
      return()
    endif()
    list(APPEND seen "${library}")
    _cuahead_keep_targets(library)
    get_target_property(type "${library}" TYPE)
    get_target_property(imported "${library}" IMPORTED)
    get_target_property(adds_sources "${library}" INTERFACE_SOURCES)
    get_target_property(adds_libraries "${library}" INTERFACE_LINK_LIBRARIES_DIRECT)
    get_target_property(names_library "${library}" IMPORTED_LIBNAME)
    if(imported OR NOT library IN_LIST linked)
      if(NOT type STREQUAL "INTERFACE_LIBRARY" OR adds_sources OR adds_libraries OR names_library)
        return()
      endif()
    elseif(type STREQUAL "SHARED_LIBRARY")
      _cuahead_list_link_flags("${library}")
    endif()
    _cuahead_gather("${library}" LINK_LIBRARIES INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT)
    list(APPEND pending ${values})
    get_property(more TARGET "${library}" PROPERTY INTERFACE_LINK_OPTIONS)
    list(APPEND flags ${more})
  endwhile()

  # Flags may be lists or command lines, and hold generator expressions.
  string(REGEX REPLACE "[ \t,:<>=\"']+" ";" flags "${flags}")
  list(FILTER flags EXCLUDE REGEX "^-lineinfo$|^-lto$")
  foreach(flag IN LISTS flags)
    if(flag MATCHES "rdynamic|export-dynamic|dynamic-list|^(-l|-E$|--library$|@|-optf$|--options-file$)|\\.(a|o|so(\\.[0-9.]+)?)$"
       AND NOT flag MATCHES "${harmless}")
      return()
    endif()
  endforeach()
  set_property(TARGET "${target}" PROPERTY CUAHEAD_CLOSED ON)
endfunction()

cmake_policy(POP)
