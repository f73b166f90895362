#!/usr/bin/env bash
# Builds a copy of library/ in the current folder; the arguments go to cmake.
set -euxo pipefail
cp -r "$(dirname "$0")/library" "my project"
cmake -S "my project" -B "my build" -DCMAKE_CUDA_ARCHITECTURES=90 -DPROMISES=--whole-program "$@"
build() { cmake --build "my build" --config Release > log 2>&1 || { cat log; exit 1; }; }
steps() { grep -oE 'cuahead: .*|Building .*' log | sed 's|Building .*/||' | sort | xargs; }
compiled() { find "my build/image" -path '*.cuahead/*' -name image.cu -type f -exec cat {} +; }

# The checks run `scale` in place, through a library that is not optimised.
build
compiled | grep 'blurring(float *\* *__restrict__ sharp'
compiled | grep 'scaling(float \*small'
grep "'small' not made __restrict__: this launch .*the same" log
grep "rewrite: make 'from' __restrict__ \[restrict\]" log
build
test "$(steps || true)" = ""

# A change to a caller's header takes restrict from the library.
echo '#define TARGET a' > "my project/checks/target.h"
build
test "$(steps)" = "cuahead: proving image helpers.cpp.o image.cu.o"
test -z "$(compiled)"

# One that leaves the rewrites as they are does not compile the library again.
echo >> "my project/checks/main.cpp"
build
test "$(steps)" = "cuahead: proving image main.cpp.o"
