// Lists the names in a unit's text that was not compiled, and what it does with
// them.
#ifndef CUAHEAD_RULES_MENTIONS_H
#define CUAHEAD_RULES_MENTIONS_H

#include "Analysis/SkippedCallees.h"
#include "Analysis/UnreadTemplates.h"
#include "Model/Summary.h"

namespace cuahead {

/// Fills a summary's `Mentions` and `Usages` for one pass.
class MentionList {
public:
  MentionList(Summary &Result, const SourceText &Source,
              const UserDeclarations &Declared, const SkippedCallees &Callees)
      : Result(Result), Source(Source), Callees(Callees), Declared(Declared),
        Templates(Declared, Source) {}

  /// All in the user's `Files`, though no launch counts as a call yet.
  void addSkipped(const SourceFiles &Files);
  /// The rest, once the lowering has shown which launches the proof sees for
  /// itself, and which functions only another build calls.
  void finish(const std::set<Location> &FollowedLaunches,
              const std::set<Name> &CalledElsewhere);

private:
  void add(const Mention &Found);
  void add(const Mentions &All);
  /// Skipped text may instantiate what has that name.
  void reach(Name Identifier, Location Where);
  /// Adds what each new name leads to, until none is new.
  void close();

  Summary &Result;
  const SourceText &Source;
  const SkippedCallees &Callees;
  const UserDeclarations &Declared;
  UnreadTemplates Templates;
  Mentions Launches;
  llvm::SmallVector<std::pair<Name, Location>> Fresh;
  std::set<Name> Seen;
};

} // namespace cuahead

#endif
