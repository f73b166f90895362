// Asks the proof which of a loop's loads may run ahead, and on what terms.
#ifndef CUAHEAD_RULES_PREFETCH_FREEDOM_H
#define CUAHEAD_RULES_PREFETCH_FREEDOM_H

#include "Proof/Proof.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

/// One for each stream.
using Answers = std::vector<Answer>;

struct LoopAnswers {
  Answers Piping, Batching, Fetching;
  LoopFreedom Freedom;
};

/// `Others` are the edits that were decided before, in the loop's file.
LoopAnswers askAbout(const LoopDraft &Drafted, Location Loop,
                     const Proof &Prover, const Edits &Others);

/// The refusal that is nearest to being lifted.
Answer mildest(const LoopDraft &Drafted, const Answers &All, Location Loop);

} // namespace cuahead

#endif
