// Tables that every thread fills with the same values.
//
// RUN: bash %S/Inputs/loses-frames.sh %s %t | FileCheck %s

#define STEPS 40

// CHECK: static __host__ __device__ constexpr void set_row(int ramp[][2], int low, int row) {
static __host__ __device__ void set_row(int ramp[][2], int low, int row) {
  ramp[row][0] = low;
  ramp[row][1] = 255 - low;
}

// CHECK-LABEL: int shade(
// CHECK-NEXT: {{^}}  static constexpr auto ramp_table = [] {
// CHECK-NEXT: {{^}}    struct { int ramp[2 * STEPS][2]; } table = {};
// CHECK-NEXT: {{^}}    auto &ramp = table.ramp;
// CHECK-NEXT: {{^}}    int i = 0, row = 0;
// CHECK-NEXT: {{^}}    for (i = 0; i < STEPS; i++)
// CHECK:      {{^}}    return table;
// CHECK-NEXT: {{^}}  }();
// CHECK-NEXT: {{^}}  const auto &ramp = ramp_table.ramp;
// CHECK-NEXT: {{^}}  return ramp[level][side];
__host__ __device__ int shade(int level, int side) {
  int ramp[2 * STEPS][2];
  int i, row = 0;
  for (i = 0; i < STEPS; i++)
    set_row(ramp, 255 * i / STEPS, row++);
  for (i = 0; i < STEPS; i++)
    set_row(ramp, 255 - 255 * i / STEPS, row++);
  return ramp[level][side];
}
__global__ void shades(int *io) { *io = shade(io[0], io[1]); }

// What stands between the declaration and the fill stays outside.
// CHECK-LABEL: void checksum(
// CHECK-NEXT: const int t = threadIdx.x;
// CHECK-NEXT: static constexpr auto crc_table = [] {
__global__ void checksum(unsigned *io) {
  unsigned crc[256] = {0};
  const int t = threadIdx.x;
  for (unsigned n = 0; n < 256; ++n) {
    unsigned c = n;
    for (int k = 0; k < 8; ++k)
      c = c & 1 ? 0xedb88320u ^ (c >> 1) : c >> 1;
    crc[n] = c;
  }
  io[t] = crc[io[t] & 255];
}
