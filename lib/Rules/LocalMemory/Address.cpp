#include "Rules/LocalMemory/Address.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// The array that `Node` subscripts, if it subscripts one by name.
const Expr *subscriptedArray(const Expr *Node) {
  const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Node);
  const Expr *Array =
      Subscript ? Subscript->getBase()->IgnoreParenImpCasts() : nullptr;
  return Array && Array->getType()->isArrayType() ? Array : nullptr;
}

const FieldDecl *selectedField(const Expr *Node) {
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const auto *Field = Member && !Member->isArrow()
                          ? dyn_cast<FieldDecl>(Member->getMemberDecl())
                          : nullptr;
  return Field && !Field->getType()->isReferenceType() ? Field : nullptr;
}

/// What `Part` is a member or an element of.
const Expr *wholeOf(const Expr *Part) {
  return selectedField(Part)
             ? cast<MemberExpr>(Part)->getBase()->IgnoreParenImpCasts()
             : subscriptedArray(Part);
}

const VarDecl *rootOf(const Expr *Object) {
  while (const Expr *Whole = wholeOf(Object))
    Object = Whole;
  const VarDecl *Root = namedVariable(Object);
  if (!Root || !Root->hasLocalStorage())
    return nullptr;
  if (!Root->getType()->isReferenceType())
    return Root;
  const Expr *Bound = isa<ParmVarDecl>(Root) ? nullptr : Root->getInit();
  return Bound && !namedVariables(Bound).contains(Root)
             ? rootOf(Bound->IgnoreParenImpCasts())
             : nullptr;
}

/// Whether `Object` is a variable declared as `float4` or the like, in those
/// words, so that no configuration changes its lanes.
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

class Resolver {
public:
  explicit Resolver(const Body &Code) : Code(Code) {}
  std::optional<Address> pointer(const Expr *Pointer);
  std::optional<Address> access(const Expr *Access);
  std::optional<Address> confine(std::optional<Address> Place) const;

private:
  std::optional<Address> object(const Expr *Object, QualType Element) const;
  std::optional<Address> variable(const VarDecl *Alias, const Expr *Value);
  std::optional<int64_t> largest(const Expr *Value, unsigned Depth = 0) const;

  const Body &Code;
  Variables Open;
};

std::optional<Address> Resolver::object(const Expr *Object,
                                        QualType Element) const {
  const VarDecl *Root = rootOf(Object);
  if (!Root)
    return std::nullopt;
  return Address{
      .Root = Root, .Object = Object, .Element = Element, .Origin = Object};
}

std::optional<Address> Resolver::access(const Expr *Access) {
  const Expr *Pointer = accessedPointer(Access);
  std::optional<Address> Place = Pointer ? pointer(Pointer) : std::nullopt;
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Access);
      Place && Subscript)
    Place->Terms.push_back({Subscript->getIdx()});
  return Place;
}

std::optional<Address> Resolver::pointer(const Expr *Pointer) {
  Pointer = Pointer->IgnoreParenImpCasts();
  if (const ArrayType *Array = Code.Context.getAsArrayType(Pointer->getType()))
    return object(Pointer, Array->getElementType());
  if (!Pointer->getType()->isPointerType())
    return std::nullopt;
  QualType Element = Pointer->getType()->getPointeeType();

  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Pointer)) {
    std::optional<Address> Place = pointer(Cast->getSubExpr());
    if (!Place || !Place->Terms.empty() ||
        (Cast->getCastKind() != CK_BitCast && Cast->getCastKind() != CK_NoOp))
      return std::nullopt;
    Place->Element = Element;
    Place->Cast = Cast;
    return Place;
  }
  if (const auto *Sum = dyn_cast<BinaryOperator>(Pointer)) {
    bool OnLeft = Sum->getLHS()->getType()->isPointerType();
    std::optional<Address> Place =
        Sum->isAdditiveOp() ? pointer(OnLeft ? Sum->getLHS() : Sum->getRHS())
                            : std::nullopt;
    if (Place)
      Place->Terms.push_back(
          {OnLeft ? Sum->getRHS() : Sum->getLHS(), Sum->getOpcode() == BO_Sub});
    return Place;
  }
  const auto *Unary = dyn_cast<UnaryOperator>(Pointer);
  if (Unary && Unary->getOpcode() == UO_AddrOf) {
    const Expr *Operand = Unary->getSubExpr()->IgnoreParens();
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Operand);
    // Under a cast, `&a[i]` starts a view of that element.
    if (!Subscript || isa_and_nonnull<ExplicitCastExpr>(Code.parent(Unary)))
      return object(Operand, Element);
    return constantValue(Subscript->getIdx(), Code.Context) == 0
               ? pointer(Subscript->getBase())
               : access(Subscript);
  }
  bool Steps = Unary && Unary->isIncrementDecrementOp();
  const VarDecl *Alias = namedVariable(Steps ? Unary->getSubExpr() : Pointer);
  return Alias ? variable(Alias, Pointer) : std::nullopt;
}

