//   y[i] = a[i] + b[j];
// becomes
//   auto a_i = a[i];
//   auto b_j = b[j];
//   others();
//   y[i] = a_i + b_j;
// Other threads may run at any point of this one, so the call may stand
// anywhere. Only the loads that leave their statements need an argument.
#include "Analysis/Control.h"
#include "Analysis/Flow.h"
#include "Analysis/Purity.h"
#include "Analysis/Sameness.h"
#include "Analysis/Uniformity.h"
#include "Rules/Coarsen/Read.h"
#include "Rules/Loops/Elements.h"
#include "Rules/Loops/Names.h"

using namespace clang;

namespace cuahead {
namespace {

using Statements = ArrayRef<const Stmt *>;

/// Whether the node changes nothing but plain variables of its function.
bool keepsMemory(const Stmt *Node, const Body &Code, unsigned Depth = 0) {
  constexpr unsigned MaxCallDepth = 8;
  for (const Write &Made : writesOf(Node))
    if (Made.Target)
      if (const VarDecl *Own = namedVariable(wholeObject(Made.Target));
          !Code.isPlain(Own) || Code.changesOf(Own).View)
        return false;
  if (!isa<CallExpr, CXXConstructExpr>(Node))
    return !isa<AsmStmt, StmtExpr, LambdaExpr>(Node);
  if (worksOnOperands(cast<Expr>(Node), Code) ||
      isElement(cast<Expr>(Node), Code))
    return true;
  const FunctionDecl *Callee =
      isa<CallExpr>(Node) ? cast<CallExpr>(Node)->getDirectCallee() : nullptr;
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  bool Keeps = Definition && Definition->getBody() && Depth < MaxCallDepth &&
               !Code.Source.isPlatform(*Definition);
  if (Keeps)
    forEachEvaluated(Definition->getBody(), [&](const Stmt *Part) {
      Keeps =
          Keeps && keepsMemory(Part, Code.Others.of(*Definition), Depth + 1);
    });
  return Keeps;
}

class LoadFinder {
public:
  LoadFinder(const RuleContext &Context, const KernelDraft &Drafted)
      : Context(Context), Code(Context.Code), Source(Code.Source),
        Drafted(Drafted) {}

  std::variant<Reason, LoadPlan> run() {
    search(Code.Function.getBody());
    if (Plan.empty())
      return Source.reason(Code.Function.getLocation(),
                           "it does not start with loads of the thread's own");
    llvm::sort(Plan);
    return Plan;
  }

private:
  struct Early {
    std::string Variable;
    /// A load, or a choice between one and a constant.
    const Expr *Value;
    Span Written;
  };

  bool isOwnLoad(const Touch &Made) const {
    return Made.Loads && (coordinatesOf(Made.Part, Code) & AnyThread);
  }
  std::vector<Touch> ownLoadsIn(const Stmt *Node) const {
    std::vector<Touch> Found = touchesIn(Node, Code);
    std::erase_if(Found, [&](const Touch &Each) { return !isOwnLoad(Each); });
    return Found;
  }
  bool waitsForLoad(const Stmt *Node) const {
    return findFirst<DeclRefExpr>(Node, [&](const Expr *Named) {
      return Loading.contains(namedVariable(Named));
    });
  }
  /// `Spared` may store.
  bool onlyReads(const Stmt *Root, const Stmt *Spared = nullptr) const {
    bool Keeps = true;
    forEachEvaluated(Root, [&](const Stmt *Node) {
      Keeps = Keeps && (Node == Spared || keepsMemory(Node, Code));
    });
    return Keeps;
  }

  /// The load whose value this is, with no arithmetic to wait for it.
  const Expr *bareLoad(const Expr *Value) const {
    Value = Value->IgnoreUnlessSpelledInSource()->IgnoreParens();
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Value))
      for (auto [Loaded, Other] :
           {std::pair(Choice->getTrueExpr(), Choice->getFalseExpr()),
            std::pair(Choice->getFalseExpr(), Choice->getTrueExpr())})
        if (Other->isEvaluatable(Code.Context) &&
            ownLoadsIn(Choice->getCond()).empty())
          return bareLoad(Loaded);
    std::vector<Touch> Loads = ownLoadsIn(Value);
    return Loads.size() == 1 && Loads.front().Part == Value &&
                   !waitsForLoad(Value)
               ? Value
               : nullptr;
  }

