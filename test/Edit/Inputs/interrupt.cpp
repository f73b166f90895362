// Preloaded, kills the process at the rename that KILL_AT_RENAME counts. Only
// renames of staged files count.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int rename(const char *from, const char *to) {
  static int left = std::atoi(std::getenv("KILL_AT_RENAME"));
  if (std::strstr(from, ".cuahead-new") && --left == 0)
    std::raise(SIGKILL);
  return syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}
