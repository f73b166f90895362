#!/bin/bash
# Usage: loses-frames.sh SOURCE FOLDER [NVCC_FLAG...]
# Rewrites a copy of SOURCE without its comments, and prints the result. Fails
# unless every kernel has a stack frame before and none after, the result draws
# no warning, and a second run changes nothing.
set -euo pipefail
rm -rf "$2" && mkdir -p "$2"
grep -v '^ *//' "$1" > "$2/kernels.cu"
cd "$2"
flags=(-arch=sm_90 "${@:3}")

frames() {
  nvcc "${flags[@]}" -cubin -Xptxas -v -Werror all-warnings kernels.cu 2> ptxas.log ||
    cat ptxas.log >&2
  test -f kernels.cubin && rm kernels.cubin
  awk '/Compiling entry/ { kernel = $7 }
       /stack frame/ && kernel { print kernel, $1; kernel = "" }' ptxas.log
}
expect_none() {
  if grep "$1" "$2" >&2; then
    echo "$3" >&2
    exit 1
  fi
}
fix=(cuahead fix kernels.cu --rules=local-memory --no-verify)

frames > before
test -s before
expect_none ' 0$' before "these kernels had no frame to lose"
"${fix[@]}" -- "${flags[@]}" >&2
cat kernels.cu
frames > after
expect_none ' [1-9][0-9]*$' after "these kernels keep a frame"
cp kernels.cu once
"${fix[@]}" -- "${flags[@]}" >&2
cmp once kernels.cu
