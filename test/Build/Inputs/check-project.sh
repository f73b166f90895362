#!/usr/bin/env bash
# Builds a copy of project/ in the current folder; the arguments go to cmake.
set -euxo pipefail
original=$(dirname "$0")/project
cp -r "$original" "my project"
cmake -S "my project" -B build -DCMAKE_CUDA_ARCHITECTURES=90 "$@"
cmake --build build
diff -r "$original" "my project"

for source in main scale bystander generated; do
  grep ld.global.nc "build/$source.ptx"
done
grep -F '.entry _Z5scalePfS_(' build/scale.ptx
grep -E '\.file.*"'"$PWD"'/my project/src/detail/total.cuh"' build/main.ptx
build/app | diff - <(printf '%s\n' "$PWD/my project/src/"{main.cu:5,detail/total.cuh:12})

# The steps that a build runs, in order.
steps() { cmake --build build | grep -oE 'cuahead: .*|Building .*' | sed 's|Building .*/||' | sort | xargs; }
test "$(steps || true)" = ""

# An overlapping launch in one file takes restrict from the kernel in another.
sed -i 's/scale<<<1, 32>>>(a, b)/scale<<<1, 32>>>(a, a)/' "my project/src/main.cu"
test "$(steps)" = "cuahead: proving app cuahead: reading main.cu main.cu.o scale.cu.o"
if grep ld.global.nc build/scale.ptx; then exit 1; fi
