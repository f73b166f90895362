// Which launches are coarsened. The others must reach CUDA as they were.
//
// RUN: nvcc -std=c++11 -Werror all-warnings -I %runtime %s -o %t && %t

#include "Inputs/expect.h"
#include "cuahead.cuh"

int main() {
  using namespace cuahead;
  EXPECT(Packs<4>(4096, 256) && LoadsFirst<4>(4096, 256));
  EXPECT(!Packs<4>(256, 256) && !LoadsFirst<4>(256, 256));
  EXPECT(!InTurn<4>(4096, 256) && InTurn<4>(16384, 256));
  // A small block takes the room of a larger one.
  EXPECT(LoadsFirst<4>(16384, 1));

  // Too few blocks along the axis, and grids that CUDA refuses.
  EXPECT(!InTurn<4, 'y'>(dim3(1 << 20, 3), 256));
  EXPECT(!InTurn<4, 'y'>(dim3(1024, 65536), 256));
  EXPECT(!InTurn<4>(1u << 31, 256) && !InTurn<4>(dim3(1 << 20, 0), 256));
  // An index that would not fit in an int.
  EXPECT(!Packs<4>(1 << 23, 256) && LoadsFirst<4>(1 << 23, 256));

  EXPECT(!Packs<16>(22369605, 96));

  dim3 fewer = LoadsFirst<4, 'y'>(dim3(7, 4097, 3), 256).fewer();
  EXPECT(fewer.x == 7 && fewer.y == 1025 && fewer.z == 3);
  EXPECT(InTurn<64>(0x7fffffff, 256).fewer().x == 1 << 25);
}
