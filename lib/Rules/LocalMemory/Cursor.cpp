// A pointer that moves over a local array at run time keeps it in memory. As an
// index, it can feed selects.
//
//   float *p = a, *end = a + n;        int p = 0, end = n;
//   while (p < end)                    while (p < end)
//     sum += *p++;                       sum += cuahead::get(a, p++);

#include "Rules/LocalMemory/Rewrites.h"
#include "Rules/LocalMemory/Spelling.h"

using namespace clang;

namespace cuahead::local {
namespace {

class Indexer {
public:
  explicit Indexer(const Subscripted &Found)
      : Found(Found), Source(Found.Source), Code(Found.Code) {}
  Remedy run();

private:
  bool declare(const VarDecl *Cursor);
  bool convertUse(const Expr *Use);
  /// Replaces a pointer with its distance from the start of the object.
  bool convertValue(const Expr *Pointer, bool Compared = false);
  /// If it is `Compared`, it must be an `int`, as the cursors are.
  std::optional<Text> indexOf(const Expr *Pointer, bool Compared) const;
  bool isAlwaysInt(const Expr *Term) const;
  bool replace(SourceRange Tokens, std::optional<Text> Replacement);

  const Subscripted &Found;
  const SourceText &Source;
  const Body &Code;
  Variables Cursors;
  /// All cursors count the same elements from the same start.
  std::optional<Address> Shared;
  Remedy Result;
};

/// In every build and instance. A cursor will be.
bool Indexer::isAlwaysInt(const Expr *Term) const {
  return !Source.mayDiffer(Source.extent(Term->getSourceRange())) &&
         !findFirst<Expr>(Term, [&](const Expr *Part) {
           const VarDecl *Named =
               isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
           if (Named && !Cursors.contains(Named))
             return Named->getType().getLocalUnqualifiedType() !=
                        Code.Context.IntTy ||
                    Named->getTypeSpecStartLoc().isMacroID() ||
                    Source.hasAlternative(*Named);
           return !Part->getType()->isPointerType() &&
                  (Part->getType().getLocalUnqualifiedType() !=
                       Code.Context.IntTy ||
                   !isa<IntegerLiteral, ImplicitCastExpr, ParenExpr,
                        UnaryOperator, BinaryOperator>(Part));
         });
}

std::optional<Text> Indexer::indexOf(const Expr *Pointer, bool Compared) const {
  std::optional<Address> Place = addressIn(Found.Own, Pointer);
  if (!Place || !sameElements(*Place, *Shared, Source))
    return std::nullopt;
  if (!Compared || !Found.Context.Guarded)
    return spellIndex(Source, *Place);
  if (llvm::all_of(Place->Terms, [&](const Address::Term &Each) {
        return isAlwaysInt(Each.Value);
      }))
    return spellIndex(Source, *Place, prec::Shift);
  std::optional<Text> Index = spellIndex(Source, *Place);
  return Index ? std::optional("int(" + *Index + ")") : std::nullopt;
}

bool Indexer::replace(SourceRange Tokens, std::optional<Text> Replacement) {
  std::optional<Span> Range = Source.span(Tokens);
  if (Range && Replacement)
    Result.Changes.push_back({*Range, *Replacement});
  return Range && Replacement;
}

bool Indexer::convertValue(const Expr *Pointer, bool Compared) {
  if (Cursors.contains(namedVariable(Pointer)))
    return true;
  return replace(Pointer->getSourceRange(), indexOf(Pointer, Compared));
}

bool Indexer::declare(const VarDecl *Cursor) {
  const DeclStmt *Group = Code.declaration(Cursor);
  std::optional<Span> Whole = Source.span(Group);
  std::optional<Span> Named = Source.span(Cursor->getLocation());
  if (!Whole || !Named || Cursor->getInitStyle() == VarDecl::ListInit ||
      Cursor->getType()->getPointeeType()->isArrayType())
    return false;
  Edit Type{{Whole->File, Whole->Begin, Named->End}, "int " + Text(*Named)};
  bool Passed = false;
  for (const Decl *Sibling : Group->decls()) {
    if (!Cursors.contains(dyn_cast<VarDecl>(Sibling)))
      return false;
    Passed |= Sibling == Cursor;
    if (!Passed) {
      Type.Range.Begin = Source.extent(Sibling->getSourceRange()).End;
      Type.Replacement = ", " + Text(*Named);
    }
  }
  Result.Changes.push_back(std::move(Type));
  return !Cursor->getInit() || convertValue(Cursor->getInit());
}

bool Indexer::convertUse(const Expr *Use) {
  for (;;) {
    const Stmt *Parent = Code.parent(Use);
    if (Code.isDiscarded(Use))
      return true;
    if (bare(accessedPointer(Parent)) == Use)
      return addressOfAccess(Found.Own, cast<Expr>(Parent)).has_value();
    if (const auto *Group = dyn_cast<DeclStmt>(Parent))
      return llvm::any_of(Cursors, [&](const VarDecl *Cursor) {
        return Code.declaration(Cursor) == Group;
      });
    const auto *Outer = dyn_cast<Expr>(Parent);
    if (!Outer)
      return false;
    const auto *Binary = dyn_cast<BinaryOperator>(Outer);
    if (Binary && Binary->getOpcode() == BO_Assign)
      return Cursors.contains(namedVariable(Binary->getLHS())) &&
             Code.isDiscarded(Binary) && convertValue(Binary->getRHS());
    if (Binary && Binary->isComparisonOp())
      return convertValue(Binary->getLHS(), /*Compared=*/true) &&
             convertValue(Binary->getRHS(), /*Compared=*/true);
    if (Binary && Binary->getOpcode() == BO_Sub &&
        Binary->getType()->isIntegerType()) {
      // Only `p - a`, whose type is kept.
      std::optional<Address> Start = addressIn(Found.Own, Binary->getRHS());
      std::optional<Text> Index = indexOf(Binary->getLHS(), /*Compared=*/true);
      return Start && Start->Terms.empty() &&
             indexOf(Binary->getRHS(), /*Compared=*/true) && Index &&
             replace(Binary->getSourceRange(), "ptrdiff_t(" + *Index + ")");
    }
    if (!Outer->getType()->isPointerType() ||
        !(isa<ImplicitCastExpr>(Outer) || assignedBy(Outer) ||
          (Binary && Binary->isAdditiveOp())))
      return false;
    Use = Outer;
  }
}

Remedy Indexer::run() {
  for (const VarDecl *Pointer : Found.Uses.Pointers)
    for (const Expr *Use : Code.references(Pointer))
      if (auto Place = addressIn(Found.Own, Use); Place && Place->Cursor) {
        if (Shared && !sameElements(*Shared, *Place, Source))
          return Found.reason(Use, "pointers walk over different parts of it");
        Shared = Place;
        Cursors.insert(Pointer);
      }
  for (const VarDecl *Cursor : Cursors) {
    std::string Problem =
        "pointer '" + Cursor->getNameAsString() + "' walks over it, and ";
    if (std::optional<Reason> Unseen = unseenMention(Found, *Cursor))
      return *Unseen;
    if (!declare(Cursor))
      return Source.reason(Cursor->getLocation(),
                           Problem + "cannot be declared as an index");
    for (const Expr *Use : Code.references(Cursor))
      if (!convertUse(Use))
        return Found.reason(Use, Problem + "is needed as a pointer here");
  }
  return std::move(Result);
}

} // namespace

Remedy indexCursors(const Subscripted &Found) { return Indexer(Found).run(); }

} // namespace cuahead::local
