//   y[i] = x[2 * i] + x[2 * i + 1];
// becomes
//   auto x_pack = cuahead::load_neighbours<2>(x, 2 * i);
//   y[i] = x_pack[0] + x_pack[1];
// This describes the groups. DecideJoin.cpp writes them.
#include "Analysis/Constants.h"
#include "Analysis/Cost.h"
#include "Analysis/Motion.h"
#include "Analysis/Precedence.h"
#include "Rules/Loops/Names.h"
#include "Rules/Vectorize/Groups.h"
#include "Rules/Vectorize/Vectorize.h"

using namespace clang;

namespace cuahead {
namespace {

class GroupDescriber {
public:
  GroupDescriber(const Neighbourhood &Found, const Body &Code)
      : Found(Found), Lead(Found.Members.front()), Code(Code),
        Source(Code.Source), Statements(statementsOf(Found.Block)) {
    Statements.erase(llvm::find(Statements, Found.Members.back().Statement) + 1,
                     Statements.end());
    Statements.erase(Statements.begin(),
                     llvm::find(Statements, Lead.Statement));
  }

  NeighbourGroup run() && {
    Group.Spelling = Source.quote(Lead.Made.Part);
    Group.Elements = Found.Elements;
    Group.Size = sizeOf(Lead.Made.Part->getType(), Code.Context);
    for (auto Step :
         {&GroupDescriber::describeUses, &GroupDescriber::describeStretch,
          &GroupDescriber::checkStatements, &GroupDescriber::checkAddress})
      if ((Group.Unjoinable = (this->*Step)()))
        return std::move(Group);
    addClaims();
    return std::move(Group);
  }

private:
  Reason because(const Twine &Text) const {
    return Source.reason(Lead.Made.Part->getBeginLoc(), Text);
  }

  std::optional<Reason> describeUses() {
    bool Spelled = true;
    auto Copy = [&](const Expr *Part) {
      std::optional<Text> Written =
          Part ? spellOperand(Part, prec::Assignment, Source) : "0";
      Spelled &= Written.has_value();
      return Written.value_or("");
    };
    Group.Array = Copy(Lead.Array);
    Group.First = Copy(Lead.First);
    std::optional<Text> Count =
        Found.Bound ? spellOperand(Found.Bound, prec::Additive, Source)
                    : std::to_string(Found.Elements);
    Group.Count = Count.value_or("");
    for (const Neighbour &Each : Found.Members) {
      const Touch &Made = Each.Made;
      std::optional<Span> Whole = spanOf(Made.Part, Code);
      Spelled &= Whole && Count && Made.Part->getEndLoc().isFileID();
      Group.Uses[Whole.value_or(Span())] = Copy(Each.Offset);
      Group.Reads |= Made.Loads;
      Group.Writes |= Made.Assignment != nullptr;
      if (Code.mayBeIterator(Made.Part))
        return because("it may be no pointer's element in another instance of "
                       "the template");
    }
    if (!Spelled)
      return because("it is written inside a macro");
    if (Code.mayRunAtCompileTime())
      return because("its function is constexpr");
    return checkType(Lead.Made.Part, Code);
  }

  /// With the line of its `#pragma unroll`.
  std::optional<Span> spanOfStatement(const Stmt *Node) const {
    const auto *Marked = dyn_cast<AttributedStmt>(Node);
    std::optional<Span> Own =
        Source.statement(Marked ? Marked->getSubStmt() : Node);
    if (!Marked || !Own)
      return Own;
    StringRef Before =
        Source.contents(Own->File).take_front(Own->Begin).rtrim();
    Own->Begin = Before.rfind('\n') + 1;
    return Marked->getAttrs().size() == 1 && Before.substr(Own->Begin)
                                                 .ltrim()
                                                 .starts_with("#pragma unroll")
               ? Own
               : std::nullopt;
  }

