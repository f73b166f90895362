// Groups refusals, so that one unseen caller is one line.
#include "kernels/Account.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The text without its quoted names and its numbers.
std::string wordingOf(StringRef Text) {
  std::string Wording;
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    // An apostrophe within a word opens nothing.
    if (Text[Index] == '\'' && (!Index || !isAlnum(Text[Index - 1])))
      Index = std::min(Text.find('\'', Index + 1), Text.size());
    else if (!isDigit(Text[Index]))
      Wording += Text[Index];
  }
  return Wording;
}

using Refusals = std::vector<const Finding *>;

size_t countKernels(const Refusals &Group) {
  std::set<Location> Kernels;
  for (const Finding *Each : Group)
    Kernels.insert(Each->KernelPlaces.begin(), Each->KernelPlaces.end());
  return Kernels.size();
}

RootCause summarize(const Refusals &Group) {
  std::set<Location> Places;
  for (const Finding *Each : Group)
    Places.insert(Each->Cause.Where);
  const Finding &First = *Group.front();
  size_t Promised = count_if(Group, std::mem_fn(&Finding::WantsPromise));
  return {{First.Cause.Where ? First.Cause.Where : First.Where,
           First.Cause.Text,
           Promised ? "if these kernels never get overlapping buffers, "
                      "--assume-no-alias settles " +
                          std::to_string(Promised) + " of them"
                    : ""},
          Group.size(),
          countKernels(Group),
          Places.size()};
}

} // namespace

std::string RootCause::extent() const {
  return counted(Refusals, "place") +
         (Kernels ? " in " + counted(Kernels, "kernel") : "") +
         (Causes > 1 ? ", for this or the like" : "");
}

std::vector<RootCause> findRootCauses(ArrayRef<Finding> Findings) {
  std::map<std::pair<std::string, Location>, Refusals> Exact;
  for (const Finding &Each : Findings)
    if (Each.Result == Outcome::LeftAlone && !Each.Negligible &&
        Each.LeftFor != Ground::Rival && Each.Key.Subject != FrameSubject)
      Exact[{wordingOf(Each.Cause.Text), Each.Cause.Where}].push_back(&Each);

  // A cause that reaches several functions has a line of its own.
  std::vector<RootCause> Causes;
  std::map<std::string, Refusals> Alike;
  for (const auto &[Key, Group] : Exact)
    if (all_equal(map_range(Group, std::mem_fn(&Finding::FunctionStart))))
      append_range(Alike[Key.first], Group);
    else
      Causes.push_back(summarize(Group));
  for (const Refusals &Group : make_second_range(Alike))
    Causes.push_back(summarize(Group));
  sort(Causes, [](const RootCause &Left, const RootCause &Right) {
    return std::tie(Left.Refusals, Right.Example.Where, Right.Example.Text) >
           std::tie(Right.Refusals, Left.Example.Where, Left.Example.Text);
  });
  return Causes;
}

} // namespace cuahead
