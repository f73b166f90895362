// Older compilers send a vector through local memory when the pointer that it
// is loaded from moves in the same expression.
//
//   f4 = *pf4++;                       f4 = *pf4;
//                                      ++pf4;

#include "Rules/PostIncrement/PostIncrement.h"
#include "Analysis/Control.h"
#include "Rules/Context.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cuahead {
namespace {

using Increments = SmallVector<const UnaryOperator *, 2>;

class Splitter {
public:
  explicit Splitter(RuleContext &Context)
      : Context(Context), Source(Context.Source), Code(Context.Code) {}
  void run();

private:
  bool isCandidate(const UnaryOperator *Step) const;
  std::optional<Reason> check(const Stmt *Statement,
                              const Increments &Steps) const;
  /// Takes the steps of one pointer out, and gives the statement that replaces
  /// them.
  std::optional<std::string> extract(const Increments &Steps,
                                     Edits &Changes) const;
  bool append(const Stmt *Statement, ArrayRef<std::string> Added,
              Edits &Changes) const;
  std::optional<Reason> split(const Stmt *Statement, const Increments &Steps,
                              Edits &Changes) const;

  RuleContext &Context;
  const SourceText &Source;
  const Body &Code;
};

bool Splitter::isCandidate(const UnaryOperator *Step) const {
  const Stmt *Access = Code.parent(Step);
  if (!Step->isPostfix() || !Step->getType()->isPointerType() || !Access ||
      bare(accessedPointer(Access)) != Step || Code.inLambda(Step))
    return false;
  QualType Element = Step->getType()->getPointeeType();
  return Element->isRecordType() || Element->isVectorType();
}

/// `Steps` are those of one pointer.
std::optional<Reason> Splitter::check(const Stmt *Statement,
                                      const Increments &Steps) const {
  auto Refuse = [&](const Stmt *Node, const Twine &Why) {
    return Source.reason(Node->getBeginLoc(), Why);
  };
  const VarDecl *Pointer = namedVariable(Steps[0]->getSubExpr());
  if (!Code.isPlain(Pointer) || Code.changesOf(Pointer).Captured)
    return Refuse(Steps[0], "other code could see the pointer before it moves");
  if (!Code.isDiscarded(Statement) || isa<ReturnStmt>(Statement))
    return Refuse(Steps[0], "no statement can follow it here");

  std::set<const Stmt *> Operands;
  for (const UnaryOperator *Step : Steps) {
    const Stmt *Operand = Step;
    for (const Stmt *Node = Step; Node != Statement; Node = Code.parent(Node)) {
      if (!runsWithParent(Node, Code) && Context.Guarded)
        return Refuse(Step, "it is evaluated only under a condition");
      Operand = Node;
    }
    // Only the declarators of one declaration run in a known order.
    if (Steps.size() > 1 &&
        (!isa<DeclStmt>(Statement) || !Operands.insert(Operand).second ||
         Step->getOpcode() != Steps[0]->getOpcode() ||
         !isa<UnaryOperator>(Code.parent(Step))))
      return Refuse(Step, "the statement moves the pointer more than once");
  }
  for (const Mention &Named : Code.uncompiledIn(Statement))
    if (Named.Acts || Named.Identifier.text() == Pointer->getName())
      return Reason{Named.Where, "another definition of a macro in the "
                                 "statement may use the pointer, or jump"};
  if (const Stmt *Block = findFirst<StmtExpr>(Statement))
    return Refuse(Block, "the statement holds statements, which may jump");
  for (const Expr *Use : Code.references(Pointer))
    if (Context.Guarded && Code.encloses(Statement, Use) &&
        !llvm::is_contained(Steps, Code.parent(Use)))
      return Refuse(Use, "the statement uses the pointer again");
  if (const auto *Group = dyn_cast<DeclStmt>(Statement))
    for (const Decl *Declared : Group->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared);
          !Variable || !Variable->hasLocalStorage() ||
          Variable->getDeclName() == Pointer->getDeclName())
        return Refuse(Steps[0], "the declaration hides the pointer or runs "
                                "only once");
  return std::nullopt;
}

std::optional<std::string> Splitter::extract(const Increments &Steps,
                                             Edits &Changes) const {
  std::string Pointer =
      namedVariable(Steps[0]->getSubExpr())->getNameAsString();
  bool Up = Steps[0]->isIncrementOp();
  for (auto [Count, Step] : llvm::enumerate(Steps)) {
    std::optional<Span> Range = Source.span(
        Count ? Code.parent(Step)->getSourceRange() : Step->getOperatorLoc());
    std::optional<Span> Named = Source.span(Step->getSubExpr());
    if (!Range || !Named || Step->getOperatorLoc().isMacroID())
      return std::nullopt;
    std::string Offset = (Up ? "[" : "[-") + std::to_string(Count) + "]";
    Changes.push_back({*Range, Count ? Text(*Named) + Offset : ""});
  }
  if (Steps.size() == 1)
    return (Up ? "++" : "--") + Pointer + ";";
  return Pointer + (Up ? " += " : " -= ") + std::to_string(Steps.size()) + ";";
}

