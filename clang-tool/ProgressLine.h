// One line of progress on standard error, if that is a terminal.
#ifndef CUAHEAD_TOOL_PROGRESSLINE_H
#define CUAHEAD_TOOL_PROGRESSLINE_H

#include "llvm/Support/raw_ostream.h"
#include <mutex>

namespace cuahead {

class ProgressLine {
public:
  ~ProgressLine() {
    if (Shown)
      llvm::errs() << Erase;
  }

  /// Thread-safe.
  void show(llvm::StringRef Step, unsigned Done, unsigned Total) {
    std::lock_guard Lock(Guard);
    if ((Shown = llvm::errs().is_displayed()))
      llvm::errs() << Erase << "cuahead: " << Step << ' ' << Done << '/'
                   << Total;
  }

private:
  static constexpr llvm::StringLiteral Erase = "\r\033[K";
  std::mutex Guard;
  bool Shown = false;
};

} // namespace cuahead

#endif
