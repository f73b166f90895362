// Follows an object's address through pointers, references and calls.
#ifndef CUAHEAD_ANALYSIS_FLOW_H
#define CUAHEAD_ANALYSIS_FLOW_H

#include "Analysis/Body.h"

namespace cuahead {

/// The object's address, given to a function whose body is known.
struct Loan {
  const clang::Expr *Call, *Argument;
  const Body *Callee;
  /// Null for `this`.
  const clang::ParmVarDecl *Parameter;
};

/// Each single expression is the first of its kind in the function, or null.
struct Flow {
  /// Every `p[i]`, `*p` and `p->x` in the function that may reach the object,
  /// and every subscript of a wrapper.
  llvm::SmallSetVector<const clang::Expr *, 8> Accesses;
  /// The range-based loops over it.
  llvm::SmallVector<const clang::Stmt *, 1> RangeLoops;
  llvm::SmallVector<Loan, 1> Loans;
  /// The function's pointers into it, and those with its references.
  Variables Pointers, Aliases;

  /// It may be written, here or after it escapes.
  const clang::Expr *Write = nullptr;
  /// A use that is not recognised.
  const clang::Expr *Escape = nullptr;
  /// A use that `const` on the object would break or change.
  const clang::Expr *NeedsMutable = nullptr;
  const clang::Expr *AddressCompared = nullptr;
  /// A use that could reach its neighbours: `&x`, or a cast to another type.
  const clang::Expr *Reinterpreted = nullptr;
  /// A call that takes its address and is not inlined.
  const clang::Expr *OutOfLineCall = nullptr;
};

Flow flowOf(const clang::VarDecl &Variable, const Body &Code);
/// From one use of an object on.
Flow flowFrom(const clang::Expr *Object, const Body &Code);
/// Of what a pointer or a reference parameter is lent, or else `this`.
Flow flowOfLoan(const clang::ParmVarDecl *Parameter, const Body &Code);

/// Whether a copy of the object would do as well in this use.
bool usesOnlyValue(const clang::Expr *Object, const Body &Code);

} // namespace cuahead

#endif
