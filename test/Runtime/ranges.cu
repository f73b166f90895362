// A range visits exactly the indices of the loop it stands for, at the edges of
// every type, and ahead() promises only iterations that exist.
//
// RUN: %cxx -x c++ -std=c++11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I %runtime %s -o %t
// RUN: %t

#include "Inputs/expect.h"
#include "cuahead.cuh"
#include <limits>
#include <type_traits>
#include <vector>

// The reference loops mix signedness on purpose.
#pragma GCC diagnostic ignored "-Wsign-compare"

enum Unscoped : int {};
const int Depth = 3, LongestLoop = 40;

template <class T> std::vector<T> edges() {
  std::vector<T> values;
  for (int offset : {0, 1, 2, 7, 12}) {
    values.push_back(T(offset));
    values.push_back(T(-offset));
    values.push_back(T(std::numeric_limits<T>::max() - T(offset)));
    values.push_back(T(std::numeric_limits<T>::min() + T(offset)));
  }
  return values;
}
template <> std::vector<Unscoped> edges() {
  return {Unscoped(0), Unscoped(1), Unscoped(13), Unscoped(-2)};
}

/// `i += step` or `i -= step`; false where that is undefined.
template <class T, class S> bool advance(T &i, S step, bool up) {
  decltype(i + step) left = i, right = step, next;
  const bool overflow = up ? __builtin_add_overflow(left, right, &next)
                           : __builtin_sub_overflow(left, right, &next);
  i = T(next);
  return !overflow || std::is_unsigned<decltype(next)>::value;
}

template <class T, class S, class Range, class Test>
void compare(T &index, Range range, S step, bool up, Test test) {
  std::vector<T> expected, loaded, visited;
  T last = index;
  while (test(last)) {
    expected.push_back(last);
    if (!advance(last, step, up) || expected.size() > LongestLoop)
      return;
  }
  const int ahead = range.ahead(Depth);
  EXPECT(ahead == 0 || (ahead == Depth && expected.size() > Depth));
  cuahead::prefetch<Depth>(
      range,
      [&](T i) {
        loaded.push_back(i);
        return cuahead::values(i);
      },
      [&](T i, T value) {
        EXPECT(i == value);
        visited.push_back(i);
      });
  EXPECT(loaded == expected && visited == expected && index == last);
}

template <class T, class B, class S> void check_types() {
  for (T first : edges<T>())
    for (B n : edges<B>())
      for (S s : {S(1), S(2), S(5), S(0), S(-1), S(0x7fffffff)}) {
        T i;
#define COMPARE(name, op, up)                                                  \
  compare(i, cuahead::resume(i = first).name(n).by(s), s, up,                  \
          [&](T k) { return k op n; })
        COMPARE(below, <, true);
        COMPARE(through, <=, true);
        COMPARE(until, !=, true);
        COMPARE(above, >, false);
        COMPARE(down_to, >=, false);
        COMPARE(down_until, !=, false);
      }
}

template <class T> void check_countdown() {
  for (int first = 0; first < 12; ++first) {
    T i = T(first), reference = T(first);
    cuahead::prefetch<Depth>(
        cuahead::resume(i).countdown(), [](T k) { return cuahead::values(k); },
        [&](T k, T value) {
          EXPECT(reference-- > 0 && k == reference && value == k);
          EXPECT(cuahead::from(k).countdown().ahead(4) == (k >= 4 ? 4 : 0));
        });
    EXPECT(!(reference-- > 0) && i == reference);
  }
}

void check_pointers() {
  for (int n = 0; n < 12; ++n) {
    std::vector<double> data(n, 1);
    const double *begin = data.data();
    double *end = data.data() + n, *__restrict__ p = data.data(), sum = 0;
    cuahead::prefetch<Depth>(
        cuahead::resume(p).until(end),
        [](double *q) { return cuahead::values(*q); },
        [&](double *, double value) { sum += value; });
    cuahead::prefetch<Depth>(
        cuahead::from(end).above(begin),
        [](double *q) { return cuahead::values(q[-1]); },
        [&](double *, double value) { sum += value; });
    EXPECT(p == end && sum == 2 * n);
    EXPECT(cuahead::from(begin).below(end).by(2).ahead(4) == (n > 8 ? 4 : 0));
  }
}

/// Falling back to the remainder loop would pass every check above.
void check_loads_run_early() {
  int loads = 0;
  cuahead::prefetch<4>(
      cuahead::from(0).below(size_t(30)).by(3u),
      [&](int) { return cuahead::values(++loads); },
      [&](int i, int) { EXPECT(loads == (i < 24 ? 8 : i / 3 + 1)); });
  EXPECT(cuahead::from(0).below(5).ahead(4) == 4);
  EXPECT(cuahead::from(4).down_to(0).ahead(4) == 4);
}

int main() {
  check_types<int, int, int>();
  check_types<int, unsigned, unsigned>();
  check_types<int, size_t, long>();
  check_types<int, Unscoped, Unscoped>();
  check_types<unsigned, int, int>();
  check_types<unsigned, long, short>();
  check_types<long, unsigned, unsigned>();
  check_types<size_t, int, int>();
  check_types<unsigned char, int, int>();
  check_types<short, unsigned, size_t>();
  check_countdown<int>();
  check_countdown<size_t>();
  check_countdown<unsigned char>();
  check_pointers();
  check_loads_run_early();
}
