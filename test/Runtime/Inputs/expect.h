#ifndef EXPECT_H
#define EXPECT_H

#include <cstdio>
#include <cstdlib>

#define EXPECT(...)                                                            \
  do {                                                                         \
    if (!(__VA_ARGS__)) {                                                      \
      std::printf("%s:%d: in %s: expected %s\n", __FILE__, __LINE__,           \
                  __PRETTY_FUNCTION__, #__VA_ARGS__);                          \
      std::exit(1);                                                            \
    }                                                                          \
  } while (0)

#endif
