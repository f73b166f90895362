#include <cstdio>

void report(const char *file, int line) { std::printf("%s:%d\n", file, line); }
