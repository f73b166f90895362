// Finds the variables that may be in local memory, and picks a rewrite for
// each. One that is only read moves to memory that all threads share. A small
// one gets constant subscripts, by unrolling or else by selects.

#include "Rules/LocalMemory/LocalMemory.h"
#include "Rules/LocalMemory/Frames.h"
#include "Rules/LocalMemory/Rewrites.h"
#include "Rules/LocalMemory/Unroll.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {

/// 64 registers, a quarter of what a thread can have.
static constexpr int64_t MaxRegisterBytes = 256;

std::optional<Reason> unseenMention(const Suspect &Found,
                                    const VarDecl &Variable) {
  const SourceText &Source = Found.Source;
  std::string Problem = "'" + Variable.getNameAsString() +
                        "' is named in a type or in code that is not compiled";
  if (Mentions Others = Found.Code.uncompiledMentionsOf(&Variable);
      !Others.empty())
    return Reason{Others.front().Where, Problem};
  const Stmt *Scope = Found.Code.Function.getBody();
  if (const DeclStmt *Group = Found.Code.declaration(&Variable))
    Scope = Found.Code.parent(Group);
  Span Range = Source.extent(Scope->getSourceRange());
  std::set<unsigned> Seen;
  auto See = [&](SourceLocation Place) {
    Seen.insert(Source.locate(Place).Offset);
  };
  forEach(Scope, [&](const Stmt *Node) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(Node))
      See(Use->getLocation());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      See(Member->getMemberLoc());
    else if (const auto *Group = dyn_cast<DeclStmt>(Node))
      for (const Decl *Declared : Group->decls())
        See(Declared->getLocation());
  });
  Location Declared = Source.locate(Variable.getLocation());
  for (const auto &[Kind, Token] : Source.tokens(Range))
    if (Token.Begin > Declared.Offset && !Seen.contains(Token.Begin) &&
        Source.text(Token) == Variable.getName())
      return Source.reason(Source.Sources.getFileLoc(Variable.getLocation())
                               .getLocWithOffset(Token.Begin - Declared.Offset),
                           Problem);
  return std::nullopt;
}

std::optional<Reason> whyNotConst(const Suspect &Found) {
  const Flow &Uses = Found.Uses;
  if (Uses.Write)
    return Found.reason(Uses.Write, Uses.Write == Uses.Escape
                                        ? "it may be written through " +
                                              Found.quote(Uses.Write)
                                        : "it is written here");
  if (Uses.NeedsMutable && !Found.Variable.getType().isConstQualified())
    return Found.reason(Uses.NeedsMutable, Found.quote(Uses.NeedsMutable) +
                                               " needs it not to be const");
  return unseenMention(Found, Found.Variable);
}

