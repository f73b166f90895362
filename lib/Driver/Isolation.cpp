// Keeps a unit that is too large, or that crashes the parser, from the others.
#include "Driver/Pipeline.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"
#include <csignal>
#include <mutex>

using namespace llvm;

namespace cuahead {
namespace {

constexpr unsigned StackBytes = 256 << 20, SignalStackBytes = 256 << 10;

/// LLVM's handlers run on the stack that faulted, which an overflow has used
/// up.
void enableRecovery() {
  CrashRecoveryContext::Enable();
  for (int Signal : {SIGSEGV, SIGBUS}) {
    struct sigaction Action;
    sigaction(Signal, nullptr, &Action);
    Action.sa_flags |= SA_ONSTACK;
    sigaction(Signal, &Action, nullptr);
  }
}

/// The unit may still launch any kernel that it names.
Summary failedSummary(const Command &Compile, std::string Why) {
  Location Start{realPath(Compile.File), 0, 1, 1};
  Summary Failed{.Compile = Compile, .Errors = {{Start, std::move(Why)}}};
  std::string Bytes = expectedToOptional(readFile(Compile.File)).value_or("");
  auto InWord = [](char Letter) { return isAlnum(Letter) || Letter == '_'; };
  for (StringRef Rest = StringRef(Bytes).drop_until(InWord); !Rest.empty();
       Rest = Rest.drop_while(InWord).drop_until(InWord))
    if (!isDigit(Rest.front()))
      Failed.Mentions.emplace(Name(Rest.take_while(InWord)), Start);
  return Failed;
}

} // namespace

Summary summarizeIsolated(const Command &Compile, const Reading &How) {
  if (uint64_t Size;
      !sys::fs::file_size(Compile.File, Size) && Size > MaxSourceBytes)
    return failedSummary(Compile,
                         formatv("the file is larger than the limit of {0} MiB",
                                 MaxSourceBytes >> 20));

  static std::once_flag Enabled;
  std::call_once(Enabled, enableRecovery);
  std::optional<Summary> Result;
  std::vector<char> SignalStack(SignalStackBytes);
  llvm::thread(std::optional(StackBytes), [&] {
    stack_t Stack{.ss_sp = SignalStack.data(), .ss_size = SignalStack.size()};
    sigaltstack(&Stack, nullptr);
    CrashRecoveryContext().RunSafely([&] { Result = summarize(Compile, How); });
  }).join();
  if (Result)
    return std::move(*Result);
  return failedSummary(Compile, "cuahead crashed while it read this file; "
                                "please report that, with the file");
}

} // namespace cuahead
