// What leaves a loop's body along with its loads.
#ifndef CUAHEAD_RULES_PREFETCH_HOISTING_H
#define CUAHEAD_RULES_PREFETCH_HOISTING_H

#include "Rules/Prefetch/Loop.h"

namespace cuahead {

enum class Form : uint8_t {
  Pipeline, ///< Through the helper. Walkers run ahead with the loads.
  Batch,    ///< As plain loops. Walkers go back for the body's turn.
};

struct Hoisting {
  /// The body keeps the text of the `Repeated` loads too.
  Hoisting(const LoopDraft &Drafted, Form Way, const std::set<unsigned> &Moved,
           const std::set<unsigned> &Repeated = {});

  std::set<unsigned> Locals, Walkers;
  Cuts Made;
};

/// Its update is a part of a load, as in `*p++`.
bool advancesInLoad(const LoopDraft &Drafted, const Walker &Walking);

/// Those of `Allowed` that can move together and are not part of one another.
/// Empty if the loop cannot be written with any.
std::set<unsigned> streamsToMove(const LoopDraft &Drafted, Form Way,
                                 std::set<unsigned> Allowed);

} // namespace cuahead

#endif
