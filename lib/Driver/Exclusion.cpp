#include "Driver/Exclusion.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {

Expected<Exclusion> Exclusion::read(Reason Written, StringRef Folder) {
  constexpr size_t MaxAlternatives = 1024;
  // A pattern refers to its text.
  StringRef Text = Name(Written.Text).text();
  Exclusion Made{std::move(Written),
                 realPath(absolutePath(Text, Folder)).str()};
  size_t Wild = Text.find_first_of("*?[{");
  if (Wild == StringRef::npos || pathExists(Made.Literal)) {
    Made.Root = Made.Literal;
    return Made;
  }
  size_t Start = Text.rfind('/', Wild) + 1;
  Made.Root =
      realPath(absolutePath(Text.take_front(Start).str() + ".", Folder)).str();
  for (StringRef Step : split(Text.substr(Start), '/')) {
    if (Step == "**")
      Made.Steps.emplace_back();
    else if (!Step.empty())
      if (Error Failure = GlobPattern::create(Step, MaxAlternatives)
                              .moveInto(Made.Steps.emplace_back()))
        return Failure;
  }
  return Made;
}

static bool matches(ArrayRef<std::optional<GlobPattern>> Steps,
                    StringRef Path) {
  if (Steps.empty())
    return true;
  auto [First, Rest] = Path.split('/');
  if (Steps.front())
    return !Path.empty() && Steps.front()->match(First) &&
           matches(Steps.drop_front(), Rest);
  return matches(Steps.drop_front(), Path) ||
         (!Path.empty() && matches(Steps, Rest));
}

bool Exclusion::covers(StringRef Path) const {
  return isUnder(Path, Root) &&
         matches(Steps, Path.substr(Root.size()).ltrim('/'));
}

} // namespace cuahead