  std::optional<Reason> describeStretch() {
    std::optional<Span> First = spanOfStatement(Statements.front()),
                        Last = spanOfStatement(Statements.back());
    if (!First || !Last)
      return because("a macro or an attribute is in the way");
    Stretch &Within = Group.Within;
    Name File = First->File;
    Within.Statements = {File, First->Begin, Last->End};
    if (StringRef Rest =
            Source.contents(File).substr(Last->End).split('\n').first.rtrim();
        Rest.ltrim().starts_with("//") && !Rest.ends_with("\\"))
      Within.Statements.End += Rest.size();
    const auto *Marked = dyn_cast<AttributedStmt>(Statements.front());
    unsigned Begin =
        Marked ? Source.locate(Marked->getSubStmt()->getBeginLoc()).Offset
               : First->Begin;
    Within.AtPragma = Marked;
    Within.Line = "\n" + Source.indentation(File, Begin).str();
    if (!Source.startsLine({File, Begin, Begin}))
      Within.Line += Within.Line.find('\t') == std::string::npos ? "  " : "\t";
    if (isa<CompoundStmt>(Found.Block))
      return takesDeclarations(Found.Block, Code)
                 ? std::nullopt
                 : std::optional(
                       because("its block has a label, or a statement that "
                               "another build may put together otherwise"));

    const Stmt *Owner = Code.parent(Found.Block);
    unsigned Start = Source.locate(Owner->getBeginLoc()).Offset;
    std::string Outer = "\n" + Source.indentation(File, Start).str();
    auto Tokens = Source.tokens({File, Start, First->Begin});
    if (Owner->getBeginLoc().isMacroID() || Tokens.empty() ||
        !(Tokens.back().first == tok::r_paren ||
          Source.text(Tokens.back().second) == "else") ||
        Source.holdsDirective({File, Start, First->Begin}) ||
        Code.findFragment(Owner))
      return because(
          "a comment or a macro stands where its statement would need a brace");
    Within.Gap = {File, Tokens.back().second.End, First->Begin};
    Within.Opening = " {" + (Marked ? "\n" : Within.Line);
    Within.Closing = Outer + "}";
    return std::nullopt;
  }

  /// Once the first has begun, all of them run, and touch only what is in
  /// sight.
  std::optional<Reason> checkStatements() {
    for (StringRef Line :
         llvm::split(Source.text(Group.Within.Statements), '\n'))
      if (Line.ltrim().starts_with("#") &&
          !Line.ltrim().starts_with("#pragma unroll"))
        return because("a preprocessor directive lies between them");
    // A macro that is empty here lies in none of the statements.
    const Span &Whole = Group.Within.Statements;
    for (const Mention &Named : Code.uncompiledIn(Found.Block))
      if (Whole.Begin <= Named.ActsAt && Named.ActsAt <= Whole.End)
        return Reason{Named.Where, "another build has other code between them"};
    for (const Stmt *Each : Statements) {
      if (const Stmt *Jump = findFirst(
              Each, llvm::IsaPred<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt,
                                  IndirectGotoStmt, CXXThrowExpr>))
        return Source.reason(Jump->getBeginLoc(), "a jump lies between them");
      if (declaresNonVariable(Each))
        return because(
            "a declaration between them may hide a name that they use");
      if (std::optional<Reason> Why = findHiddenWork(Each, Code))
        return Why;
      if (findFirst(Each, [&](const Stmt *Node) {
            const auto *Value = dyn_cast<Expr>(Node);
            return Value && (Value->getType().isVolatileQualified() ||
                             (Group.Writes && asAccessor(Value, Code)));
          }))
        return because("a volatile access or an accessor lies between them");
    }
    return std::nullopt;
  }

  bool isAmongStatements(const Stmt *Node) const {
    return llvm::any_of(Statements, [&](const Stmt *Each) {
      return Code.encloses(Each, Node);
    });
  }

  bool isSteady(const VarDecl *Variable) const {
    if (!Variable->hasLocalStorage())
      return Source.isPlatform(*Variable) ||
             Variable->getType()->isArrayType() ||
             isImmutable(Variable->getType(), Code.Context);
    const DeclStmt *Declared = Code.declaration(Variable);
    return Code.isPlain(Variable) &&
           !(Declared && isAmongStatements(Declared)) &&
           llvm::none_of(
               Code.changesOf(Variable).Writes,
               [&](const Stmt *Each) { return isAmongStatements(Each); });
  }

