#include "Support/Isolation.h"
#include "Support/Inputs.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"
#include <csignal>
#include <mutex>
#include <vector>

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

} // namespace

bool runIsolated(function_ref<void()> Work) {
  static std::once_flag Enabled;
  std::call_once(Enabled, enableRecovery);
  bool Finished = false;
  std::vector<char> SignalStack(SignalStackBytes);
  llvm::thread(std::optional(StackBytes), [&] {
    stack_t Stack{.ss_sp = SignalStack.data(), .ss_size = SignalStack.size()};
    sigaltstack(&Stack, nullptr);
    Finished = CrashRecoveryContext().RunSafely(Work);
  }).join();
  if (!Finished)
    recordMishap();
  return Finished;
}

} // namespace cuahead
