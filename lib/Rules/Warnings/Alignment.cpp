// A wide access at an address that is no multiple of its size:
//   *reinterpret_cast<float4 *>(x + threadIdx.x)
#include "Rules/Warnings/Kernels.h"
#include "Rules/Warnings/Warnings.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {
namespace {

struct Sighting {
  const Step *Access;
  const Thread *By;

  const Number &address() const { return (*By)[Access->Address]; }
  int64_t excess() const { return address().Known & (Access->Alignment - 1); }
};

Warning warning(const Trace &Traced, const Sighting &Wrong,
                std::vector<Reason> Notes) {
  Name Access = Traced.Sites[Wrong.Access->Named].Spelling;
  return {Wrong.Access->Named, "access " + Access.str(),
          formatv("'{0}' is not aligned to the {1} bytes that its type needs",
                  Access.text(), Wrong.Access->Alignment),
          std::move(Notes)};
}

void findInLaunch(const Setting &Launch, std::vector<Warning> &Found) {
  const Trace &Traced = Launch.Traced;
  const std::vector<Thread> Threads = firstThreads(Launch, AssumedExtent);
  // By buffer, unknown part of the address, and alignment.
  std::map<std::tuple<BufferId, uint64_t, int64_t>, Sighting> Earlier;
  for (const Step &Access : Traced.Steps)
    for (const Thread &By : Threads) {
      if (!Access.Alignment || !By[Access.Guard].isTrue())
        continue;
      const Sighting Now{&Access, &By};
      const Buffer &Into = Traced.Buffers[Access.Into];
      if (Now.excess() && !Now.address().Symbol &&
          (Into.Parameter || Into.Alignment >= Access.Alignment)) {
        Found.push_back(
            warning(Traced, Now,
                    {{Access.Where,
                      formatv("in {0} it is {1} bytes past such an address",
                              By.describe(), Now.excess())}}));
        break;
      }
      // Wherever the buffer starts, one of two such accesses is misaligned.
      const Sighting &First =
          Earlier
              .try_emplace(
                  {Access.Into, Now.address().Symbol, Access.Alignment}, Now)
              .first->second;
      if (First.excess() == Now.excess())
        continue;
      auto [Wrong, Other] =
          Now.excess() ? std::pair(Now, First) : std::pair(First, Now);
      Found.push_back(warning(
          Traced, Wrong,
          {{Other.Access->Where,
            formatv("in {0} it is not a multiple of {1} bytes from what {2} "
                    "accesses here, so the two cannot both be aligned",
                    Wrong.By->describe(), Access.Alignment,
                    Other.By->describe())}}));
      break;
    }
}

} // namespace

void warnOfMisalignment(const Conclusion &Settled) {
  std::set<Name> Dispatched;
  for (const Summary *Unit : Settled.Known.Units)
    for (const Remark &Made : Unit->Remarks)
      if (Made.Origin == Settled.Origin)
        Dispatched.insert(Made.Symbol);
  report(Settled, [&](const TracedKernel &Each) {
    std::vector<Warning> Found;
    if (!Dispatched.contains(Each.Kernel.Code->Instance) &&
        any_of(Each.Traced.Steps, std::mem_fn(&Step::Alignment)))
      for (const Setting &Launch : Each.launches())
        findInLaunch(Launch, Found);
    return Found;
  });
}

} // namespace cuahead::warnings
