// Writes a prefetched loop.
#ifndef CUAHEAD_RULES_PREFETCH_EDITS_H
#define CUAHEAD_RULES_PREFETCH_EDITS_H

#include "Model/Finding.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

/// Those of `Allowed` that can move together and are not part of one another.
/// Empty if the loop cannot be written with any.
std::set<unsigned> streamsToMove(const LoopDraft &Drafted,
                                 std::set<unsigned> Allowed);

/// `Moved` comes from streamsToMove, and `Wide` is a part of it.
Edits loadIntoRegisters(const LoopDraft &Drafted,
                        const std::set<unsigned> &Moved,
                        const std::set<unsigned> &Wide, unsigned Distance);

/// One of `Allowed` for each cache line, and none that is part of another.
std::set<unsigned> streamsToFetch(const LoopDraft &Drafted,
                                  const std::set<unsigned> &Allowed);

Edits fetchIntoCache(const LoopDraft &Drafted,
                     const std::set<unsigned> &Fetched, const Prefetching &How);

} // namespace cuahead

#endif
