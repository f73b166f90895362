#include "Rules/LocalMemory/Address.h"
#include "Analysis/Bindings.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Induction.h"
#include "Analysis/Pointer.h"
#include "Analysis/Sameness.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// As `Address::Root`.
std::optional<const VarDecl *> rootOf(const Expr *Object,
                                      const OwnMemory &Own) {
  const Expr *Whole = wholeWrapper(Object, Own.Code);
  if (const Expr *Pointer = accessedPointer(Whole)) {
    const VarDecl *Named = namedVariable(Pointer);
    auto Loan = Own.Borrowed.find(Named);
    if (isa<ArraySubscriptExpr>(Whole) || Loan == Own.Borrowed.end() ||
        !Loan->second.Array.isNull() ||
        (Named ? Named->getType()->isReferenceType()
               : !isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts())))
      return std::nullopt;
    return Named;
  }
  const VarDecl *Root = namedVariable(Whole);
  if (!Root || !Root->hasLocalStorage())
    return std::nullopt;
  if (!Root->getType()->isReferenceType() || Own.Borrowed.contains(Root))
    return Root;
  const Expr *Bound = isa<ParmVarDecl>(Root) ? nullptr : Root->getInit();
  return Bound && !namedVariables(Bound).contains(Root)
             ? rootOf(Bound->IgnoreParenImpCasts(), Own)
             : std::nullopt;
}

class Resolver {
public:
  explicit Resolver(const OwnMemory &Own) : Own(Own), Code(Own.Code) {}
  std::optional<Address> pointer(const Expr *Pointer);
  std::optional<Address> access(const Expr *Access);
  std::optional<Address> confine(std::optional<Address> Place) const;

private:
  std::optional<Address> object(const Expr *Object, QualType Element) const;
  std::optional<Address> variable(const VarDecl *Alias, const Expr *Value);
  std::optional<int64_t> largest(const Expr *Value, unsigned Depth = 0) const;
  bool isNeverNegative(const Expr *Value, unsigned Depth) const;
  bool mayCountOtherwise(const Address &Place, const Expr *Cast) const;

  const OwnMemory &Own;
  const Body &Code;
  Variables Open;
};

std::optional<Address> Resolver::object(const Expr *Object,
                                        QualType Element) const {
  std::optional<const VarDecl *> Root = rootOf(Object, Own);
  if (!Root)
    return std::nullopt;
  return Address{.Context = &Code.Context,
                 .Root = *Root,
                 .Object = Object,
                 .Element = Element,
                 .Origin = Object};
}

std::optional<Address> Resolver::access(const Expr *Access) {
  if (std::optional<WrappedElement> Element = asWrappedElement(Access, Code)) {
    std::optional<Address> Place = object(Element->Object, Access->getType());
    if (Place) {
      Place->Wrapper = Element;
      Place->Terms.push_back({Element->Index});
    }
    return Place;
  }
  const Expr *Pointer = accessedPointer(Access);
  std::optional<Address> Place = Pointer ? pointer(Pointer) : std::nullopt;
  const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Access);
  if (!Place || !Subscript)
    return Place;
  // A subscript orders its operands, and the sum that stands for it would not.
  if (llvm::any_of(Place->Terms, [&](const Address::Term &Earlier) {
        return interfere(Earlier.Value, Subscript->getIdx(), Code);
      }))
    return std::nullopt;
  Place->Terms.push_back({Subscript->getIdx()});
  return Place;
}

/// Only a view of a whole variable as another type is spelled with `sizeof`,
/// and so suits a build or an instance in which the two types have other sizes.
bool Resolver::mayCountOtherwise(const Address &Place, const Expr *Cast) const {
  QualType Viewed = Cast->getType()->getPointeeType();
  if (Viewed.getTypePtr() == Place.Element.getTypePtr() &&
      Viewed->getAs<SubstTemplateTypeParmType>())
    return false;
  return !holdsEverywhere(certaintyOfType(Cast, Code.Source),
                          Code.InstancesKnown) &&
         (!Place.Root || Own.Borrowed.contains(Place.Root) ||
          namedVariable(Place.Object) != Place.Root ||
          Code.Context.hasSameUnqualifiedType(
              Code.Context.getBaseElementType(Viewed),
              Code.Context.getBaseElementType(Place.Object->getType())));
}