bool Splitter::append(const Stmt *Statement, ArrayRef<std::string> Added,
                      Edits &Changes) const {
  std::optional<Span> Whole = Source.statement(Statement);
  std::optional<Span> First = Source.firstToken(Statement->getBeginLoc());
  if (!Whole || !First || !Source.text(*Whole).ends_with(";") ||
      Source.holdsDirective(*Whole))
    return false;
  const Stmt *Owner = Code.parent(Statement);
  while (isa<SwitchCase, LabelStmt>(Owner))
    Owner = Code.parent(Owner);
  bool NeedsBraces = !isa<CompoundStmt>(Owner);

  // A comment at the end of the line stays with the statement.
  StringRef File = Source.contents(Whole->File);
  StringRef Rest = File.substr(Whole->End).split('\n').first.rtrim();
  StringRef Before = File.take_front(Whole->Begin).rtrim();
  StringRef Header = Before.substr(Before.rfind('\n') + 1);
  bool OwnLines = Source.startsLine(*Whole) && !Rest.ends_with("\\") &&
                  (Rest.empty() || Rest.ltrim().starts_with("//")) &&
                  !(NeedsBraces &&
                    (Header.contains("//") || Header.ltrim().starts_with("#")));
  Span End{Whole->File, Whole->End - 1, Whole->End};
  std::string Gap = " ", Closing = " }";
  if (OwnLines) {
    End.End += Rest.size();
    Gap = "\n" + Source.indentation(Whole->File, Whole->Begin).str();
    Closing = "\n" +
              Source
                  .indentation(Whole->File,
                               Source.locate(Owner->getBeginLoc()).Offset)
                  .str() +
              "}";
  }
  Text Ending = End;
  for (const std::string &Line : Added)
    Ending += Gap + Line;
  if (NeedsBraces) {
    Ending += Closing;
    Span Break{Whole->File, static_cast<unsigned>(Before.size()), Whole->Begin};
    Changes.push_back(OwnLines ? Edit{Break, " {" + Text(Break)}
                               : Edit{*First, "{ " + Text(*First)});
  }
  Changes.push_back({End, Ending});
  return true;
}

std::optional<Reason> Splitter::split(const Stmt *Statement,
                                      const Increments &Steps,
                                      Edits &Changes) const {
  Reason Macro = Source.reason(Steps[0]->getBeginLoc(),
                               "the statement is shaped by the preprocessor");
  if (std::optional<Reason> Why = Code.findFragment(Statement))
    return Why;
  const Stmt *Owner = Code.parent(Statement);
  if (Owner && !isa<CompoundStmt, SwitchCase, LabelStmt>(Owner)) {
    const auto *If = dyn_cast<IfStmt>(Owner);
    if (If ? Statement != bare(If->getThen()) &&
                 Statement != bare(If->getElse())
           : Statement != bare(loopBody(Owner)))
      return Source.reason(Steps[0]->getBeginLoc(),
                           "no statement can follow it here");
  }
  llvm::MapVector<const VarDecl *, Increments> ByPointer;
  for (const UnaryOperator *Step : Steps)
    ByPointer[namedVariable(Step->getSubExpr())].push_back(Step);
  SmallVector<std::string> Added;
  for (const auto &[Pointer, Own] : ByPointer) {
    if (std::optional<Reason> Why = check(Statement, Own))
      return Why;
    std::optional<std::string> Moved = extract(Own, Changes);
    if (!Moved)
      return Macro;
    Added.push_back(*Moved);
  }
  return append(Statement, Added, Changes) ? std::nullopt
                                           : std::optional(Macro);
}

void Splitter::run() {
  llvm::MapVector<const Stmt *, Increments> ByStatement;
  forEach<UnaryOperator>(Code.Function.getBody(), [&](auto *Step) {
    if (!isCandidate(Step))
      return;
    const Stmt *Statement = Step;
    while (isa<Expr>(Statement) &&
           isa<Expr, DeclStmt, ReturnStmt>(Code.parent(Statement)))
      Statement = Code.parent(Statement);
    ByStatement[Statement].push_back(Step);
  });
  for (auto [Count, Entry] : llvm::enumerate(ByStatement)) {
    const auto &[Statement, Steps] = Entry;
    const Stmt *Access = Code.parent(Steps[0]);
    Proposal &Offer =
        Context.propose(Access->getBeginLoc(), Access->getSourceRange(),
                        "increment " + std::to_string(Count + 1), Statement);
    Rewrite Made{.Message =
                     "split '" + Source.quote(Access) + "' into two statements",
                 .MustShow = Benefit::LessLocalMemory,
                 .KeptIfNamed = true};
    if (std::optional<Reason> Why = split(Statement, Steps, Made.Changes))
      Offer.Content = Refusal{*Why};
    else
      Offer.Content = std::move(Made);
  }
}

} // namespace

void proposePostIncrement(RuleContext &Context) { Splitter(Context).run(); }

} // namespace cuahead
