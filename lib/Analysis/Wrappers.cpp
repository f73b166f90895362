#include "Analysis/Wrappers.h"
#include "Analysis/Pointer.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

std::optional<int64_t> lengthOf(QualType Type, const SourceText &Source) {
  if (const auto *Array = Source.Context.getAsConstantArrayType(Type))
    return Array->getSExtSize();
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  if (!Class || Class->getName() != "array" || !Source.isPlatform(*Class) ||
      Class->getTemplateArgs().size() != 2 ||
      Class->getTemplateArgs()[1].getKind() != TemplateArgument::Integral)
    return std::nullopt;
  return Class->getTemplateArgs()[1].getAsIntegral().getExtValue();
}

/// The member of a method that is `return member[i];` or `return (&first)[i];`.
static const FieldDecl *subscriptedMember(const CXXMethodDecl &Method,
                                          const Body &Caller) {
  const FunctionDecl *Definition = Method.getDefinition();
  if (!Definition || !Definition->getBody() || Method.isVirtual())
    return nullptr;
  const Body &Code = Caller.Others.of(*Definition);
  std::vector<const Stmt *> Statements = statementsOf(Definition->getBody());
  const auto *Return =
      Statements.size() == 1 ? dyn_cast<ReturnStmt>(Statements[0]) : nullptr;
  const Expr *Value = Return ? Return->getRetValue() : nullptr;
  const auto *Element =
      Value ? dyn_cast<ArraySubscriptExpr>(Value->IgnoreParenImpCasts())
            : nullptr;
  if (!Element || Code.findUnsettled() ||
      !Code.uncompiledIn(Definition->getBody()).empty() ||
      namedVariable(Element->getIdx()) != Definition->getParamDecl(0) ||
      !Code.Context.hasSameUnqualifiedType(
          Element->getType(), Method.getReturnType().getNonReferenceType()))
    return nullptr;
  PointerStep Base = stepBack(Element->getBase());
  const auto *Member = dyn_cast_or_null<MemberExpr>(Base.From);
  if (!Member || !isa<CXXThisExpr>(Member->getBase()->IgnoreParens()) ||
      (Base.Is == PointerStep::Array) != Member->getType()->isArrayType())
    return nullptr;
  return dyn_cast<FieldDecl>(Member->getMemberDecl());
}

/// Whether the class holds nothing but that array, or scalars like that one.
static bool fillsClass(const FieldDecl &First, const ASTContext &Context) {
  const RecordDecl *Class = First.getParent();
  if (Class->isUnion() || Context.getFieldOffset(&First) != 0 ||
      cast<CXXRecordDecl>(Class)->getNumBases())
    return false;
  return llvm::all_of(Class->fields(), [&](const FieldDecl *Each) {
    return Each == &First ||
           (First.getType()->isScalarType() && !Each->isBitField() &&
            !Each->hasAttrs() &&
            Context.hasSameType(Each->getType(), First.getType()));
  });
}

std::optional<WrappedElement> asWrappedElement(const Stmt *Node,
                                               const Body &Code) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Node);
  const auto *Method =
      Call ? dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee()) : nullptr;
  if (!Method || !Method->isImplicitObjectMemberFunction() ||
      Method->getNumParams() != 1)
    return std::nullopt;
  const auto *Named = dyn_cast<CXXMemberCallExpr>(Call);
  WrappedElement Found{
      (Named ? Named->getImplicitObjectArgument() : Call->getArg(0))
          ->IgnoreParenImpCasts(),
      Call->getArg(Call->getNumArgs() - 1)};
  // A narrower index would wrap.
  QualType Index = Method->getParamDecl(0)->getType();
  if (!Index->isIntegerType() || sizeOf(Index, Code.Context) < 4 ||
      isa<CXXDefaultArgExpr>(Found.Index) ||
      Found.Object->getType()->getAsCXXRecordDecl() != Method->getParent() ||
      !Found.Object->isLValue())
    return std::nullopt;
  bool InBrackets = !Named && Method->getOverloadedOperator() == OO_Subscript;
  if (Code.Source.isPlatform(*Method))
    return InBrackets && lengthOf(Found.Object->getType(), Code.Source) > 0
               ? std::optional(Found)
               : std::nullopt;
  const FieldDecl *Member = subscriptedMember(*Method, Code);
  if (!Member || Code.isOpen(Call, *Method))
    return std::nullopt;
  if (InBrackets && fillsClass(*Member, Code.Context))
    return Found;
  Found.Member = Member;
  return Member->getType()->isConstantArrayType() &&
                 !Member->getParent()->isUnion()
             ? std::optional(Found)
             : std::nullopt;
}

const Expr *wholeWrapper(const Expr *Object, const Body &Code) {
  Object = wholeObject(Object);
  std::optional<WrappedElement> Element = asWrappedElement(Object, Code);
  return Element && Object->isLValue() ? wholeWrapper(Element->Object, Code)
                                       : Object;
}

} // namespace cuahead
