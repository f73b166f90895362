// Which threads share a loop's neighbouring iterations, and whether one could
// run another's.
#ifndef CUAHEAD_RULES_VECTORIZE_TEAMS_H
#define CUAHEAD_RULES_VECTORIZE_TEAMS_H

#include "Rules/Loops/Context.h"
#include "Rules/Vectorize/Packs.h"

namespace cuahead {

/// Nothing if neither a thread's iterations nor a team's are neighbours. That
/// the step is the team's size is tested when the loop runs.
std::optional<Team> teamOf(const LoopContext &Context);

/// Why it matters which thread of a block or a grid runs an iteration, as far
/// as the function's text tells.
std::optional<Reason> findTieToThread(const LoopContext &Context, Team Shares);

} // namespace cuahead

#endif
