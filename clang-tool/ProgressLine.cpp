#include "ProgressLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuahead {

static constexpr StringLiteral Erase = "\r\033[K";

ProgressLine::ProgressLine(bool InBuild)
    : OnTerminal(!InBuild && errs().is_displayed()) {
  unsigned Seconds = 10;
  bool Asked = to_integer(sys::Process::GetEnv("CUAHEAD_PROGRESS").value_or(""),
                          Seconds);
  Silent = InBuild && !Asked;
  Interval = std::chrono::seconds(OnTerminal ? 1 : Seconds);
  if (!Silent && Interval.count())
    Ticker = std::jthread([this](const std::stop_token &Stop) { tick(Stop); });
}

ProgressLine::~ProgressLine() {
  Ticker = {};
  if (OnTerminal && !Doing.empty())
    errs() << Erase;
}

void ProgressLine::print() {
  if (Silent || Doing.empty())
    return;
  auto Spent =
      std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - Start);
  errs() << formatv("{0}cuahead: {1} ({2} s){3}",
                    OnTerminal ? Erase.data() : "", Doing, Spent.count(),
                    OnTerminal ? "" : "\n")
                .str();
}

void ProgressLine::tick(const std::stop_token &Stop) {
  std::condition_variable_any Sleep;
  std::unique_lock Lock(Guard);
  while (!Sleep.wait_for(Lock, Stop, Interval,
                         [&] { return Stop.stop_requested(); }))
    print();
}

Progress ProgressLine::observer() {
  return [this](StringRef Step, unsigned Done, unsigned Total) {
    std::lock_guard Lock(Guard);
    Doing =
        Total ? formatv("{0} {1}/{2}", Step, Done, Total).str() : Step.str();
    if (OnTerminal || !Interval.count())
      print();
  };
}

} // namespace cuahead
