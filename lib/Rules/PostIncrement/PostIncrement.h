// The post-increment rule: docs/rules/post-increment.md.
#ifndef CUAHEAD_RULES_POSTINCREMENT_POSTINCREMENT_H
#define CUAHEAD_RULES_POSTINCREMENT_POSTINCREMENT_H

#include "Rules/Rules.h"

namespace cuahead {

void proposePostIncrement(RuleContext &Context);

} // namespace cuahead

#endif