  /// It is worked out once, before the first statement.
  std::optional<Reason> checkAddress() {
    for (const Expr *Part : {Lead.Array, Lead.First, Found.Bound})
      if (Part &&
          (Part->HasSideEffects(Code.Context) ||
           findFirst(Part,
                     [](const Stmt *Node) {
                       return isa<CallExpr>(Node) || accessedPointer(Node);
                     }) ||
           !llvm::all_of(namedVariables(Part),
                         [&](const VarDecl *Each) { return isSteady(Each); })))
        return because("'" + Source.quote(Part) + "' may change between them");
    if (Lead.First && (mayPromoteAsBitField(Lead.First) ||
                       !Lead.First->getType()->isIntegerType()))
      return because("its index is no plain integer");
    return std::nullopt;
  }

  /// An assignment's own loads come before its store.
  bool needsNoClaim(const Touch &Other, const Stmt *Statement) const {
    auto Ends = [&](const Touch &Each) {
      return Each.Assignment == bare(Statement);
    };
    if (Other.Assignment)
      return !Group.Writes && Statement == Statements.back() && Ends(Other);
    if (!Group.Writes)
      return true;
    const Neighbour &Stored =
        *llvm::find_if(Found.Members, [](const Neighbour &Each) {
          return Each.Made.Assignment;
        });
    return Statement == Stored.Statement
               ? Ends(Stored.Made)
               : llvm::find(Statements, Statement) <
                     llvm::find(Statements, Stored.Statement);
  }

  void addClaims() {
    Location Site = siteOf(Lead.Made.Element, Code);
    Group.Claims.push_back({ClaimKind::Global, Site, Site});
    for (const Stmt *Statement : Statements)
      for (const Touch &Other : touchesIn(Statement, Code)) {
        if (needsNoClaim(Other, Statement) ||
            llvm::any_of(Found.Members, [&](const Neighbour &Each) {
              return Each.Made.Part == Other.Part;
            }))
          continue;
        Location Theirs = siteOf(Other.Element, Code);
        Group.Claims.push_back(Other.Assignment
                                   ? Claim{ClaimKind::Apart, Theirs, Site}
                                   : Claim{ClaimKind::Apart, Site, Theirs});
      }
  }

