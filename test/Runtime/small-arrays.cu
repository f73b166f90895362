// get, at and the lane helpers agree with the built-in operators.
//
// RUN: %cxx -x c++ -std=c++11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I %runtime %s -o %t.plain
// RUN: %t.plain
// RUN: %cxx -x c++ -std=c++11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I %runtime %s -o %t.selects -DCUAHEAD_SELECT_ON_HOST
// RUN: %t.selects

#include "Inputs/expect.h"
#include "cuahead.cuh"

template <class T, int N> struct Vector {
  T lanes[N];
};

#define SAME_AS_BUILT_IN(before, after)                                        \
  for (int j = 0; j < N; ++j) {                                                \
    Vector<T, N> expected;                                                     \
    for (int k = 0; k < N; ++k)                                                \
      expected.lanes[k] = T(37 * k + 11);                                      \
    Vector<T, N> array = expected, vector = expected;                          \
    before expected.lanes[j] after;                                            \
    before cuahead::at(array.lanes, j) after;                                  \
    before cuahead::lane<T>(vector, size_t(j)) after;                          \
    for (int k = 0; k < N; ++k) {                                              \
      EXPECT(cuahead::get(array.lanes, k) == expected.lanes[k]);               \
      EXPECT(cuahead::get_lane<const T>(vector, k) == expected.lanes[k]);      \
    }                                                                          \
  }

template <class T, int N> void check_arithmetic() {
  const double fraction = 1.75; // Converted after the operation, not before.
  SAME_AS_BUILT_IN(, = fraction)
  SAME_AS_BUILT_IN(, += fraction)
  SAME_AS_BUILT_IN(, -= fraction)
  SAME_AS_BUILT_IN(, *= fraction)
  SAME_AS_BUILT_IN(, /= fraction)
  SAME_AS_BUILT_IN(++, )
  SAME_AS_BUILT_IN(--, )
  SAME_AS_BUILT_IN(, ++)
  SAME_AS_BUILT_IN(, --)
}

template <class T, int N> void check_integer() {
  check_arithmetic<T, N>();
  SAME_AS_BUILT_IN(, %= 300)
  SAME_AS_BUILT_IN(, &= 0x1c)
  SAME_AS_BUILT_IN(, |= 0x1c)
  SAME_AS_BUILT_IN(, ^= -1)
  SAME_AS_BUILT_IN(, <<= 3)
  SAME_AS_BUILT_IN(, >>= 2)
}

void check_only_the_chosen_element_is_computed() {
  int a[2] = {0x7fffffff, 1};
  cuahead::at(a, 1) += 5;
  cuahead::at(a, 1) *= 2;
  EXPECT(a[0] == 0x7fffffff && a[1] == 12);
}

void check_structs_and_pointers() {
  Vector<short, 3> items[3] = {};
  cuahead::at(items, 2) = {{1, 2, 3}};
  EXPECT(cuahead::get(items, 2).lanes[1] == 2 && items[1].lanes[1] == 0);
  short *pointers[2] = {items[2].lanes, items[2].lanes};
  cuahead::at(pointers, 0) = 0;
  cuahead::at(pointers, 1) += 2;
  EXPECT(!cuahead::get(pointers, 0) && *cuahead::get(pointers, 1) == 3);
}

void check_values_of_assignments() {
  unsigned char a[3] = {1, 255, 3};
  EXPECT(cuahead::at(a, 1)++ == 255 && ++cuahead::at(a, 1) == 1);
  EXPECT(cuahead::at(a, 2)-- == 3 && --cuahead::at(a, 2) == 1);
  EXPECT((cuahead::at(a, 0) += 256) == 1 && (cuahead::at(a, 0) *= 7) == 7);
  EXPECT((cuahead::at(a, 0) = 9) == 9 && a[0] == 9);
}

void check_rows_and_members() {
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  cuahead::at(grid, 1, 0u) += 10;
  EXPECT(grid[1][0] == 14 && cuahead::get(grid, 0, 2) == 3);
  struct Pair {
    int key;
    float value;
  } pairs[2] = {{1, 2}, {3, 4}};
  cuahead::at(pairs, 1, &Pair::value) *= 2;
  cuahead::at(pairs, 0, &Pair::key)++;
  EXPECT(pairs[0].key == 2 && pairs[0].value == 2);
  EXPECT(pairs[1].key == 3 && pairs[1].value == 8);
}

int main() {
  check_integer<unsigned char, 3>();
  check_integer<short, 4>();
  check_integer<short, 5>();
  check_integer<int, 1>();
  check_integer<long, 8>();
  check_arithmetic<float, 4>();
  check_structs_and_pointers();
  check_values_of_assignments();
  check_rows_and_members();
}
