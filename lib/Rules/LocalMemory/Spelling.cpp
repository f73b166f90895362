#include "Rules/LocalMemory/Spelling.h"
#include "Analysis/Bindings.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Pointer.h"
#include "Analysis/Precedence.h"
#include "Analysis/Sameness.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cuahead::local {

std::optional<Text> spellIndex(const SourceText &Source, const Address &Place,
                               prec::Level Wanted) {
  Text Sum;
  if (Place.First || Place.Terms.empty())
    Sum = std::to_string(Place.First);
  bool Alone = Sum.empty() && Place.Terms.size() == 1;
  for (const auto &[Value, Subtracted] : Place.Terms) {
    std::optional<Text> Written = spellOperand(
        Value, Alone && !Subtracted ? Wanted : prec::Multiplicative, Source);
    if (!Written)
      return std::nullopt;
    if (Subtracted || !Sum.empty())
      Sum += Sum.empty() ? "0 - " : Subtracted ? " - " : " + ";
    Sum += *Written;
  }
  return Sum;
}

std::optional<Text> spellElement(const SourceText &Source,
                                 const Address &Place) {
  if (Place.Cast) {
    std::optional<Span> Written = Source.span(
        Place.Cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
    StringRef Type = Written ? Source.text(*Written) : "";
    if (!Type.consume_back("*"))
      return std::nullopt;
    return Text(Type.rtrim().str());
  }
  if (selectedField(Place.Origin) && Place.Element->isBuiltinType() &&
      isPlainVector(enclosingObject(Place.Origin)))
    return Text(
        Place.Element.getCanonicalType().getUnqualifiedType().getAsString());
  std::optional<Span> Written = Source.span(Place.Origin);
  if (!Written)
    return std::nullopt;
  bool Decayed = Place.Borrowed || Place.Origin->getType()->isArrayType();
  return "decltype(" + Source.text(*Written).str() + (Decayed ? "[0])" : ")");
}

bool spellWrapped(const Address &Place, Text &Object) {
  const FieldDecl *Member = Place.Wrapper->Member;
  // An operator's operand, as in `(*this)[i]`, lost its parentheses.
  if (isa<UnaryOperator>(Place.Object))
    Object = "(" + Object + ")";
  if (Member)
    Object += "." + Member->getNameAsString();
  return !Member || Member->getAccess() == AS_public;
}

const Expr *declaredBound(const Expr *Array) {
  unsigned Depth = 0;
  for (; subscriptedArray(Array); ++Depth)
    Array = subscriptedArray(Array);
  const DeclaratorDecl *Variable = namedVariable(Array);
  if (const auto *Member = dyn_cast<MemberExpr>(Array))
    Variable = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Variable || !Variable->getTypeSourceInfo())
    return nullptr;
  TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
  if (auto Reference = Written.getAs<LValueReferenceTypeLoc>())
    Written = Reference.getPointeeLoc().IgnoreParens();
  auto Level = Written.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
  for (; Level && Depth; --Depth)
    Level = Level.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>();
  return Level ? Level.getSizeExpr() : nullptr;
}

/// The length as it is declared, if that is in the function or its class.
static const Expr *visibleBound(const Body &Code, const Address &Place) {
  const VarDecl *Variable = namedVariable(Place.Object);
  if (Place.Wrapper) {
    auto Named = Variable && lengthOf(Place.type(), Code.Source) &&
                         !Place.Wrapper->Member && Variable->getTypeSourceInfo()
                     ? Variable->getTypeSourceInfo()
                           ->getTypeLoc()
                           .getUnqualifiedLoc()
                           .getAs<TemplateSpecializationTypeLoc>()
                     : TemplateSpecializationTypeLoc();
    return Named && Named.getNumArgs() == 2 &&
                   !Named.getTypePtr()->isTypeAlias() &&
                   Named.getArgLoc(1).getArgument().getKind() ==
                       TemplateArgument::Expression
               ? Named.getArgLoc(1).getSourceExpression()
               : nullptr;
  }
  const auto *Member = dyn_cast<MemberExpr>(Place.Object);
  const FunctionDecl &Written = writtenFunction(Code.Function);
  bool InOwnClass =
      Member && Member->isImplicitAccess() && !Written.isOutOfLine() &&
      Member->getMemberDecl()->getDeclContext() == Code.Function.getParent();
  const Expr *Whole = Place.Object;
  while (subscriptedArray(Whole))
    Whole = subscriptedArray(Whole);
  return Place.isArray() && (InOwnClass || !isa<MemberExpr>(Whole))
             ? declaredBound(Place.Object)
             : nullptr;
}

bool mayMeanOtherwise(const Expr *Bound, const Body &Code) {
  auto IsHidden = [&](const NamedDecl *Named) {
    return Code.mayBeHidden(Named) ||
           llvm::any_of(Code.Function.parameters(),
                        [&](const ParmVarDecl *Each) {
                          return Each->getDeclName() == Named->getDeclName();
                        });
  };
  return llvm::any_of(declarationsNamedIn(Bound), IsHidden) ||
         llvm::any_of(
             Code.Source.words(Code.Source.extent(Bound->getSourceRange())),
             [&](StringRef Word) {
               return Code.Source.Inactive.macros().hasSeveralDefinitions(Word);
             });
}

std::optional<Text> spellCount(const SourceText &Source, const Body &Code,
                               const Address &Place) {
  if (Place.Borrowed && Place.isArray())
    return Text(Place.Borrowed->Length);
  const Expr *Bound = visibleBound(Code, Place);
  std::optional<Text> Declared =
      Bound ? spellOperand(Bound, prec::Shift, Source) : std::nullopt;
  // Its bytes are copied from where it stands, which must be this file.
  if (Declared && !mayMeanOtherwise(Bound, Code) &&
      Source.span(Bound)->File ==
          Source.locate(Place.Object->getBeginLoc()).File)
    return Declared;
  if (isPlainVector(Place.Object) && !Place.Cast && !Place.Wrapper)
    return Text(std::to_string(Place.count()));
  // A type that is not written out may be a pointer elsewhere.
  std::optional<Span> Object = Source.span(Place.Object);
  if (!Object || (!Bound &&
                  !holdsEverywhere(certaintyOfType(Place.Object, Source),
                                   /*InstancesKnown=*/true) &&
                  Place.Object->getType()->getAs<TypedefType>()))
    return std::nullopt;
  Text Named = Source.text(*Object).str();
  if (Place.Wrapper && !spellWrapped(Place, Named))
    return std::nullopt;
  std::optional<Text> Element = Place.isArray() || Place.Wrapper
                                    ? Named + "[0]"
                                    : spellElement(Source, Place);
  if (!Element)
    return std::nullopt;
  return "int(sizeof(" + Named + ") / sizeof(" + *Element + "))";
}

} // namespace cuahead::local