std::optional<Address> Resolver::pointer(const Expr *Pointer) {
  PointerStep Step = stepBack(Pointer);
  QualType Type = Step.Self->getType();
  std::optional<Address> Place;
  switch (Step.Is) {
  case PointerStep::Array:
    return object(Step.From,
                  Code.Context.getAsArrayType(Type)->getElementType());
  case PointerStep::Cast:
    Place = pointer(Step.From);
    if (!Place || !Place->Terms.empty() || mayCountOtherwise(*Place, Step.Self))
      return std::nullopt;
    Place->Element = Type->getPointeeType();
    Place->Cast = cast<ExplicitCastExpr>(Step.Self);
    return Place;
  case PointerStep::Sum:
    if ((Place = pointer(Step.From)))
      Place->Terms.push_back({Step.Offset, Step.Subtracted});
    return Place;
  case PointerStep::Address: {
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Step.From);
    // Under a cast, `&a[i]` starts a view of that element.
    if (!Subscript || isa_and_nonnull<ExplicitCastExpr>(Code.parent(Step.Self)))
      return object(Step.From, Type->getPointeeType());
    return Code.fixedConstant(Subscript->getIdx()) == 0
               ? pointer(Subscript->getBase())
               : access(Subscript);
  }
  case PointerStep::Named:
    if (auto Loan = Own.Borrowed.find(Step.Variable);
        Loan != Own.Borrowed.end() && !Loan->second.Array.isNull())
      return Address{.Context = &Code.Context,
                     .Root = Step.Variable,
                     .Object = Step.Self,
                     .Element = Type->getPointeeType(),
                     .Borrowed = &Loan->second,
                     .Origin = Step.Self};
    [[fallthrough]];
  case PointerStep::Stepping:
    return variable(Step.Variable, Step.Self);
  case PointerStep::Opaque:
    break;
  }
  return std::nullopt;
}

std::optional<Address> Resolver::variable(const VarDecl *Alias,
                                          const Expr *Value) {
  if (!Code.isPlain(Alias) || !Code.declaration(Alias) ||
      !Code.uncompiledMentionsOf(Alias).empty())
    return std::nullopt;
  Expressions Sources;
  if (Alias->getInit())
    Sources.push_back(Alias->getInit());
  for (const Stmt *Change : Code.changesOf(Alias).Writes) {
    const auto *Store = dyn_cast<BinaryOperator>(Change);
    if (advanceOf(Change))
      continue;
    if (!Store || Store->getOpcode() != BO_Assign)
      return std::nullopt;
    Sources.push_back(Store->getRHS());
  }
  if (llvm::any_of(
          Sources,
          [&](const Expr *Each) { return !Code.uncompiledIn(Each).empty(); }) ||
      !Open.insert(Alias))
    return std::nullopt;

  std::optional<Address> Place;
  bool Moves = !Code.neverChanges(Alias), Known = !Sources.empty();
  for (const Expr *Source : Sources) {
    std::optional<Address> Start = pointer(Source);
    // Its object is named again at each use, and must not have changed.
    Known &= Start && (!Place || sameElements(*Place, *Start, Code.Source)) &&
             Code.Context.hasSameUnqualifiedType(
                 Start->Element, Alias->getType()->getPointeeType()) &&
             !findFirst<CallExpr>(Start->Object) &&
             !findFirst<ArraySubscriptExpr>(Start->Object, [&](auto *Part) {
               return !constantValue(Part->getIdx(), Code.Context);
             });
    if (!Known)
      break;
    Moves |= !Start->Terms.empty();
    Place = Start;
  }
  Open.pop_back();
  if (!Known)
    return std::nullopt;
  Place->Indirect = true;
  Place->Terms.clear();
  if (Moves) {
    Place->Cursor = Alias;
    Place->Terms.push_back({Value});
  }
  return Place;
}

bool Resolver::isNeverNegative(const Expr *Value, unsigned Depth) const {
  if (Value->getType()->isUnsignedIntegerType() &&
      holdsEverywhere(certaintyOfType(Value, Code.Source), Code.InstancesKnown))
    return true;
  const VarDecl *Variable = namedVariable(Value);
  // A narrower counter wraps.
  if (Variable && sizeOf(Variable->getType(), Code.Context) >= 4)
    for (const Stmt *Outer = Value; Outer; Outer = Code.parent(Outer))
      if (std::optional<Induction> Steps =
              Code.encloses(loopBody(Outer), Value)
                  ? inductionOf(Variable, Outer, Code)
                  : std::nullopt)
        return !Steps->Down && Steps->Start &&
               Code.fixedConstant(Steps->Start) >= 0 &&
               (!Steps->Amount || Code.fixedConstant(Steps->Amount) > 0);
  return largest(Value, Depth + 1).has_value();
}

/// Only of a value that is never negative.
std::optional<int64_t> Resolver::largest(const Expr *Value,
                                         unsigned Depth) const {
  if (std::optional<int64_t> Constant = Code.fixedConstant(Value))
    return *Constant >= 0 ? Constant : std::nullopt;
  if (const auto *Binary =
          dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts())) {
    std::optional<int64_t> Right = Code.fixedConstant(Binary->getRHS());
    if (Right > 0 && Binary->getOpcode() == BO_And)
      return Right;
    if (Right > 0 && Binary->getOpcode() == BO_Rem &&
        isNeverNegative(Binary->getLHS(), Depth))
      return *Right - 1;
  }
  const Expr *Fixed = Code.fixedValue(namedVariable(Value));
  return Fixed && Depth <= 4 ? largest(Fixed, Depth + 1) : std::nullopt;
}

