// A table that each thread fills with the same statements can be filled once,
// by the compiler.
//
//   int t[64];                         static constexpr auto t_table = [] {
//                                        struct { int t[64]; } table = {};
//                                        auto &t = table.t;
//   for (int i = 0; i < 64; ++i)         for (int i = 0; i < 64; ++i)
//     t[i] = i * i;                        t[i] = i * i;
//                                        return table;
//                                      }();
//                                      const auto &t = t_table.t;

#include "Analysis/Constants.h"
#include "Analysis/Use.h"
#include "Rules/LocalMemory/Constexpr.h"
#include "Rules/LocalMemory/Lenders.h"

using namespace clang;

namespace cuahead::local {
namespace {

using Statements = ArrayRef<const Stmt *>;

class TableFiller {
public:
  TableFiller(const Suspect &Found, const DeclStmt &Declaration)
      : Found(Found), Source(Found.Source), Code(Found.Code),
        Table(Found.Variable), Declaration(Declaration),
        Block(statementsOf(Code.parent(&Declaration))) {}

  std::optional<Remedy> run();

private:
  bool findFill();
  bool isReadOnlyIn(const Stmt *Statement) const;
  std::optional<Reason> findTie() const;
  std::optional<Reason> prepare(const CompileTimeRun &Run,
                                Remedy &Result) const;
  bool wrap(Edits &Changes) const;

