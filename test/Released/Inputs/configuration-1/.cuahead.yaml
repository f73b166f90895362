version: 1
flags: [-O3, -arch=sm_90, -DSTRIDE=32]
rules: [restrict, prefetch]
jobs: 1
verify: false
whole-program: true
prefetch-distance: 6
prefetch-into: registers
prefetch-loops: all
assume-no-alias: [promised]
exclude: [vendored.cu]
allocators:
  take: return
kernels:
  cached:
    prefetch-into: l2
    prefetch-distance: 3
