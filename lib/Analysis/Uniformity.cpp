#include "Analysis/Uniformity.h"
#include "Analysis/Accessors.h"
#include "Analysis/Flow.h"
#include "Analysis/Purity.h"
#include "Analysis/Sameness.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cuahead {

std::optional<Factor> builtInFactor(const Expr *Object,
                                    const SourceText &Source) {
  const auto *Member = dyn_cast<MemberExpr>(Object);
  const VarDecl *Whole = Member ? namedVariable(Member->getBase()) : nullptr;
  if (!Whole || !Source.isPlatform(*Whole))
    return std::nullopt;
  using enum Factor::Kind;
  Factor::Kind Is = llvm::StringSwitch<Factor::Kind>(Whole->getName())
                        .Case("threadIdx", ThreadIndex)
                        .Case("blockIdx", BlockIndex)
                        .Case("blockDim", BlockSize)
                        .Case("gridDim", GridSize)
                        .Default(Opaque);
  if (Is == Opaque)
    return std::nullopt;
  const auto *Field = cast<FieldDecl>(Member->getMemberDecl());
  return Factor{.Is = Is,
                .Axis = Field->getFieldIndex(),
                .Spelling =
                    Name((Whole->getName() + "." + Field->getName()).str()),
                .AcrossWarp = Is == ThreadIndex && Field->getFieldIndex() == 0};
}

namespace {

constexpr Coordinates All = AnyThread | AnyBlock;

/// What chooses among the children of the statement, if anything does.
const Stmt *choiceOf(const Stmt *Node) {
  if (const auto *If = dyn_cast<IfStmt>(Node))
    return If->getCond();
  if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    return Switch->getCond();
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node))
    return Choice->getCond();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return Binary->isLogicalOp() ? Binary->getLHS() : nullptr;
  return loopCondition(Node);
}

/// A program has no race, so threads that read one address get one value.
class Search {
public:
  explicit Search(const Body &Code) : Code(Code) {}

  Coordinates ofVariable(const VarDecl *Variable, const Stmt *At) {
    if (--Budget < 0 || Variable->getType().isVolatileQualified() ||
        Code.contested().contains(Variable))
      return All;
    if (!Variable->hasLocalStorage())
      return Variable->getName() == "threadIdx" ? AnyThread
             : Variable->getName() == "blockIdx" ||
                     Variable->hasAttr<CUDASharedAttr>()
                 ? AnyBlock
                 : 0;
    if (Variable->getDeclContext() != &Code.Function ||
        Variable->getType()->isReferenceType() ||
        Code.Source.hasAlternative(*Variable) ||
        (isa<ParmVarDecl>(Variable) &&
         !Code.Function.hasAttr<CUDAGlobalAttr>()))
      return All;
    for (const Stmt *Outer = At; Outer; Outer = Code.parent(Outer))
      if (loopBody(Outer) && Code.encloses(loopBody(Outer), At))
        if (auto Counted = asCountedLoop(Outer, Code);
            Counted && Counted->Counter.Variable == Variable &&
            Counted->first())
          return of(Counted->first()) |
                 (Open.insert(Counted->Counter.Update).second
                      ? of(Counted->Counter.Amount)
                      : 0);
    // Each search gathers into one answer, so what was met before adds nothing.
    if (!Seen.insert(Variable).second)
      return 0;
    Coordinates Found =
        isa<ParmVarDecl>(Variable) ? 0 : of(Variable->getInit());
    if (!Code.isPlain(Variable))
      return flowOf(*Variable, Code).Write ||
                     !Code.uncompiledMentionsOf(Variable).empty()
                 ? All
                 : Found;
    for (const Stmt *Change : Code.changesOf(Variable).Writes)
      Found |= isa<Expr>(Change) ? of(Change) | toReach(Change, false) : All;
    return Found;
  }

  Coordinates of(const Stmt *Value) {
    Coordinates Found = 0;
    for (const Mention &Named : Code.uncompiledIn(Value)) {
      Found |= Named.Acts ? All : 0;
      for (const VarDecl *Variable : Code.variablesMeantBy(Named))
        Found |= ofVariable(Variable, Value);
    }
    return Found | ofCompiled(Value);
  }

