// Declarations: the same, but for qualifiers and for where constants are kept.
#include "Analysis/Coarsened.h"
#include "Analysis/Flow.h"
#include "Validate/Comparison.h"
#include "clang/AST/Attr.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

static size_t writtenAttributes(const Decl &Declaration) {
  return count_if(Declaration.attrs(),
                  [](const Attr *Each) { return !Each->isImplicit(); });
}

/// A variable that nothing writes need not have storage of its own.
bool Comparison::mayBeShared(const VarDecl &Before, const VarDecl &After) {
  std::string Named =
      "'" + Before.getNameAsString() + "' would be shared, and ";
  if (!OldFunction ||
      !isImmutable(After.getType().getNonReferenceType(), New.Context))
    return differ(Before.getLocation(), Named + "is not constant");
  if (After.isStaticLocal() &&
      !(After.hasInit() && After.getInit()->isCXX11ConstantExpr(New.Context)))
    return differ(Before.getLocation(), Named + "keep its first values");
  Flow Uses = flowOf(Before, oldCode());
  if (Uses.Write && !isImmutable(Before.getType(), Old.Context))
    return differ(Uses.Write->getBeginLoc(), Named + "may be written");
  return !Uses.AddressCompared || !After.getType()->isReferenceType() ||
         differ(Uses.AddressCompared->getBeginLoc(),
                Named + "its address is compared");
}

bool Comparison::sameVariable(const VarDecl &Before, const VarDecl &After) {
  auto Differs = [&](const Twine &How) {
    return differ(Before.getLocation(),
                  "'" + Before.getNameAsString() + "' would " + How);
  };
  if (Old.identify(&Before) != New.identify(&After))
    return Differs("be another variable");
  QualType Was = Before.getType(), Is = After.getType();
  bool IsParameter = isa<ParmVarDecl>(Before);
  if (OldFunction && !IsParameter && Was->isPointerType() &&
      Is.getCanonicalType() == New.Context.IntTy && After.hasLocalStorage() &&
      oldCode().isPlain(&Before) && Before.hasInit() == After.hasInit()) {
    Cursors.try_emplace(&Before);
    return !Before.hasInit() ||
           pointCursor(&Before, Before.getInit(), After.getInit());
  }

  if (IsParameter &&
      becomesArray(cast<ParmVarDecl>(Before), cast<ParmVarDecl>(After)))
    return true;

  bool Refers = !Was->isReferenceType() && Is->isLValueReferenceType();
  if (Old.identifyLoosely(Was) !=
      New.identifyLoosely(Refers ? Is->getPointeeType() : Is))
    return Differs("have type '" +
                   Is.getAsString(New.Context.getPrintingPolicy()) + "'");
  // The proof speaks of a kernel's parameters alone.
  if (Is.isRestrictQualified() != Was.isRestrictQualified() &&
      !(IsParameter && OldFunction->hasAttr<CUDAGlobalAttr>()))
    return Differs("become restrict too");
  if ((Refers || Before.isStaticLocal() != After.isStaticLocal() ||
       writtenAttributes(Before) != writtenAttributes(After)) &&
      !mayBeShared(Before, After))
    return false;
  // Any value will do for one that had none.
  if (!Before.hasInit() && Was->isArithmeticType() && After.hasInit() &&
      Before.hasLocalStorage() &&
      isa<IntegerLiteral>(After.getInit()->IgnoreImpCasts()))
    return true;
  return IsParameter || sameValue(Before.getInit(), After.getInit());
}

bool Comparison::sameDeclarations(const DeclStmt &Before,
                                  const DeclStmt &After) {
  if (range_size(Before.decls()) != range_size(After.decls()))
    return differ(&Before, "would declare something else");
  for (auto [Was, Is] : zip(Before.decls(), After.decls()))
    if (isa<VarDecl>(Was) && isa<VarDecl>(Is)
            ? !sameVariable(*cast<VarDecl>(Was), *cast<VarDecl>(Is))
            : Old.identify(Was) != New.identify(Is))
      return differ(&Before, "would declare something else");
  return true;
}

bool Comparison::sameFunction(const FunctionDecl &Before,
                              const FunctionDecl &After) {
  OldFunction = &Before;
  NewFunction = &After;
  if (Before.getNumParams() != After.getNumParams() ||
      Old.identifyLoosely(Before.getReturnType()) !=
          New.identifyLoosely(After.getReturnType()))
    return differ(Before.getLocation(),
                  "'" + plainName(Before) + "' would have another type");
  for (auto [Was, Is] : zip(Before.parameters(), After.parameters()))
    if (!sameVariable(*Was, *Is))
      return false;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Before))
    for (auto [Was, Is] :
         zip(Constructor->inits(), cast<CXXConstructorDecl>(After).inits()))
      if (!sameValue(Was->getInit(), Is->getInit()))
        return false;
  const CallExpr *Thread = threadCallOf(After);
  return (Thread && New.isAdded(Thread->getExprLoc())
              ? sameThread(*Thread)
              : sameBlock(Before.getBody(), After.getBody())) &&
         (Unstored.empty() ||
          differ(Before.getLocation(), "a store would be lost")) &&
         (Deferred.empty() || differ(Deferred.front().second.front(),
                                     "would not move its pointer"));
}

} // namespace cuahead
