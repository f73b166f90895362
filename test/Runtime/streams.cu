// The body gets the right values, and contiguous streams stay inside their
// buffers at every alignment, length and distance.
//
// RUN: %cxx -x c++ -std=c++14 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I %runtime %s -o %t
// RUN: %t

#include "Inputs/expect.h"
#include "cuahead.cuh"
#include <numeric>
#include <vector>

template <int D, class A, class B> void check_contiguous() {
  for (int n = 0; n < 3 * D + 18; ++n)
    for (int skip_a = 0; skip_a < int(16 / sizeof(A)); ++skip_a)
      for (int skip_b = 0; skip_b < 3; ++skip_b) {
        std::vector<A> a(skip_a + n);
        std::vector<B> b(skip_b + n);
        std::iota(a.begin(), a.end(), A(1));
        std::iota(b.begin(), b.end(), B(7));
        int next = 0;
        cuahead::prefetch<D>(
            cuahead::from(0).below(n),
            [&](int i) {
              return cuahead::values(-i, cuahead::contiguous(&a[skip_a + i]),
                                     cuahead::contiguous(&b[skip_b + i]));
            },
            [&](int i, int negated, A a_i, B b_i) {
              EXPECT(i == next++ && negated == -i);
              EXPECT(a_i == a[skip_a + i] && b_i == b[skip_b + i]);
            });
        EXPECT(next == n);
      }
}

// Only a pipeline that is wanted loads ahead of the body.
void check_condition(bool wanted) {
  int loaded = 0, next = 0;
  cuahead::prefetch_if<4>(
      wanted, cuahead::from(0).below(21),
      [&](int) { return cuahead::values(loaded++); },
      [&](int i, int value) {
        EXPECT(value == i && i == next++);
        EXPECT(i > 0 || loaded == (wanted ? 8 : 1));
      });
  EXPECT(next == 21 && loaded == 21);
}

void check_wrapping_subscript() {
  std::vector<int> a(256);
  std::iota(a.begin(), a.end(), 0);
  cuahead::prefetch<8>(
      cuahead::from(244).below(300),
      [&](int i) { return cuahead::values(cuahead::contiguous(&a[i & 255])); },
      [&](int i, int a_i) { EXPECT(a_i == (i & 255)); });
}

// A template's other instances may have elements of any size.
void check_odd_size() {
  struct Three {
    char bytes[3];
  };
  std::vector<Three> a(20);
  for (int i = 0; i < 20; ++i) a[i].bytes[2] = char(i);
  int seen = 0;
  cuahead::prefetch<8>(
      cuahead::from(0).below(20),
      [&](int i) { return cuahead::values(cuahead::contiguous(&a[i])); },
      [&](int i, Three a_i) { EXPECT(a_i.bytes[2] == i && i == seen++); });
  EXPECT(seen == 20);
}

struct NoDefault {
  explicit NoDefault(int value) : value(value) {}
  int value;
};

void check_value_kinds() {
  const int n = 11, guarded = 5;
  std::vector<double> b(guarded, 2.5);
  std::vector<int> walked(n);
  std::iota(walked.begin(), walked.end(), 0);
  cuahead::prefetch<4>(
      cuahead::from(0).below(n),
      [&, p = walked.data()](int i) mutable {
        return cuahead::values(*p++, i < guarded ? b[i] : cuahead::skipped(),
                               NoDefault(i), &walked[i]);
      },
      [&](int i, int step, auto b_i, NoDefault item, auto &&address) {
        // A second instantiation of this body would have its own counter, as it
        // would have its own __shared__ variables.
        static int calls = 0;
        EXPECT(calls++ == i && step == i && item.value == i);
        EXPECT(b_i == (i < guarded ? 2.5 : 0) && address == &walked[i]);
      });
  EXPECT(cuahead::prefetch_l2(NoDefault(3), nullptr).value == 3);
  EXPECT(cuahead::prefetch_l1(b[0], &b[1]) == 2.5);
}

// Declared as `__half2` is.
struct alignas(4) Pair {
  short x, y;
  Pair() = default;
  Pair(const Pair &other) : x(other.x), y(other.y) {}
  Pair &operator=(const Pair &other) = default;
};

void check_copy_constructor() {
  const int n = 23;
  std::vector<Pair> pairs(n);
  for (int i = 0; i < n; i++)
    pairs[i].x = i, pairs[i].y = -i;
  int calls = 0;
  cuahead::prefetch<4>(
      cuahead::from(0).below(n),
      [&](int i) {
        return cuahead::values(pairs[n - 1 - i],
                               cuahead::contiguous(&pairs[i]));
      },
      [&](int i, Pair down, Pair up) {
        EXPECT(down.x == n - 1 - i && down.y == -down.x);
        EXPECT(calls++ == i && up.x == i && up.y == -i);
      });
  EXPECT(calls == n);
}

int main() {
  check_contiguous<1, float, char>();
  check_contiguous<4, unsigned char, double>();
  check_contiguous<5, short, float>();
  check_contiguous<6, float, short>();
  check_contiguous<16, unsigned char, float>();
  check_contiguous<16, double, short>();
  check_condition(true), check_condition(false);
  check_wrapping_subscript();
  check_odd_size();
  check_value_kinds();
  check_copy_constructor();
}
