// The vectorize rule: docs/rules/vectorize.md. It has two forms: packs of a
// loop's iterations, and joins of the neighbouring accesses within one.
#ifndef CUAHEAD_RULES_VECTORIZE_VECTORIZE_H
#define CUAHEAD_RULES_VECTORIZE_VECTORIZE_H

#include "Rules/Candidate.h"
#include "Rules/Vectorize/Neighbours.h"
#include "Rules/Vectorize/Packs.h"

namespace cuahead {

struct RuleContext;

struct WideDraft {
  std::variant<PackDraft, JoinDraft> Form;
  CUAHEAD_FIELDS(Form)
};

/// The widest access.
inline constexpr int64_t PackBytes = 16;

inline constexpr const char *MinorPart =
    "the rest of its function does nearly all the work, and wide accesses "
    "would only take their registers";

void proposeWide(RuleContext &Context);
bool mergeWide(Draft &Kept, const Draft &Other);
void decideWide(Candidate &Offered, const Circumstances &Given);

void proposePacks(RuleContext &Context);
bool mergePacks(PackDraft &Kept, PackDraft Other);
void decidePacks(Candidate &Offered, PackDraft Drafted, const Proof &Prover);

void proposeJoins(RuleContext &Context);
bool mergeJoins(JoinDraft &Kept, JoinDraft Other);
void decideJoins(Candidate &Offered, JoinDraft Drafted, const Proof &Prover);

} // namespace cuahead

#endif
