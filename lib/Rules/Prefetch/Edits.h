// Writes a prefetched loop.
#ifndef CUAHEAD_RULES_PREFETCH_EDITS_H
#define CUAHEAD_RULES_PREFETCH_EDITS_H

#include "Model/Finding.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

/// Through the helper. `Wide` is a part of the streams that it pipes. Where
/// `When` is not empty, the loop runs as it did unless that holds.
Edits loadIntoRegisters(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                        const std::set<unsigned> &Wide, unsigned Distance,
                        const Text &When);

/// As plain loops (Batch.cpp).
Edits loadInBatches(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                    unsigned Distance);

/// Before the loop.
Edits loadOnce(const LoopDraft &Drafted, const std::set<unsigned> &Hoisted);

/// One of `Allowed` for each cache line, and none that is part of another.
std::set<unsigned> streamsToFetch(const LoopDraft &Drafted,
                                  const std::set<unsigned> &Allowed);

Edits fetchIntoCache(const LoopDraft &Drafted,
                     const std::set<unsigned> &Fetched, const Prefetching &How);

} // namespace cuahead

#endif