  const Suspect &Found;
  const SourceText &Source;
  const Body &Code;
  const VarDecl &Table;
  const DeclStmt &Declaration;
  const std::vector<const Stmt *> Block;
  /// What follows the declaration: before the fill, in it and after it.
  Statements Between, Fill, Rest;
};

/// Whether each use in it reads an element, or lends the table as constant.
bool TableFiller::isReadOnlyIn(const Stmt *Statement) const {
  return llvm::all_of(Code.references(&Table), [&](const Expr *Named) {
    return !Code.encloses(Statement, Named) ||
           !flowFrom(Named, Code).NeedsMutable;
  });
}

/// The fill runs from the first use to the last write, with the declarations of
/// the variables that it changes.
bool TableFiller::findFill() {
  Statements After =
      Statements(Block)
          .drop_while([&](const Stmt *Each) { return Each != &Declaration; })
          .drop_front();
  size_t End = After.size();
  while (End && isReadOnlyIn(After[End - 1]))
    --End;
  size_t Begin = 0;
  while (Begin < End && !namedVariables(After[Begin]).contains(&Table))
    ++Begin;
  for (size_t Index = End; Index-- > Begin;)
    for (const VarDecl *Named : namedVariables(After[Index]))
      if (!Named->isUsableInConstantExpressions(Code.Context))
        Begin = std::min<size_t>(
            Begin, llvm::find(After, Code.declaration(Named)) - After.begin());
  Between = After.take_front(Begin);
  Fill = After.slice(Begin, End - Begin);
  Rest = After.drop_front(End);
  return !Fill.empty();
}

/// What ties the fill to its place.
std::optional<Reason> TableFiller::findTie() const {
  for (const Stmt *Each : Fill) {
    if (const Stmt *Jump = findFirst(Each, [&](const Stmt *Node) {
          if (!isa<BreakStmt, ContinueStmt, SwitchCase>(Node))
            return isa<ReturnStmt>(Node);
          while (Node != Each && !loopBody(Node) && !isa<SwitchStmt>(Node))
            Node = Code.parent(Node);
          return !loopBody(Node) && !isa<SwitchStmt>(Node);
        }))
      return Found.reason(Jump, "this jump interrupts them");
    for (const Write &Declared :
         isa<DeclStmt>(Each) ? writesOf(Each) : decltype(writesOf(Each))()) {
      for (const Expr *Named : Code.references(Declared.Variable))
        if (llvm::any_of(Rest, [&](const Stmt *Later) {
              return Code.encloses(Later, Named);
            }))
          return Found.reason(Named, Found.quote(Named) +
                                         " is used for them, and again here");
      if (auto Why = unseenMention(Found, *Declared.Variable))
        return Why;
    }
  }
  Span Function = Source.extent(Code.Function.getBody()->getSourceRange());
  if (isa_and_nonnull<SwitchStmt>(Code.parent(Code.parent(&Declaration))) ||
      llvm::any_of(Source.Inactive.codeIn(Function), [&](const Word &Token) {
        auto Jumps = [](const Word &Each) { return Each.Spelling == "goto"; };
        return Jumps(Token) ||
               Source.Inactive.macros().mayExpandTo(Token.Spelling, Jumps);
      }))
    return Found.reason("a jump may skip them");
  if (Source.mayDiffer(Source.extent(Declaration.getSourceRange())) ||
      !holdsEverywhere(certaintyOf(Table.getType(), Source),
                       Code.InstancesKnown))
    return Found.reason("another build or instance may have too many of them "
                        "to compute at compile time");
  if (!Code.Context.getLangOpts().CPlusPlus17)
    return Found.reason("computing them at compile time needs C++17");
  if (Code.mayRunAtCompileTime())
    return Found.reason("a constexpr function cannot hold a static table");
  if (Code.changesOf(&Table).Captured)
    return Found.reason("a lambda captures it");
  if (!Declaration.isSingleDecl() || Table.hasAttrs() ||
      Table.getStorageClass() != SC_None || Source.hasAlternative(Table))
    return Found.reason("its declaration is more than a type and a name");
  return unseenMention(Found, Table);
}

/// Adds what C++17 asks of code that runs at compile time.
std::optional<Reason> TableFiller::prepare(const CompileTimeRun &Run,
                                           Remedy &Result) const {
  for (const VarDecl *Variable : Run.Uninitialised) {
    std::optional<Span> Last = Source.span(Variable->getEndLoc());
    if (!Last || !Variable->getType()->isArithmeticType() ||
        certaintyOf(Variable->getType(), Source) != Certainty::Fixed)
      return Source.reason(Variable->getLocation(),
                           "'" + Variable->getName() + "' has no initialiser");
    Result.Changes.push_back({*Last, Text(*Last) + " = 0"});
  }
  for (const FunctionDecl *Callee : Run.Callees) {
    for (const FunctionDecl *Each : writtenFunction(*Callee).redecls()) {
      std::optional<Span> Type = Source.firstToken(Each->getTypeSpecStartLoc());
      if (!Type || Source.hasAlternative(*Each) ||
          Source.Inactive.mayDeclare(Each->getNameAsString()))
        return Source.reason(Each->getLocation(),
                             "'" + Each->getNameAsString() +
                                 "' cannot be made constexpr");
      Result.Changes.push_back({*Type, "constexpr " + Text(*Type)});
    }
    // It becomes inline, and so may no longer be there to link to.
    if (CheckedCallee Checked = asChecked(*Callee, Found.Context, true);
        Checked.Linked)
      Result.Callees.push_back(std::move(Checked));
  }
  return std::nullopt;
}

/// Unless a macro is in the way.
bool TableFiller::wrap(Edits &Changes) const {
  std::optional<Span> Declared = Source.statement(&Declaration),
                      First = Source.firstToken(Fill.front()->getBeginLoc()),
                      Last = Source.statement(Fill.back()),
                      Identifier = Source.span(Table.getLocation()),
                      Type = Source.span(
                          Table.getTypeSourceInfo()->getTypeLoc().getEndLoc());
  if (!Declared || !Type || !First || !Last || !Identifier ||
      Type->End <= Identifier->End)
    return false;
  const Name File = Declared->File;
  if (Source.holdsDirective({File, Declared->Begin, Last->End}))
    return false;
  const std::string Outer =
                        "\n" + Source.indentation(File, Declared->Begin).str(),
                    Step = indentStepOf(Code.parent(&Declaration), Source),
                    Inner = Outer + Step, Named = Table.getNameAsString(),
                    Local = Found.Context.unusedName("table"),
                    Shared = Found.Context.unusedName(Named + "_table");
  // What lies between may be another table's, so it stays out of both edits.
  Span Replaced{File, Between.empty() ? Declared->Begin : First->Begin,
                Last->End};
  Text Moved = Between.empty() ? Text(Span{File, Declared->End, Last->End})
                               : Inner + Text(Replaced);
  if (!Between.empty())
    Changes.push_back({Source.withLines(*Declared), ""});
  Text Written = "static constexpr auto " + Shared + " = [] {" + Inner +
                 "struct { " +
                 Source.text({File, Declared->Begin, Type->End}).str() +
                 "; } " + Local + " = {};" + Inner + "auto &";
  Written += Text(*Identifier) + (" = " + Local + "." + Named + ";");
  Written += std::move(Moved).indented(Step);
  Written +=
      Inner + "return " + Local + ";" + Outer + "}();" + Outer + "const auto &";
  Changes.push_back(
      {Replaced, Written + *Identifier + (" = " + Shared + "." + Named + ";")});
  return true;
}

std::optional<Remedy> TableFiller::run() {
  if (!findFill())
    return std::nullopt;
  const CompileTimeRun Run = runAtCompileTime(Fill, Table, Code);
  if (!Run.Uniform || Found.Uses.Escape)
    return std::nullopt;
  Remedy Result;
  std::optional<Reason> Why = Run.Obstacle;
  if (!Why)
    Why = findTie();
  if (!Why)
    Why = prepare(Run, Result);
  if (!Why && !wrap(Result.Changes))
    Why = Found.reason("the preprocessor has a say in them");
  if (Why)
    return Reason{Why->Where,
                  "every thread fills it with the same values, but " +
                      Why->Text +
                      "; fill it once, in __constant__ or global memory"};

  Result.Message = "fill table '" + Table.getNameAsString() +
                   "' at compile time, so that threads share one copy";
  return Result;
}

} // namespace

std::optional<Remedy> computeTable(const Suspect &Found) {
  const DeclStmt *Group = Found.Code.declaration(&Found.Variable);
  QualType Type = Found.Variable.getType();
  if (!Group || !startsBlank(Found.Variable) ||
      !isa_and_nonnull<CompoundStmt>(Found.Code.parent(Group)) ||
      !Type->isConstantArrayType() ||
      !Found.Code.Context.getBaseElementType(Type)->isArithmeticType() ||
      !holdsEverywhere(certaintyOf(Found.Code.Context.getBaseElementType(Type),
                                   Found.Source),
                       Found.Code.InstancesKnown))
    return std::nullopt;
  return TableFiller(Found, *Group).run();
}

} // namespace cuahead::local
