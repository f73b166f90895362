// How a pointer expression is made from another. Every analysis that follows a
// pointer backwards is built from this one step.
#ifndef CUAHEAD_ANALYSIS_POINTER_H
#define CUAHEAD_ANALYSIS_POINTER_H

#include "Analysis/Syntax.h"

namespace cuahead {

struct PointerStep {
  enum Kind : uint8_t {
    Opaque,   ///< It is loaded, returned by a call, or not recognised.
    Array,    ///< The array `From` decays.
    Address,  ///< It is `&From`.
    Cast,     ///< It is `From`, cast in writing.
    Sum,      ///< It is `From` plus or minus `Offset`.
    Named,    ///< It is the value of `Variable`.
    Stepping, ///< The same, before or after a `++` or a `--`.
  };
  Kind Is = Opaque;
  /// The pointer, without parentheses and implicit casts.
  const clang::Expr *Self = nullptr;
  const clang::Expr *From = nullptr, *Offset = nullptr;
  bool Subtracted = false;
  const clang::VarDecl *Variable = nullptr;
};

PointerStep stepBack(const clang::Expr *Pointer);

/// An integer that is added to an address, in units of `Scale` bytes.
struct ScaledTerm {
  const clang::Expr *Value;
  int64_t Scale;
};

/// An address as its own text spells it: variables are not looked into.
struct Place {
  /// A pointer that `stepBack` takes no further, or else an object.
  const clang::Expr *Base = nullptr;
  bool BaseIsObject = false;
  /// In bytes, of members.
  int64_t Offset = 0;
  llvm::SmallVector<ScaledTerm, 2> Terms;
};

Place placeOfPointer(const clang::Expr *Pointer,
                     const clang::ASTContext &Context);
Place placeOfObject(const clang::Expr *Object,
                    const clang::ASTContext &Context);

} // namespace cuahead

#endif