namespace {

/// What keeps a variable out of registers.
struct Obstacles {
  Edits Unrolling;
  /// Accesses at an index that no unrolling makes constant.
  Expressions Indexed;
  const Stmt *First = nullptr;
};

Obstacles findObstacles(const Suspect &Found) {
  Obstacles All;
  auto Add = [&](const Stmt *Node, const std::optional<Edits> &Changes) {
    if (Changes)
      llvm::append_range(All.Unrolling, *Changes);
    if (!All.First && !(Changes && Changes->empty()))
      All.First = Node;
  };
  for (const Expr *Access : Found.Uses.Accesses) {
    const Stmt *Node = Access;
    while (Node && !isa<UnaryExprOrTypeTraitExpr>(Node))
      Node = Found.Code.parent(Node);
    if (Node)
      continue;
    std::optional<Edits> Changes = unrollFor(Found.Code, Access);
    if (!Changes)
      All.Indexed.push_back(Access);
    Add(Access, Changes);
  }
  for (const Stmt *Loop : Found.Uses.RangeLoops)
    Add(Loop, unrollRange(Found.Code, Loop));
  return All;
}

Remedy keepInRegisters(const Suspect &Found, const Obstacles &Against,
                       int64_t Bytes) {
  const Flow &Uses = Found.Uses;
  if (Uses.OutOfLineCall)
    return Found.reason(Uses.OutOfLineCall,
                        "its address goes to a function that is not inlined");
  if (!Against.First)
    return Found.reason(Uses.IndexingCall,
                        "it is subscripted in the function called here");
  if (Bytes > MaxRegisterBytes)
    return Found.reason(Against.First,
                        "it is subscripted at run time, and is too large for "
                        "registers");
  if (Found.Source.hasAlternative(Found.Variable) ||
      Found.Code.contested().contains(&Found.Variable))
    return Found.reason("another build may declare it otherwise");
  Remedy Result;
  if (!Against.Indexed.empty())
    Result = selectElements(Found, Against.Indexed);
  if (Result.Refusal)
    return Result;
  if (Result.Changes.empty() && Against.Unrolling.empty())
    return Found.reason(Against.First, "this loop over it cannot be unrolled");
  Result.Message = "keep '" + Found.Variable.getNameAsString() +
                   "' in registers by " +
                   (Result.Changes.empty() ? "unrolling the loops over it"
                                           : "selecting among its elements");
  llvm::append_range(Result.Changes, Against.Unrolling);
  return Result;
}

/// Nothing if there is no reason to think that it is in local memory.
std::optional<Remedy> chooseRemedy(const Suspect &Found, int64_t Bytes) {
  if (Found.Variable.getType().isVolatileQualified())
    return Found.reason("it is volatile");
  Obstacles Against = findObstacles(Found);
  if (!Against.First && !Found.Uses.OutOfLineCall && !Found.Uses.IndexingCall)
    return std::nullopt;
  const DeclStmt *Group = Found.Code.declaration(&Found.Variable);
  if (auto Why = Group ? Found.Code.findFragment(Found.Code.parent(Group),
                                                 Group->getBeginLoc())
                       : Found.Code.findFragment(Found.Code.Function.getBody()))
    return *Why;
  std::optional<Remedy> Shared;
  for (auto *Share : {markGridConstant, makeTableStatic, referToOriginal})
    if (!Shared)
      Shared = Share(Found);
  if (Shared && !Shared->Refusal)
    return Shared;
  Remedy Private = keepInRegisters(Found, Against, Bytes);
  return Shared && Private.Refusal ? *Shared : Private;
}

/// As Parse/nvcc-dialect.cuh spells it.
bool isGridConstant(const VarDecl &Variable) {
  return llvm::any_of(Variable.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr *Note) {
                        return Note->getAnnotation() == "grid_constant";
                      });
}

Variables ownVariables(const FunctionDecl &Function) {
  Variables Own;
  Own.insert(Function.param_begin(), Function.param_end());
  forEach<DeclStmt>(Function.getBody(), [&](const DeclStmt *Group) {
    for (const Decl *Declared : Group->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        Own.insert(Variable);
  });
  Own.remove_if([&](const VarDecl *Variable) {
    return Variable->getDeclContext() != &Function ||
           !Variable->hasLocalStorage() || !Variable->getIdentifier() ||
           Variable->isImplicit() || Variable->getType()->isReferenceType() ||
           Variable->hasAttr<CUDASharedAttr>() || isGridConstant(*Variable);
  });
  return Own;
}

} // namespace
} // namespace cuahead::local

void cuahead::proposeLocalMemory(RuleContext &Context) {
  using namespace local;
  const Body &Code = Context.Code;
  FrameCauses Causes{.Calls = findFrameCalls(Context)};
  llvm::StringMap<unsigned> Namesakes;
  for (const VarDecl *Variable : ownVariables(Code.Function)) {
    std::string Subject = "variable " + Variable->getNameAsString();
    if (unsigned Count = ++Namesakes[Subject]; Count > 1)
      Subject += " " + std::to_string(Count);
    int64_t Bytes = sizeOf(Variable->getType(), Code.Context);
    std::optional<Remedy> Chosen = chooseRemedy(
        {Context, Context.Source, Code, *Variable, flowOf(*Variable, Code)},
        Bytes);
    if (!Chosen)
      continue;
    Proposal &Offer =
        Context.propose(Variable->getLocation(), Variable->getLocation(),
                        Subject, Code.declaration(Variable));
    Causes.Variables.push_back({Offer.Where, Name(Variable->getName()), Bytes});
    std::set<Edit> Distinct(Chosen->Changes.begin(), Chosen->Changes.end());
    if (Chosen->Refusal)
      Offer.Content = Refusal{*Chosen->Refusal};
    else
      Offer.Content =
          Rewrite{.Message = Chosen->Message,
                  .Changes = {Distinct.begin(), Distinct.end()},
                  .Claims = Chosen->Claims,
                  .MustShow = Benefit::LessLocalMemory,
                  .Title = "Remove this local memory: " + Chosen->Message,
                  .Redeclared = Chosen->Redeclared};
  }
  if (Code.Others.InstancesKnown &&
      !(Causes.Calls.empty() && Causes.Variables.empty()))
    Context.remark(writtenFunction(Code.Function), Draft::of(Causes));
}