  /// Whether it waits for no load and stores nothing. Notes the loads that it
  /// starts.
  bool passes(const Stmt *Node) {
    if (waitsForLoad(Node) || !onlyReads(Node) ||
        findFirst(Node, [](const Stmt *Each) { return loopBody(Each); }))
      return false;
    Variables Targets;
    size_t Started = 0;
    forEach(Node, [&](const Stmt *Each) {
      for (const Write &Made : writesOf(Each))
        if (Made.Source && bareLoad(Made.Source)) {
          Targets.insert(Made.Variable);
          ++Started;
        }
    });
    if (Started != ownLoadsIn(Node).size() ||
        findFirst<DeclRefExpr>(Node, [&](const Expr *Named) {
          const Stmt *User = Code.parent(Named);
          return Targets.contains(namedVariable(Named)) &&
                 assignedBy(User) != Named;
        }))
      return false;
    Loading.insert_range(Targets);
    return true;
  }

  void search(const Stmt *Block) {
    std::vector<const Stmt *> All = statementsOf(Block);
    for (Statements Rest = All; !Rest.empty(); Rest = Rest.drop_front()) {
      const Stmt *Next = Rest.front();
      // The last statement ends the thread, so it has nothing to start.
      if (Rest.size() > 1 && passes(Next))
        continue;
      const auto *If = dyn_cast<IfStmt>(Next);
      if (If && !If->getInit() && !If->getConditionVariable() &&
          !If->isConstexpr() && ownLoadsIn(If->getCond()).empty() &&
          !waitsForLoad(If->getCond()) && ownLoadsIn(If->getElse()).empty() &&
          !ownLoadsIn(If->getThen()).empty())
        return search(If->getThen());
      if (isa<CompoundStmt>(Next))
        return search(Next);
      return cut(Rest, Block);
    }
  }

  /// Whether it has the same value before `Passed` as within the last of them.
  bool mayLeave(const Expr *Value, Statements Passed) const {
    auto Within = [&](const Stmt *Node) {
      return llvm::any_of(
          Passed, [&](const Stmt *Each) { return Code.encloses(Each, Node); });
    };
    return runsWith(Passed.back(), Value, Code) && !Code.mayBeIterator(Value) &&
           !Code.mayNameOtherVariable(Value) &&
           llvm::none_of(Passed, declaresNonVariable) &&
           !findFirst(
               Value,
               [](const Stmt *Part) { return !writesOf(Part).empty(); }) &&
           llvm::all_of(namedVariables(Value), [&](const VarDecl *Named) {
             return !Within(Code.declaration(Named)) &&
                    (!Named->hasLocalStorage() ||
                     (Code.isPlain(Named) &&
                      llvm::none_of(Code.changesOf(Named).Writes, Within)));
           });
  }

  std::string nameFor(const Expr *Load) {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(objectLoadedBy(Load, Source));
    const VarDecl *Subscript =
        Element ? namedVariable(Element->getIdx()) : nullptr;
    std::string Stem = stemOf(objectLoadedBy(Load, Source));
    if (!isa<MemberExpr>(Load))
      Stem += "_" + (Subscript && !Subscript->getName().trim('_').empty()
                         ? Subscript->getName().trim('_').str()
                         : "value");
    for (int Number = 1;; ++Number) {
      std::string Chosen = Context.unusedName(
          Number == 1 ? Stem : Stem + "_" + std::to_string(Number));
      if (llvm::none_of(Hoisted, [&](const Early &Each) {
            return Each.Variable == Chosen;
          }))
        return Chosen;
    }
  }