  const Neighbourhood &Found;
  const Neighbour &Lead;
  const Body &Code;
  const SourceText &Source;
  /// From the first member's to the last one's.
  std::vector<const Stmt *> Statements;
  NeighbourGroup Group;
};

std::vector<Text> spellAlignment(const LoopContext &Context,
                                 const Neighbour &Lead, const Text &Count) {
  Expressions Starts = {Lead.First};
  // An unsigned index may wrap within a group, unless the array is aligned too.
  const Body &Code = Context.Code;
  if (Lead.First && ((Lead.First->getType()->isUnsignedIntegerType() &&
                      sizeOf(Lead.First->getType(), Code.Context) < 8) ||
                     !holdsEverywhere(certaintyOfType(Lead.First, Code.Source),
                                      Code.InstancesKnown)))
    Starts.push_back(nullptr);
  std::vector<Text> Tests;
  for (const Expr *Index : Starts) {
    std::optional<Motion> Moves =
        motionOf(Lead.Array, Index, Context.Counted, Context.Values);
    if (!Moves)
      return {};
    Tests.push_back("cuahead::aligned<" + Count + ">(" + Moves->Address + ", " +
                    Moves->Stride + ")");
  }
  return Tests;
}

std::optional<TwoPasses> asTwoPasses(const LoopContext &Context) {
  const CountedLoop &Counted = Context.Counted;
  const SourceText &Source = Context.Rule.Source;
  TwoPasses Loop;
  if (describeLoop(Context, Loop) || Loop.Unbatchable || Loop.Unrepeatable ||
      Loop.Pragma || declaresNonVariable(Counted.Body))
    return std::nullopt;
  Loop.Where = Source.locate(Counted.Node->getBeginLoc());
  Loop.StartsLine = Source.startsLine(Loop.Header);
  Loop.JoinedName = Context.Rule.unusedName("joined");
  if (!Counted.Init)
    return Loop;
  const auto *Declared = dyn_cast<DeclStmt>(Counted.Init);
  Loop.Init = Source.span(Counted.Init);
  if (!Loop.Init || (Declared && Declared->getEndLoc().isMacroID()))
    return std::nullopt;
  if (Declared) {
    --Loop.Init->End;
    const VarDecl *Counter = Counted.Counter.Variable;
    auto Words = Source.words(*Loop.Init);
    Loop.InitIsInt = Declared->isSingleDecl() &&
                     Declared->getSingleDecl() == Counter &&
                     Words.front() == "int" && Words[1] == Counter->getName();
  }
  return Loop;
}

void describePasses(const RuleContext &Rule, const Stmt *Loop,
                    ArrayRef<Neighbourhood> Found, JoinDraft &Drafted) {
  const Body &Code = Rule.Code;
  std::optional<CountedLoop> Counted = asCountedLoop(Loop, Code);
  if (!Counted)
    return;
  LoopContext Context(Rule, *Counted);
  Drafted.Loop = asTwoPasses(Context);
  if (!Drafted.Loop)
    return;
  for (auto [Each, Group] : llvm::zip(Found, Drafted.Groups))
    if (llvm::none_of(namedVariables(Each.Bound), [&](const VarDecl *Named) {
          return Context.Values.declarationOf(Named);
        }))
      Group.Alignment =
          spellAlignment(Context, Each.Members.front(), Group.Count);
    else if (Code.fixedConstant(Each.Bound))
      Group.Alignment = spellAlignment(Context, Each.Members.front(),
                                       std::to_string(Each.Elements));
}

void propose(RuleContext &Context, const Stmt *Loop, std::string Subject) {
  const Body &Code = Context.Code;
  std::vector<Neighbourhood> Found =
      findNeighbours(Loop ? loopBody(Loop) : Code.Function.getBody(), Code);
  if (Found.empty())
    return;
  auto Precedes = [&](SourceLocation First, SourceLocation Second) {
    return Code.Source.locate(First).Offset < Code.Source.locate(Second).Offset;
  };
  JoinDraft Drafted{.InLoop = Loop != nullptr,
                    .Minor =
                        isMinor(Found.front().Members.front().Statement, Code)};
  SourceRange Hull = Found.front().Members.front().Statement->getSourceRange();
  llvm::StringMap<int> Stems;
  for (const Neighbourhood &Each : Found) {
    std::string Stem = stemOf(Each.Members.front().Made.Part) + "_pack";
    int Number = ++Stems[Stem];
    Drafted.Groups.push_back(GroupDescriber(Each, Code).run());
    Drafted.Groups.back().Variable = Context.unusedName(
        Number == 1 ? Stem : Stem + "_" + std::to_string(Number));
    Hull = {std::min(Hull.getBegin(),
                     Each.Members.front().Statement->getBeginLoc(), Precedes),
            std::max(Hull.getEnd(), Each.Members.back().Statement->getEndLoc(),
                     Precedes)};
  }
  if (Loop)
    describePasses(Context, Loop, Found, Drafted);
  Proposal &Offer = Context.propose(
      Found.front().Members.front().Made.Part->getBeginLoc(),
      Loop ? Loop->getSourceRange() : Hull, std::move(Subject), Loop);
  Offer.Headline = "neighbouring accesses not joined";
  Offer.Content = Draft::of(WideDraft{std::move(Drafted)});
}

} // namespace

void proposeJoins(RuleContext &Context) {
  propose(Context, nullptr, "neighbours");
  forEachLoop(Context.Code, [&](const Stmt *Loop, const std::string &Subject) {
    propose(Context, Loop, "neighbours in " + Subject);
  });
}

} // namespace cuahead