/// `(&v.x)[j]` and `m[0][j]` run past the part that they name. This widens the
/// object until the index cannot.
std::optional<Address> Resolver::confine(std::optional<Address> Place) const {
  while (Place && sizeOf(Place->Element, Code.Context)) {
    const Expr *Part = Place->Object, *Whole = enclosingObject(Part);
    const VarDecl *Named = Whole ? nullptr : namedVariable(Part);
    std::optional<int64_t> Last;
    if (Place->Terms.size() == 1 && !Place->Terms[0].Subtracted)
      Last = largest(Place->Terms[0].Value);
    auto Loan = Own.Borrowed.find(Named);
    bool IsAll = Named && Named == Place->Root &&
                 (Loan == Own.Borrowed.end() || Loan->second.Whole ||
                  (Place->isArray() && !Place->Cast));
    if (IsAll || Place->Wrapper || (Last && *Last < Place->count()))
      return Place;
    if (Named && Named == Place->Root)
      break;

    const FieldDecl *Field = selectedField(Part);
    bool IsFirstRow = subscriptedArray(Part) &&
                      constantValue(cast<ArraySubscriptExpr>(Part)->getIdx(),
                                    Code.Context) == 0;
    if (IsFirstRow &&
        !Code.fixedConstant(cast<ArraySubscriptExpr>(Part)->getIdx()))
      break;
    // A pointer into a later row may walk on into the next.
    if (Place->Indirect && subscriptedArray(Part) && !IsFirstRow)
      break;
    // Under a cast, the first member stands for its whole struct.
    if (Place->isArray() && !Place->Cast && !IsFirstRow)
      return Place;
    if (Field && Whole->getType()->getAsRecordDecl() == Field->getParent() &&
        hasFixedLayout(Whole, Code)) {
      uint64_t Offset = Code.Context.getFieldOffset(Field);
      uint64_t Lane = Code.Context.getTypeSize(Place->Element);
      if (Offset && (Place->Cursor || Offset % Lane || !isPlainVector(Whole)))
        break;
      Place->First += Offset / Lane;
    } else if (!IsFirstRow) {
      break;
    }
    Place->Object = Whole;
  }
  return std::nullopt;
}

} // namespace

const Expr *subscriptedArray(const Expr *Node) {
  return isa<ArraySubscriptExpr>(Node) ? enclosingObject(Node) : nullptr;
}

const FieldDecl *selectedField(const Expr *Node) {
  return isa<MemberExpr>(Node) && enclosingObject(Node)
             ? cast<FieldDecl>(cast<MemberExpr>(Node)->getMemberDecl())
             : nullptr;
}

bool isPlainVector(const Expr *Object) {
  const VarDecl *Variable = namedVariable(Object);
  const RecordDecl *Record = Object->getType()->getAsRecordDecl();
  if (!Variable || !Record || !Record->getIdentifier())
    return false;
  const SourceManager &Sources = Record->getASTContext().getSourceManager();
  SourceLocation Written = Variable->getTypeSpecStartLoc();
  return Sources.isInSystemHeader(Record->getLocation()) &&
         !isa<ClassTemplateSpecializationDecl>(Record) && Written.isFileID() &&
         StringRef(Sources.getCharacterData(Written))
             .starts_with(Record->getName());
}

QualType Address::type() const {
  if (Wrapper && Wrapper->Member)
    return Wrapper->Member->getType();
  return Borrowed ? Borrowed->Array : Object->getType();
}

bool Address::isArray() const {
  const ArrayType *Array = Context->getAsConstantArrayType(type());
  return Array &&
         Context->hasSameUnqualifiedType(Array->getElementType(), Element);
}

int64_t Address::count() const {
  int64_t Lane = sizeOf(Element, *Context);
  return Lane ? sizeOf(type(), *Context) / Lane : 0;
}

bool hasFixedLayout(const Expr *Object, const Body &Code) {
  auto IsFixed = [&](QualType Type) {
    const RecordDecl *Record =
        Type.isNull() ? nullptr : Type->getAsRecordDecl();
    return !Record ||
           (!hasOtherMembers(*Record, Code.Source) &&
            !isChosenByBuild(Type, Code.Source) &&
            (Code.InstancesKnown || !Type->getAs<SubstTemplateTypeParmType>()));
  };
  for (; Object; Object = enclosingObject(Object))
    if (const Expr *Pointer = accessedPointer(Object);
        !IsFixed(Object->getType()) ||
        (Pointer && !IsFixed(Pointer->getType()->getPointeeType())))
      return false;
  return true;
}

std::optional<Address> addressIn(const OwnMemory &Own, const Expr *Pointer) {
  return Resolver(Own).pointer(Pointer);
}

std::optional<Address> addressOfAccess(const OwnMemory &Own,
                                       const Expr *Access) {
  Resolver Reader(Own);
  return Reader.confine(Reader.access(Access));
}

bool sameElements(const Address &First, const Address &Second,
                  const SourceText &Source) {
  return First.Context->hasSameUnqualifiedType(First.Element, Second.Element) &&
         areSame(First.Origin, Second.Origin, Source);
}

} // namespace cuahead::local
