// Registers cannot be indexed. The helpers touch every element at a constant
// subscript, and choose.
//
//   x = a[j];                          x = cuahead::get(a, j);
//   bins[in[i] & 7] += i;              cuahead::at(bins, in[i] & 7) += i;
//   (&v.x)[j] = 0;                     cuahead::lane<float>(v, j) = 0;

#include "Analysis/Callees.h"
#include "Analysis/Use.h"
#include "Rules/LocalMemory/Rewrites.h"
#include "Rules/LocalMemory/Spelling.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// What the assignment, `++` or `--` at `Node` changes, overloaded or not.
const Expr *targetOf(const Stmt *Node) {
  auto Writes = isa<Expr>(Node) ? writesOf(Node) : decltype(writesOf(Node))();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
  return Writes.empty() || (Call && !Call->isAssignmentOp())
             ? nullptr
             : Writes.front().Target;
}

bool crossesUnion(const Expr *Object) {
  return findFirst<MemberExpr>(Object, [](const MemberExpr *Member) {
    return Member->getBase()->getType()->isUnionType();
  });
}

class Selector {
public:
  Selector(const Subscripted &Found, const Expr *Access)
      : Found(Found), Source(Found.Source), Code(Found.Code), Access(Access),
        Replaced(Access) {}

  /// Adds the edit, or says what stands in its way.
  std::optional<std::string> select(Edits &Changes);

  const Subscripted &Found;
  const SourceText &Source;
  const Body &Code;
  const Expr *const Access;
  /// The access, with the subscript or member after it that the helper takes.
  const Expr *Replaced;

private:
  /// Whether it may be reached in ways that its flow does not show.
  bool hasUnknownNames() const {
    return Found.Uses.Escape || Found.Own.Borrowed.contains(Found.Root) ||
           Code.changesOf(Found.Root).Captured;
  }
  bool copyWillDo() const;
  bool mayNoticeCopies(const Expr *Operand) const;
  std::optional<std::string> checkStore(const Expr *Store) const;
  std::optional<Text> memberPointer(const Address &Place,
                                    const MemberExpr *Member) const;
};

/// A callee that holds a reference would see the element change.
bool Selector::copyWillDo() const {
  if (Replaced->isPRValue())
    return true;
  const Expr *Part = Code.outermostPart(Replaced);
  if (!usesOnlyValue(Replaced, Code))
    return false;
  if (isRead(Part, Code))
    return true;
  const Stmt *Whole = Part;
  while (isa_and_nonnull<Expr>(Code.parent(Whole)) && !targetOf(Whole))
    Whole = Code.parent(Whole);
  // The store of a built-in assignment comes after both its operands.
  if (const auto *Assignment = dyn_cast<BinaryOperator>(Whole);
      Assignment && targetOf(Whole))
    Whole = Code.encloses(Assignment->getRHS(), Part) ? Assignment->getRHS()
                                                      : Assignment->getLHS();
  return !hasUnknownNames() &&
         !findFirst<DeclRefExpr>(Whole, [&](const DeclRefExpr *Named) {
           const VarDecl *Variable = namedVariable(Named);
           return !Code.encloses(Part, Named) &&
                  (Found.Uses.Aliases.contains(Variable) ||
                   (Variable == Found.Root && !usesOnlyValue(Named, Code)));
         });
}

/// Whether an operator could tell that it runs on copies: its operand is in the
/// array, or it looks at an element's address.
bool Selector::mayNoticeCopies(const Expr *Operand) const {
  const Flow &Uses = Found.Uses;
  return hasUnknownNames() || Uses.Reinterpreted || Uses.AddressCompared ||
         llvm::any_of(namedVariables(Operand), [&](const VarDecl *Named) {
           return Named == Found.Root || Uses.Aliases.contains(Named);
         });
}

std::optional<std::string> Selector::checkStore(const Expr *Store) const {
  bool Overloaded = isa<CXXOperatorCallExpr>(Store);
  if (!Code.isDiscarded(Store) &&
      (Overloaded || (Store->isGLValue() && !useOf(Store, Code).loadsValue())))
    return "is assigned and then used as an object";
  const Expr *Operand = nullptr;
  if (const auto *Binary = dyn_cast<BinaryOperator>(Store))
    Operand = Binary->getRHS();
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Store)) {
    Operand = Call->getArg(1);
    const FunctionDecl *Operator = Call->getDirectCallee();
    // The helper calls the operator from its own scope, on copies.
    bool Copies = Call->getOperator() == OO_Equal &&
                  Code.Context.hasSameUnqualifiedType(Operand->getType(),
                                                      Replaced->getType());
    if (!Copies && !(Operator && Source.isPlatform(*Operator)) &&
        (!Operator || Call->getOperator() == OO_Equal ||
         mayNoticeCopies(Operand) || Operator->getDeclContext()->isNamespace()))
      return "is changed by an overloaded operator";
  }
  // The helper's template would forget how a bit-field promotes.
  if (Found.Context.Guarded && isa<CompoundAssignOperator>(Store) &&
      mayPromoteAsBitField(Operand))
    return "is updated by a bit-field";
  // Compilers disagree on the order of an overloaded assignment's operands.
  if (Operand && interfere(Replaced, Operand, Code))
    return "depends on the order in which its assignment is evaluated";
  return std::nullopt;
}

