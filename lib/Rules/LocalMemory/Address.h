// Reads a pointer into a local variable as an object and an index.
#ifndef CUAHEAD_RULES_LOCALMEMORY_ADDRESS_H
#define CUAHEAD_RULES_LOCALMEMORY_ADDRESS_H

#include "Analysis/Wrappers.h"

namespace cuahead::local {

/// What every caller gives to a parameter: a part of its own thread's memory.
struct Lent {
  /// For a pointer to the start of an array: the longest, and the text of the
  /// length once the parameter is a reference.
  clang::QualType Array;
  std::string Length;
  /// That length is a template's parameter.
  bool Generic = false;
  /// It is a whole variable, so nothing lies beside it.
  bool Whole = true;
};

/// The memory of a function that no other thread sees: its automatic variables,
/// and what it is lent.
struct OwnMemory {
  const Body &Code;
  /// By parameter, or null for `this`.
  std::map<const clang::VarDecl *, Lent> Borrowed;
  /// The constants that this unit's calls pass may stand for parameters. A
  /// helper's edits must be the same in every unit, and so do not use them.
  bool UsesArguments = true;
};

/// `(Element *)&Object + First + Terms...`
struct Address {
  struct Term {
    const clang::Expr *Value;
    bool Subtracted = false;
  };

  const clang::ASTContext *Context = nullptr;
  /// A variable, a parameter that is lent, or null for `this`.
  const clang::VarDecl *Root = nullptr;
  /// `Root` or a part of it. The address never leaves it.
  const clang::Expr *Object = nullptr;
  clang::QualType Element;
  /// Set if `Object` is a parameter that stands for an array.
  const Lent *Borrowed = nullptr;
  /// Set if `Object` is a class that wraps the elements.
  std::optional<WrappedElement> Wrapper;
  int64_t First = 0;
  llvm::SmallVector<Term, 2> Terms;

  /// What decayed, or had its address taken.
  const clang::Expr *Origin = nullptr;
  const clang::ExplicitCastExpr *Cast = nullptr;
  /// A pointer variable stands between the object and this use.
  bool Indirect = false;
  /// That variable, if it moves or starts past the first element. The first
  /// term is then its value, counted from the start of the object.
  const clang::VarDecl *Cursor = nullptr;

  /// Of what holds the elements.
  clang::QualType type() const;
  /// That is an array of `Element`.
  bool isArray() const;
  int64_t count() const;
};

/// Nothing, unless `Pointer` certainly points into one object of `Own`.
std::optional<Address> addressIn(const OwnMemory &Own,
                                 const clang::Expr *Pointer);
/// The same for what `p[i]`, `*p` or `p->x` reaches.
std::optional<Address> addressOfAccess(const OwnMemory &Own,
                                       const clang::Expr *Access);
/// Whether each class that the object is, or is part of, has the same members
/// in every build and instance.
bool hasFixedLayout(const clang::Expr *Object, const Body &Code);

bool sameElements(const Address &First, const Address &Second,
                  const SourceText &Source);

/// The array that `Node` subscripts, if it subscripts one by name.
const clang::Expr *subscriptedArray(const clang::Expr *Node);
const clang::FieldDecl *selectedField(const clang::Expr *Node);
/// Whether `Object` is a variable declared as `float4` or the like, in those
/// words, so that no configuration changes its lanes.
bool isPlainVector(const clang::Expr *Object);

} // namespace cuahead::local

#endif
