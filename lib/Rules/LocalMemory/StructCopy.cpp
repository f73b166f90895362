// A copy that is only read can be a reference, if nothing writes the original.
//
//   Cell c = cells[t];                 const Cell &c = cells[t];
//   out[t] = c.w[j];                   out[t] = c.w[j];

#include "Analysis/Constants.h"
#include "Rules/LocalMemory/Rewrites.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::local {

/// The object that `Variable` starts as a plain copy of.
static const Expr *originalOf(const VarDecl &Variable) {
  const auto *Copy = dyn_cast_or_null<CXXConstructExpr>(
      isa<ParmVarDecl>(Variable) ? nullptr : bare(Variable.getInit()));
  if (!Copy || !Copy->getConstructor()->isCopyConstructor() ||
      !Copy->getConstructor()->isTrivial() ||
      Variable.getType().isDestructedType())
    return nullptr;
  const Expr *Original = Copy->getArg(0)->IgnoreParenImpCasts();
  return Original->isLValue() && !Original->getType().isVolatileQualified() &&
                 Variable.getASTContext().hasSameUnqualifiedType(
                     Original->getType(), Variable.getType())
             ? Original
             : nullptr;
}

/// The object without the members that are selected from it.
static const Expr *outermost(const Expr *Object) {
  const Expr *Whole =
      isa<MemberExpr>(Object) ? enclosingObject(Object) : nullptr;
  return Whole ? outermost(Whole) : Object;
}

bool isInConstantMemory(const Expr *Object, const SourceText &Source) {
  const VarDecl *Variable = namedVariable(wholeObject(Object));
  const auto *Space =
      Variable ? Variable->getAttr<CUDAConstantAttr>() : nullptr;
  return Space && !Space->isImplicit() && !Source.hasAlternative(*Variable) &&
         !comesFromConfigurableMacro(Space->getLocation(), Source) &&
         Source.Inactive.fragmentsIn(Source.extent(Variable->getSourceRange()))
             .empty();
}

std::optional<Remedy> referToOriginal(const Suspect &Found) {
  const VarDecl &Copy = Found.Variable;
  const Expr *Original = originalOf(Copy);
  const DeclStmt *Group = Found.Code.declaration(&Copy);
  if (!Original || !Group || isa<DecompositionDecl>(Copy))
    return std::nullopt;
  const Expr *Access = outermost(Original);
  // The host's copy of a constant is an ordinary variable.
  bool Constant = isInConstantMemory(Original, Found.Source) &&
                  !runsOnHost(Found.Code.Function);
  if (!Constant && (!accessedPointer(Access) ||
                    addressIn(Found.Own, accessedPointer(Access))))
    return std::nullopt;
  if (std::optional<Reason> Why = whyNotConst(Found))
    return *Why;
  if (Found.Code.mayBePacked(Original))
    return Found.reason(
        Original,
        isPackedMember(Original)
            ? "what it copies is packed, and a reference to it would be "
              "misaligned"
            : "what it copies may be packed in an instance that was not seen");
  if (const ASTContext &Types = Found.Code.Context;
      Types.getTypeAlign(Copy.getType()) >
      Types.getTypeAlign(Original->getType()))
    return Found.reason("it is aligned more strictly than what it copies");
  if (Found.Uses.AddressCompared)
    return Found.reason(Found.Uses.AddressCompared, "its address is compared");
  if (!Found.Code.uncompiledIn(Group).empty())
    return Found.reason("what it copies depends on the preprocessor");
  if (!Group->isSingleDecl())
    return Found.reason("it shares its declaration with other variables");
  std::optional<Span> First = Found.Source.firstToken(Group->getBeginLoc());
  std::optional<Span> Named = Found.Source.span(Copy.getLocation());
  if (!First || !Named || First->End > Named->Begin)
    return Found.reason("its declaration comes from a macro");
  if (Copy.getStorageClass() != SC_None || Copy.hasAttrs())
    return Found.reason("its declaration has a specifier that a reference "
                        "cannot take");

  Remedy Result;
  Result.Message = "make '" + Copy.getNameAsString() + "' a reference to " +
                   Found.quote(Original) + " instead of a copy";
  if (!Copy.getType().isConstQualified())
    Result.Changes.push_back({*First, "const " + Text(*First)});
  Result.Changes.push_back({*Named, "&" + Text(*Named)});
  if (!Constant)
    Result.Claims = {
        {ClaimKind::ReadOnly, {}, Found.Source.locate(accessSite(Access))}};
  return Result;
}

} // namespace cuahead::local
