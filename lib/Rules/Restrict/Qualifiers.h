// The edits to a kernel's declarations, as the rule's two halves share them.
#ifndef CUAHEAD_RULES_RESTRICT_QUALIFIERS_H
#define CUAHEAD_RULES_RESTRICT_QUALIFIERS_H

#include "Model/Edit.h"
#include <map>

namespace cuahead {

/// The edits to one declaration of a kernel's pointer parameter.
struct Qualifiers {
  Location Declaration;
  Edits Restrict, Const;
  /// Why `const` cannot be added.
  std::optional<Reason> NoConst;
  /// The functions that `const` is carried into.
  std::set<Name> Callees;
  CUAHEAD_FIELDS(Declaration, Restrict, Const, NoConst, Callees)
};

struct ParameterDraft {
  Name Spelling;
  unsigned Position = 0;
  /// Its definition, then the other declarations that its unit sees.
  std::vector<Qualifiers> Declarations;
  CUAHEAD_FIELDS(Spelling, Position, Declarations)
};

/// The rule's remark on a kernel's prototype.
struct Prototype {
  /// The definition that its unit has, if any.
  Location Definition;
  /// By position.
  std::map<unsigned, Qualifiers> Parameters;
  CUAHEAD_FIELDS(Definition, Parameters)
};

} // namespace cuahead

#endif
