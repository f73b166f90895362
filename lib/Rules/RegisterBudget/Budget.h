// What the rule reads of a kernel.
#ifndef CUAHEAD_RULES_REGISTERBUDGET_BUDGET_H
#define CUAHEAD_RULES_REGISTERBUDGET_BUDGET_H

#include "Model/Location.h"

namespace cuahead {

struct BudgetDraft {
  Span Identifier;
  Name Unqualified;
  /// `__maxnreg__` came with CUDA 12.4.
  bool HasMaxnreg = false;
  bool IsTemplate = false;
  /// Another build may compile other code for it, with fewer registers.
  bool CodeMayDiffer = false;
  CUAHEAD_FIELDS(Identifier, Unqualified, HasMaxnreg, IsTemplate, CodeMayDiffer)
};

} // namespace cuahead

#endif
