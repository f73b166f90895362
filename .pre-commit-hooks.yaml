# Both need cuahead and nvcc installed. A proof spans files, so they run on the
# whole tree whenever a C, C++ or CUDA file changes.
- id: cuahead-check
  name: cuahead check
  description: Fail if a CUDA kernel can be made faster
  entry: cuahead check
  language: system
  files: \.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp)$
  pass_filenames: false
- id: cuahead-fix
  name: cuahead fix
  description: Rewrite CUDA kernels to run faster
  entry: cuahead fix
  language: system
  files: \.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp)$
  pass_filenames: false
