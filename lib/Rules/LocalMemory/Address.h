// Reads a pointer into a local variable as an object and an index.
#ifndef CUAHEAD_RULES_LOCALMEMORY_ADDRESS_H
#define CUAHEAD_RULES_LOCALMEMORY_ADDRESS_H

#include "Analysis/Body.h"
#include "Analysis/SourceText.h"
#include "clang/Basic/OperatorPrecedence.h"

namespace cuahead::local {

/// `(Element *)&Object + First + Terms...`
struct Address {
  struct Term {
    const clang::Expr *Value;
    bool Subtracted = false;
  };

  const clang::VarDecl *Root = nullptr;
  /// `Root` or a part of it. The address never leaves it.
  const clang::Expr *Object = nullptr;
  clang::QualType Element;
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

  /// `Object` is an array of `Element`.
  bool isArray() const;
  int64_t count() const;
};

/// Nothing, unless `Pointer` certainly points into one automatic variable.
std::optional<Address> addressIn(const Body &Code, const clang::Expr *Pointer);
/// The same for what `p[i]`, `*p` or `p->x` reaches.
std::optional<Address> addressOfAccess(const Body &Code,
                                       const clang::Expr *Access);
/// Whether each class that the object is, or is part of, has the same members
/// in every build and instance.
bool hasFixedLayout(const clang::Expr *Object, const Body &Code);

bool sameElements(const Address &First, const Address &Second,
                  const SourceText &Source);

/// The text of the sum of `First` and the terms. `Wanted` is at most additive.
std::optional<Text>
spellIndex(const SourceText &Source, const Address &Place,
           clang::prec::Level Wanted = clang::prec::Assignment);
/// Text for `Element` that holds in every instance of a template.
std::optional<Text> spellElement(const SourceText &Source,
                                 const Address &Place);
/// The same for `count()`.
std::optional<Text> spellCount(const SourceText &Source, const Body &Code,
                               const Address &Place);

} // namespace cuahead::local

#endif