std::optional<Text> Selector::memberPointer(const Address &Place,
                                            const MemberExpr *Member) const {
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Field || Field->isBitField() || !Place.isArray() || !Place.Root ||
      Field->getParent() != Place.Element->getAsRecordDecl() ||
      !Code.Context.hasSameUnqualifiedType(
          Code.Context.getBaseElementType(Place.Root->getType()),
          Place.Element))
    return std::nullopt;
  TypeLoc Type = Place.Root->getTypeSourceInfo()->getTypeLoc();
  if (!Type.getAs<ArrayTypeLoc>())
    return std::nullopt;
  while (auto Array = Type.getAs<ArrayTypeLoc>())
    Type = Array.getElementLoc();
  std::optional<Span> Written = Source.span(Type.getSourceRange());
  if (!Written)
    return std::nullopt;
  StringRef Class = Source.text(*Written);
  if (Class.contains('{') || Class.starts_with("typename"))
    return std::nullopt;
  Class.consume_front("struct ");
  return Text(("&" + Class + "::" + Field->getName()).str());
}

std::optional<std::string> Selector::select(Edits &Changes) {
  const std::string Macro = "comes from a macro";
  std::optional<Address> Place = addressOfAccess(Found.Own, Access);
  if (!Place || Place->Root != Found.Root)
    return "cannot be traced to one array or vector";
  if (Code.mayRunAtCompileTime())
    return "is in a constexpr function";
  if (!hasFixedLayout(Place->Object, Code))
    return "may be of another type in another build or instance";
  if (Place->Indirect &&
      (!Found.Root || Code.inLambda(Access) || Code.mayBeHidden(Found.Root)))
    return "is where the variable may not be visible";
  std::optional<Span> Object = Source.span(Place->Object);
  std::optional<Text> Arguments = spellIndex(Source, *Place);
  if (!Object || !Arguments)
    return Macro;

  bool IsArray = Place->isArray() && !(crossesUnion(Place->Object) &&
                                       !Place->Element->isCharType());
  if (Place->Wrapper &&
      (crossesUnion(Place->Object) || Place->Element->isArrayType()))
    return "cannot be traced to one array or vector";
  int64_t Elements = Place->count();
  if (const auto *Row = Code.Context.getAsConstantArrayType(Place->Element)) {
    const auto *Cell =
        dyn_cast_or_null<ArraySubscriptExpr>(Code.parent(Code.parent(Access)));
    std::optional<Text> Column =
        Cell ? spellIndex(Source, {.Terms = {{Cell->getIdx()}}}) : std::nullopt;
    if (!Column || !IsArray || Cell->getType()->isArrayType())
      return "is a row that is not subscripted just once more";
    if (interfere(Access, Cell->getIdx(), Code))
      return "depends on the order in which its subscripts are evaluated";
    Replaced = Cell;
    Elements *= Row->getSExtSize();
    *Arguments += ", " + *Column;
  }
  int64_t Bytes = sizeOf(Place->type(), Code.Context);
  if (Elements > MaxSelected || Bytes > MaxSelectedBytes)
    return llvm::formatv("is a run-time choice among {0} elements in {1} "
                         "bytes; selects pay up to {2} elements in {3} bytes",
                         Elements, Bytes, MaxSelected, MaxSelectedBytes);
  if (!Elements || !isPlainData(Place->Element) || !isPlainData(Place->type()))
    return "is not plain data";

  // In `p->x` the element has no expression of its own.
  const auto *Member = dyn_cast<MemberExpr>(Access);
  const auto *Outer = dyn_cast_or_null<MemberExpr>(Code.parent(Replaced));
  const Expr *Target = !Member && Outer ? Outer : Replaced;
  const Stmt *Store = Code.parent(Target);
  bool Stores = bare(targetOf(Store)) == Target;
  if (Access->isPRValue() && Access->getType()->isRecordType() &&
      isa<MaterializeTemporaryExpr>(Code.parent(Access)) &&
      !usesOnlyValue(cast<Expr>(Code.parent(Access)), Code))
    return "is not just read or assigned";
  Text Suffix;
  if (Stores && isa<MemberExpr>(Target)) {
    std::optional<Text> Pointer =
        IsArray && Replaced == Access
            ? memberPointer(*Place, cast<MemberExpr>(Target))
            : std::nullopt;
    if (!Pointer)
      return "is written in part";
    *Arguments += ", " + *Pointer;
    Replaced = Target;
  } else if (Member) {
    if (!Member->getMemberDecl()->getIdentifier())
      return "is a member of an anonymous struct or union";
    Suffix = "." + Member->getMemberDecl()->getNameAsString();
  }
  if (Stores) {
    if (auto Problem = checkStore(cast<Expr>(Store)))
      return Problem;
  } else if ((Found.Context.Guarded && !copyWillDo()) ||
             (Member && !isa<FieldDecl>(Member->getMemberDecl()))) {
    return "is not just read or assigned";
  }

  Text Callee = Stores ? "cuahead::at" : "cuahead::get";
  if (!IsArray && !Place->Wrapper) {
    std::optional<Text> Lane = spellElement(Source, *Place);
    if (!Lane)
      return Macro;
    Callee = (Stores ? "cuahead::lane<" : "cuahead::get_lane<") + *Lane + ">";
  }
  std::optional<Span> Range = Source.span(Replaced);
  if (!Range || !Code.uncompiledIn(Replaced).empty())
    return Macro;
  // Where a pointer took the object's address, that text may be edited too.
  Text Named = Place->Indirect ? Text(Source.text(*Object).str()) : *Object;
  if (Place->Wrapper && Place->Wrapper->Member && !spellWrapped(*Place, Named))
    return "reaches a member that is not public";
  Changes.push_back({*Range,
                     Callee + "(" + Named + ", " + *Arguments + ")" + Suffix,
                     /*UsesHelpers=*/true});
  return std::nullopt;
}

