// Keeps the advice that still holds once the launches are known.
#ifndef CUAHEAD_RULES_ADVICE_HOLDING_H
#define CUAHEAD_RULES_ADVICE_HOLDING_H

#include "Rules/Observed.h"

namespace cuahead {

/// Memory moves in sectors of so many bytes.
inline constexpr int64_t SectorBytes = 32;

/// In source order, and once for all the instances of a template.
std::vector<Advice> adviceThatHolds(const Evidence &Known,
                                    const Observations &Observed);

} // namespace cuahead

#endif
