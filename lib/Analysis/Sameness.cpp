#include "Analysis/Sameness.h"
#include "Analysis/Syntax.h"

using namespace clang;

namespace cuahead {

std::vector<const NamedDecl *> declarationsNamedIn(const Stmt *Root) {
  std::vector<const NamedDecl *> Found;
  forEach(Root, [&](const Stmt *Node) {
    if (const auto *Named = dyn_cast<DeclRefExpr>(Node))
      Found.push_back(Named->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node);
             Member && Member->isImplicitAccess())
      Found.push_back(Member->getMemberDecl());
    else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node))
      if (const auto *Alias = Cast->getTypeAsWritten()
                                  ->getPointeeOrArrayElementType()
                                  ->getAs<TypedefType>())
        Found.push_back(Alias->getDecl());
  });
  return Found;
}

bool areSame(const Expr *First, const Expr *Second, const SourceText &Source) {
  auto Spelling = [&](const Expr *Value) {
    return Source.words(Source.extent(Value->getSourceRange()));
  };
  // The tokens of a macro's use stand for every part of its expansion.
  auto Structure = [&](const Expr *Value) {
    llvm::FoldingSetNodeID Identity;
    Value->Profile(Identity, Source.Context, /*Canonical=*/true);
    return Identity;
  };
  First = First->IgnoreParens();
  Second = Second->IgnoreParens();
  return declarationsNamedIn(First) == declarationsNamedIn(Second) &&
         Structure(First) == Structure(Second) &&
         Spelling(First) == Spelling(Second);
}

} // namespace cuahead