std::optional<Address> Resolver::variable(const VarDecl *Alias,
                                          const Expr *Value) {
  std::optional<Expressions> Changes = Code.changes(Alias);
  if (!Changes || !Code.declaration(Alias) || !Open.insert(Alias))
    return std::nullopt;
  Expressions Sources;
  if (Alias->getInit())
    Sources.push_back(Alias->getInit());
  for (const Expr *Change : *Changes)
    if (const auto *Store = dyn_cast<BinaryOperator>(Change);
        Store && Store->getOpcode() == BO_Assign) {
      // `p = p + k` only moves it.
      const auto *Sum = dyn_cast<BinaryOperator>(Store->getRHS());
      if (!Sum || !Sum->isAdditiveOp() || namedVariable(Sum->getLHS()) != Alias)
        Sources.push_back(Store->getRHS());
    }

  std::optional<Address> Place;
  bool Moves = !Changes->empty(), Known = !Sources.empty();
  for (const Expr *Source : Sources) {
    std::optional<Address> Start = pointer(Source);
    // Its object is named again at each use, and must not have changed.
    Known &= Start && (!Place || sameElements(*Place, *Start)) &&
             Code.Context.hasSameUnqualifiedType(
                 Start->Element, Alias->getType()->getPointeeType()) &&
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

std::optional<int64_t> Resolver::largest(const Expr *Value,
                                         unsigned Depth) const {
  if (std::optional<int64_t> Constant = constantValue(Value, Code.Context))
    return Constant;
  if (const auto *Binary =
          dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts())) {
    std::optional<int64_t> Right =
        constantValue(Binary->getRHS(), Code.Context);
    if (Right > 0 && Binary->getOpcode() == BO_And)
      return Right;
    if (Right > 0 && Binary->getOpcode() == BO_Rem)
      return *Right - 1;
  }
  const VarDecl *Variable = namedVariable(Value);
  if (!Variable || !Code.declaration(Variable) || !Variable->getInit() ||
      Depth > 4)
    return std::nullopt;
  std::optional<Expressions> Changes = Code.changes(Variable);
  return Changes && Changes->empty() ? largest(Variable->getInit(), Depth + 1)
                                     : std::nullopt;
}

/// `(&v.x)[j]` and `m[0][j]` run past the part that they name. This widens the
/// object until the index cannot.
std::optional<Address> Resolver::confine(std::optional<Address> Place) const {
  while (Place && sizeOf(Place->Element, Code.Context)) {
    const Expr *Part = Place->Object, *Whole = wholeOf(Part);
    const VarDecl *Named = Whole ? nullptr : namedVariable(Part);
    std::optional<int64_t> Last;
    if (Place->Terms.size() == 1 && !Place->Terms[0].Subtracted)
      Last = largest(Place->Terms[0].Value);
    if (Named == Place->Root || (Last && *Last < Place->count()))
      return Place;

    const FieldDecl *Field = selectedField(Part);
    bool IsFirstRow = subscriptedArray(Part) &&
                      constantValue(cast<ArraySubscriptExpr>(Part)->getIdx(),
                                    Code.Context) == 0;
    if (Place->isArray() && !IsFirstRow)
      return Place;
    if (Field && Whole->getType()->getAsRecordDecl() == Field->getParent()) {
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

bool Address::isArray() const {
  const ASTContext &Context = Root->getASTContext();
  const ArrayType *Array = Context.getAsConstantArrayType(Object->getType());
  return Array &&
         Context.hasSameUnqualifiedType(Array->getElementType(), Element);
}

int64_t Address::count() const {
  int64_t Lane = sizeOf(Element, Root->getASTContext());
  return Lane ? sizeOf(Object->getType(), Root->getASTContext()) / Lane : 0;
}

std::optional<Address> addressIn(const Body &Code, const Expr *Pointer) {
  return Resolver(Code).pointer(Pointer);
}

std::optional<Address> addressOfAccess(const Body &Code, const Expr *Access) {
  Resolver Reader(Code);
  return Reader.confine(Reader.access(Access));
}

bool sameElements(const Address &First, const Address &Second) {
  return First.Root->getASTContext().hasSameUnqualifiedType(First.Element,
                                                            Second.Element) &&
         Expr::isSameComparisonOperand(First.Origin, Second.Origin);
}

std::optional<Text> spellIndex(const SourceText &Source, const Address &Place) {
  Text Sum;
  if (Place.First || Place.Terms.empty())
    Sum = std::to_string(Place.First);
  bool Alone = Sum.empty() && Place.Terms.size() == 1;
  for (const auto &[Value, Subtracted] : Place.Terms) {
    std::optional<Span> Written = Source.span(Value);
    if (!Written)
      return std::nullopt;
    const Expr *Top = Value->IgnoreImplicit();
    const auto *Binary = dyn_cast<BinaryOperator>(Top);
    bool Loose = Alone && !Subtracted
                     ? Binary && Binary->isCommaOp()
                     : isa<AbstractConditionalOperator>(Top) ||
                           (Binary && !Binary->isMultiplicativeOp());
    if (Subtracted || !Sum.empty())
      Sum += Sum.empty() ? "0 - " : Subtracted ? " - " : " + ";
    Sum += Loose ? "(" + Text(*Written) + ")" : Text(*Written);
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
      isPlainVector(wholeOf(Place.Origin)))
    return Text(
        Place.Element.getCanonicalType().getUnqualifiedType().getAsString());
  std::optional<Span> Written = Source.span(Place.Origin);
  if (!Written)
    return std::nullopt;
  bool Decayed = Place.Origin->getType()->isArrayType();
  return "decltype(" + Source.text(*Written).str() + (Decayed ? "[0])" : ")");
}

/// The bound in the declaration of `Array`, a variable or a row of one.
static const Expr *declaredBound(const Expr *Array) {
  unsigned Depth = 0;
  for (; subscriptedArray(Array); ++Depth)
    Array = subscriptedArray(Array);
  const VarDecl *Variable = namedVariable(Array);
  if (!Variable || !Variable->getTypeSourceInfo())
    return nullptr;
  TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
  auto Level = Written.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
  for (; Level && Depth; --Depth)
    Level = Level.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>();
  return Level ? Level.getSizeExpr() : nullptr;
}

std::optional<Text> spellCount(const SourceText &Source, const Body &Code,
                               const Address &Place) {
  const Expr *Bound = Place.isArray() ? declaredBound(Place.Object) : nullptr;
  if (Bound && llvm::none_of(namedVariables(Bound), [&](auto *Named) {
        return Code.mayBeHidden(Named);
      })) {
    const Expr *Top = Bound->IgnoreImplicit();
    const auto *Binary = dyn_cast<BinaryOperator>(Top);
    bool Loose = isa<AbstractConditionalOperator>(Top) ||
                 (Binary && Binary->getOpcode() > BO_Shr);
    if (std::optional<Span> Written = Source.span(Bound))
      return Loose ? "(" + Text(*Written) + ")" : Text(*Written);
  }
  if (isPlainVector(Place.Object) && !Place.Cast)
    return Text(std::to_string(Place.count()));
  std::optional<Span> Object = Source.span(Place.Object);
  if (!Object)
    return std::nullopt;
  Text Named = Source.text(*Object).str();
  std::optional<Text> Element =
      Place.isArray() ? Named + "[0]" : spellElement(Source, Place);
  if (!Element)
    return std::nullopt;
  return "int(sizeof(" + Named + ") / sizeof(" + *Element + "))";
}

} // namespace cuahead::local