  /// The variable that holds it, if it can be loaded before `Passed`.
  std::optional<std::string> hoist(const Touch &Made, Statements Passed) {
    constexpr size_t MostLoads = 8;
    const Expr *Value = Made.Part;
    const Stmt *User = Code.parent(Value);
    while (isa_and_nonnull<ImplicitCastExpr>(User))
      User = Code.parent(User);
    if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(User);
        Choice && Choice->isPRValue() && bareLoad(Choice) == Value)
      Value = Choice;
    std::optional<Span> Written = spanOf(Value, Code);
    if (!Written || bareLoad(Value) != Made.Part ||
        checkType(Made.Part, Code) || !mayLeave(Value, Passed) ||
        (Made.Assignment && (isa<UnaryOperator>(Made.Assignment) ||
                             bare(Passed.back()) != Made.Assignment ||
                             !Source.statement(Passed.back()))))
      return std::nullopt;
    auto *Same = llvm::find_if(Hoisted, [&](const Early &Each) {
      return areSame(Each.Value, Value, Source);
    });
    if (Same == Hoisted.end()) {
      if (Hoisted.size() == MostLoads)
        return std::nullopt;
      Same = &Hoisted.emplace_back(nameFor(Made.Part), Value, *Written);
    }
    // A choice needs its parentheses no longer.
    std::optional<Span> Replaced =
        Value == Made.Part ? Written : Source.span(Code.withParentheses(Value));
    Plan.push_back({Replaced.value_or(*Written), Same->Variable});
    return Same->Variable;
  }

  /// Takes the loads out of the statements, up to the first that stores.
  void hoistFrom(Statements Rest, const std::string &Break) {
    for (size_t Count = 1; Count <= Rest.size(); ++Count) {
      const Stmt *Node = Rest[Count - 1];
      const auto *If = dyn_cast<IfStmt>(Node);
      if (If ? If->getInit() || If->getConditionVariable()
             : !isa<Expr, DeclStmt>(Node))
        return;
      const Stmt *Always = If ? If->getCond() : Node;
      const Expr *Store = nullptr;
      for (const Touch &Each : touchesIn(Always, Code))
        if (Each.Assignment == bare(Node))
          Store = Each.Assignment;
      if (!onlyReads(Always, Store))
        return;
      for (const Touch &Each : ownLoadsIn(Always))
        if (std::optional<std::string> Variable =
                hoist(Each, Rest.take_front(Count));
            Variable && Each.Assignment) {
          Span End = *Source.statement(Node);
          End.Begin = End.End;
          Plan.push_back({End, Text(Break) + *spanOf(Each.Part, Code) +
                                   (" = " + *Variable + ";")});
        }
      if (If || Store)
        return;
    }
  }

  /// Starts the other threads before `Rest`, which are statements of `Block`.
  void cut(Statements Rest, const Stmt *Block) {
    const Stmt *First = Rest.front();
    std::optional<Span> Statement = Source.statement(First);
    if (!Statement || isa<AttributedStmt>(First) ||
        Source.firstToken(Block->getBeginLoc()) == std::nullopt ||
        (isa<CompoundStmt>(Block) && Block->getBeginLoc().isMacroID()))
      return;
    const Name File = Statement->File;
    std::string Indent = Source.indentation(File, Statement->Begin).str();
    Span Opening{File, Statement->Begin, Statement->Begin};
    std::string Break = Source.startsLine(*Statement) ? "\n" + Indent : " ",
                Closing;
    Text Added;
    if (!isa<CompoundStmt>(Block)) {
      SourceLocation Parenthesis =
          cast<IfStmt>(Code.parent(Block))->getRParenLoc();
      Opening.Begin = Source.extent(Parenthesis).End;
      if (Parenthesis.isMacroID() || !Source.text(Opening).trim().empty())
        return;
      Closing =
          "\n" +
          Source
              .indentation(
                  File, Source.extent(Code.parent(Block)->getBeginLoc()).Begin)
              .str();
      if (Break == " ")
        Break = Closing + Drafted.IndentStep;
      Added = " {" + Break;
    }
    hoistFrom(Rest, Break);
    if (Loading.empty() && Hoisted.empty())
      return;
    for (const Early &Each : Hoisted)
      Added +=
          Text("auto " + Each.Variable + " = ") + Each.Written + (";" + Break);
    Plan.push_back({Opening, Added + (Drafted.OthersName + "();" + Break)});
    if (Closing.empty())
      return;
    Span End{File, Statement->End, Statement->End};
    auto Stored = llvm::find_if(
        Plan, [&](const Patch &Each) { return Each.Part == End; });
    (Stored == Plan.end() ? Plan.emplace_back(End) : *Stored).Replacement +=
        Closing + "}";
  }

  const RuleContext &Context;
  const Body &Code;
  const SourceText &Source;
  const KernelDraft &Drafted;
  /// The variables whose values are still on their way.
  Variables Loading;
  SmallVector<Early> Hoisted;
  LoadPlan Plan;
};

} // namespace

std::variant<Reason, LoadPlan> planLoads(const RuleContext &Context,
                                         const KernelDraft &Drafted) {
  return LoadFinder(Context, Drafted).run();
}

} // namespace cuahead
