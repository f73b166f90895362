// Shows what a long run is doing, on standard error: in one line on a terminal,
// and now and then in a log.
#ifndef CUAHEAD_TOOL_PROGRESSLINE_H
#define CUAHEAD_TOOL_PROGRESSLINE_H

#include "Plan/Plan.h"
#include <condition_variable>
#include <thread>

namespace cuahead {

class ProgressLine {
public:
  /// A build shows its own progress, so it gets none unless that is asked for.
  explicit ProgressLine(bool InBuild = false);
  ~ProgressLine();

  /// Thread-safe, and valid as long as this is.
  Progress observer();

private:
  using Clock = std::chrono::steady_clock;

  void print();
  void tick(const std::stop_token &Stop);

  const Clock::time_point Start = Clock::now();
  bool OnTerminal, Silent = false;
  std::chrono::seconds Interval;
  std::mutex Guard;
  std::string Doing;
  std::jthread Ticker;
};

} // namespace cuahead

#endif
