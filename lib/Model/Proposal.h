// What a rule would do at one place, before the proof has spoken.
#ifndef CUAHEAD_MODEL_PROPOSAL_H
#define CUAHEAD_MODEL_PROPOSAL_H

#include "Model/Claim.h"
#include "Model/Loop.h"
#include "Model/Rule.h"

namespace cuahead {

/// What nvcc must show for an edit to be worth keeping.
enum class Benefit : uint8_t { None, MoreReadOnlyLoads, LessLocalMemory };

/// The edits to one declaration of a kernel's pointer parameter.
struct Qualifiers {
  Location Declaration;
  Edits Restrict, Const;
  /// Why `const` cannot be added.
  std::optional<Reason> NoConst;
  auto operator<=>(const Qualifiers &) const = default;
  CUAHEAD_FIELDS(Declaration, Restrict, Const, NoConst)
};

struct Proposal {
  Rule Origin = Rule::Restrict;
  Location Where;
  /// The parameter, loop or variable, for an editor to mark.
  Span Range;
  /// The enclosing function, and where its definition starts.
  Name Function;
  Location FunctionWhere, FunctionStart;
  /// Tells it from the function's other proposals, and survives edits
  /// elsewhere: `parameter in`, `loop 2`.
  std::string Subject;
  /// A digest of the tokens that a tuned choice depends on.
  std::string Fingerprint;
  std::string Message;
  Directives Comments;

  Edits Changes;
  std::vector<Claim> Claims;
  Benefit Needs = Benefit::None;
  /// The rule's own reason to leave this alone.
  std::optional<Reason> Refusal;
  /// The source is at fault, and `Message` says how.
  bool Fault = false;

  /// For a kernel parameter: its definition, then its other declarations.
  std::vector<Qualifiers> Declarations;
  Name KernelSymbol;
  unsigned Position = 0;

  std::optional<Loop> Shape;
  /// For a variable that may live in local memory: its size.
  int64_t Bytes = 0;

  CUAHEAD_FIELDS(Origin, Where, Range, Function, FunctionWhere, FunctionStart,
                 Subject, Fingerprint, Message, Comments, Changes, Claims,
                 Needs, Refusal, Fault, Declarations, KernelSymbol, Position,
                 Shape, Bytes)
};

/// A parameter of a kernel that this translation unit declares only.
struct Redeclaration {
  Name KernelSymbol;
  unsigned Position = 0;
  Qualifiers Change;
  CUAHEAD_FIELDS(KernelSymbol, Position, Change)
};

} // namespace cuahead

#endif
