// What the callers in one unit give to a helper's parameters.
#ifndef CUAHEAD_RULES_LOCALMEMORY_LENDERS_H
#define CUAHEAD_RULES_LOCALMEMORY_LENDERS_H

#include "Rules/LocalMemory/Rewrites.h"

namespace cuahead::local {

struct Lenders {
  /// A call that may give it something other than its thread's own memory.
  std::optional<Reason> Objection;
  /// Some call lends a variable or a temporary.
  bool Any = false;
  /// A device function lends a variable that nothing else would take out of its
  /// frame.
  bool Wanted = false;
  bool Whole = true;
  /// For a pointer to elements: the arrays, and the pointer parameters that
  /// hand them on.
  Expressions Arrays;
  llvm::SmallSetVector<const clang::ParmVarDecl *, 2> HandedOnBy;
  /// The helper, and the functions that hand the object on to it.
  std::vector<CheckedCallee> Callees;
};

/// `Parameter` is null for `this`.
Lenders findLenders(const clang::ParmVarDecl *Parameter,
                    const RuleContext &Context);

/// Whether the function uses the pointer for one object, as `p->x` does.
bool pointsToOneObject(const clang::ParmVarDecl &Pointer, const Body &Code);

/// In every build and instance.
bool isAlwaysTemporary(const clang::Expr *Value, const Body &Code);

/// Why the calls that are in sight may not be all that it has in this unit, or
/// may differ in another build.
std::optional<Reason> findUncheckedUse(const Body &Callee,
                                       const RuleContext &Context);
/// For the half of that check which needs the other units.
CheckedCallee asChecked(const clang::FunctionDecl &Definition,
                        const RuleContext &Context, bool ChangesSymbol);

} // namespace cuahead::local

#endif