  /// `Returns`: a thread that has left the function counts too.
  Coordinates toReach(const Stmt *Node, bool Returns) {
    if (!Reached.insert(Node).second)
      return 0;
    Coordinates Found = 0;
    const Stmt *Outermost = nullptr;
    for (const Stmt *Inner = Node, *Outer; (Outer = Code.parent(Inner));
         Inner = Outer) {
      if (isa<LambdaExpr, StmtExpr>(Outer))
        return All;
      if (const Stmt *Choice = choiceOf(Outer);
          Choice && Reached.insert(Choice).second)
        Found |= of(Choice);
      if (loopBody(Outer) || isa<SwitchStmt>(Outer))
        Outermost = Outer;
    }
    auto Precedes = [&](const Stmt *Jump) {
      return Code.Source.Sources.isBeforeInTranslationUnit(Jump->getBeginLoc(),
                                                           Node->getEndLoc());
    };
    forEachOutsideLambdas(Code.Function.getBody(), [&](const Stmt *Jump) {
      bool Around = Outermost && Code.encloses(Outermost, Jump) &&
                    !Code.encloses(Node, Jump);
      if (isa<LabelStmt>(Jump))
        Found = All;
      else if (isa<BreakStmt, ContinueStmt>(Jump)
                   ? Around
                   : isa<ReturnStmt>(Jump) && Returns &&
                         (Around || Precedes(Jump)))
        Found |= toReach(Jump, Returns);
    });
    const Stmt *Whole = Code.Function.getBody();
    for (const Mention &Named : Code.uncompiledIn(Whole)) {
      StringRef Word = Named.Identifier.text();
      // One with a statement of its own governs nothing that was compiled.
      if (llvm::is_contained({"if", "else", "for", "while", "switch"}, Word)
              ? Returns || !Named.Acts || Code.findFragment(Whole)
              : llvm::is_contained({"break", "continue", "goto", "asm"},
                                   Word) ||
                    (Returns && Word == "return"))
        return All;
    }
    return Found;
  }

private:
  Coordinates ofCompiled(const Stmt *Node) {
    const auto *Value = dyn_cast_or_null<Expr>(Node);
    if (!Value || isa<UnaryExprOrTypeTraitExpr>(Value))
      return Node && !Value ? All : 0;
    if (std::optional<Factor> BuiltIn = builtInFactor(Value, Code.Source))
      return (BuiltIn->Is == Factor::Kind::ThreadIndex  ? ThreadX
              : BuiltIn->Is == Factor::Kind::BlockIndex ? BlockX
                                                        : 0)
             << BuiltIn->Axis;
    if (const auto *Named = dyn_cast<DeclRefExpr>(Value))
      return namedVariable(Named) ? ofVariable(namedVariable(Named), Named)
             : isa<BindingDecl>(Named->getDecl()) ? All
                                                  : 0;
    if (isa<CXXThisExpr, CXXDefaultArgExpr, CXXDefaultInitExpr, StmtExpr,
            LambdaExpr, AtomicExpr, CXXNewExpr, OpaqueValueExpr>(Value) ||
        Value->getType().isVolatileQualified() ||
        (isa<CallExpr, CXXConstructExpr>(Value) &&
         !worksOnOperands(Value, Code) &&
         !pointerLoadedBy(Value, Code.Source) && !asAccessor(Value, Code)))
      return All;
    Coordinates Found = 0;
    if (const auto *List = dyn_cast<InitListExpr>(Value))
      Found = ofCompiled(List->getArrayFiller());
    for (const Stmt *Operand : Value->children())
      Found |= ofCompiled(Operand);
    return Found;
  }

  const Body &Code;
  llvm::DenseSet<const VarDecl *> Seen;
  llvm::DenseSet<const Stmt *> Reached, Open;
  /// Bounds the expansion of variables that are defined by each other.
  int Budget = 4096;
};

/// The terms of a signed sum that differ within a block. It cannot wrap.
bool addOwnTerms(const Expr *Sum, const Body &Code, Expressions &Terms) {
  Sum = Sum->IgnoreParens();
  if (!(coordinatesOf(Sum, Code) & AnyThread))
    return true;
  const auto *Binary = dyn_cast<BinaryOperator>(Sum);
  if (Binary && Binary->getOpcode() == BO_Add &&
      Binary->getType()->isSignedIntegerType())
    return addOwnTerms(Binary->getLHS(), Code, Terms) &&
           addOwnTerms(Binary->getRHS(), Code, Terms);
  const Expr *Fixed = Code.fixedValue(namedVariable(Sum));
  if (isa_and_nonnull<BinaryOperator>(Fixed) &&
      Fixed->getType().getUnqualifiedType() ==
          Sum->getType().getUnqualifiedType() &&
      !namedVariables(Fixed).contains(namedVariable(Sum)))
    return addOwnTerms(Fixed, Code, Terms);
  Terms.push_back(Sum);
  return Sum->getType()->isSignedIntegerType() &&
         Code.neverChanges(namedVariable(Sum)) &&
         Code.uncompiledIn(Sum).empty();
}

} // namespace

Coordinates coordinatesOf(const Stmt *Value, const Body &Code) {
  return Search(Code).of(Value);
}

Coordinates coordinatesToReachWithin(const Stmt *Node, const Body &Code) {
  return Search(Code).toReach(Node, true);
}

Coordinates coordinatesToReach(const Stmt *Node, const Body &Code) {
  return Code.Function.hasAttr<CUDAGlobalAttr>()
             ? coordinatesToReachWithin(Node, Code)
             : All;
}

bool isUniform(const VarDecl *Variable, const Stmt *At, const Body &Code) {
  return !(Search(Code).ofVariable(Variable, At) & AnyThread);
}

bool isUniform(const CountedLoop &Loop, const Body &Code) {
  if (!Loop.Counter.Start ||
      (coordinatesOf(Loop.Counter.Amount, Code) & AnyThread))
    return false;
  // The thread's own part may cancel, as from `first + tid` to `last + tid`.
  Expressions FromStart, FromBound;
  return addOwnTerms(Loop.Counter.Start, Code, FromStart) &&
         (!Loop.Bound || addOwnTerms(Loop.Bound, Code, FromBound)) &&
         FromStart.size() == FromBound.size() &&
         llvm::all_of(llvm::zip(FromStart, FromBound), [&](const auto &Pair) {
           return areSame(std::get<0>(Pair), std::get<1>(Pair), Code.Source) &&
                  Loop.Bound->getType()->isSignedIntegerType();
         });
}

} // namespace cuahead