/// Removes `float *f = &v.x;` once no use of `f` is left.
void dropUnusedPointers(const Subscripted &Found, Edits &Changes) {
  auto IsGone = [&](const Expr *Use) {
    Span Token = Found.Source.extent(Use->getSourceRange());
    return llvm::any_of(Changes, [&](const Edit &Change) {
      return Change.Range.contains(Token) &&
             llvm::none_of(Change.Replacement.Pieces, [&](const Piece &Part) {
               return Span{Token.File, Part.Begin, Part.End}.contains(Token);
             });
    });
  };
  for (const VarDecl *Pointer : llvm::reverse(Found.Uses.Pointers)) {
    const DeclStmt *Group = Found.Code.declaration(Pointer);
    const Expressions &Uses = Found.Code.references(Pointer);
    if (!Group || !Group->isSingleDecl() || Uses.empty() ||
        !llvm::all_of(Uses, IsGone) || unseenMention(Found, *Pointer) ||
        !isa<CompoundStmt>(Found.Code.parent(Group)))
      continue;
    if (std::optional<Span> Range = Found.Source.span(Group))
      Changes.push_back({Found.Source.withLines(*Range), ""});
  }
}

} // namespace

Remedy selectElements(const Subscripted &Found, const Expressions &Accesses) {
  auto UsesCursor = [&](const Expr *Access) {
    std::optional<Address> Place = addressOfAccess(Found.Own, Access);
    return Place && Place->Cursor;
  };
  // Once the pointers are integers, every access through them must change.
  bool Indexes = llvm::any_of(Accesses, UsesCursor);
  Remedy Result = Indexes ? indexCursors(Found) : Remedy();
  if (Result.Refusal)
    return Result;
  llvm::SmallPtrSet<const Expr *, 8> Done;
  for (const Expr *Access : Found.Uses.Accesses) {
    if (Done.contains(Access) || !(llvm::is_contained(Accesses, Access) ||
                                   (Indexes && UsesCursor(Access))))
      continue;
    // `&a[k]` is no access: it starts a cursor, or is compared with one.
    const auto *Taken =
        dyn_cast_or_null<UnaryOperator>(Found.Code.parent(Access));
    if (Taken && Taken->getOpcode() == UO_AddrOf &&
        llvm::any_of(Result.Changes, [&](const Edit &Change) {
          return Change.Range == Found.Source.span(Taken);
        }))
      continue;
    Selector Choice(Found, Access);
    if (std::optional<std::string> Problem = Choice.select(Result.Changes))
      return Found.reason(Access, Found.quote(Access) + " " + *Problem);
    Done.insert(Choice.Replaced);
  }
  dropUnusedPointers(Found, Result.Changes);
  return Result;
}

} // namespace cuahead::local
