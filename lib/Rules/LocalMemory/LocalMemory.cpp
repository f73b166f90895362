// Finds the variables that may be in local memory, and picks a rewrite for
// each. One that is only read moves to memory that all threads share. A small
// one gets constant subscripts, by unrolling or else by selects.

#include "Rules/LocalMemory/LocalMemory.h"
#include "Rules/LocalMemory/Frames.h"
#include "Rules/LocalMemory/Obstacles.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {

std::optional<Reason> unseenMention(const Subscripted &Found,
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

Rewrite finished(Rewrite Ready) {
  std::set<Edit> Distinct(Ready.Changes.begin(), Ready.Changes.end());
  Ready.Changes = {Distinct.begin(), Distinct.end()};
  Ready.MustShow = Benefit::LessLocalMemory;
  Ready.Title = "Remove this local memory: " + Ready.Message;
  return Ready;
}

std::optional<Remedy> shareVariable(const Suspect &Found) {
  for (auto *Share :
       {markGridConstant, makeTableStatic, referToOriginal, referToArgument})
    if (std::optional<Remedy> Shared = Share(Found))
      return Shared;
  return std::nullopt;
}

bool isGridConstant(const VarDecl &Variable) {
  return llvm::any_of(Variable.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr *Note) {
                        return Note->getAnnotation() == "grid_constant";
                      });
}

namespace {

/// One variable of the function, and all that keeps it in memory.
class Diagnosis {
public:
  Diagnosis(const RuleContext &Context, const OwnMemory &Own,
            const VarDecl &Variable)
      : Found(Context, Own, Variable), Here(findObstacles(Found)),
        Elsewhere(findObstaclesElsewhere(Found)),
        Bytes(sizeOf(Variable.getType(), Own.Code.Context)) {}

  /// Nothing if there is no reason to think that it is in local memory.
  std::optional<Remedy> chooseRemedy();
  FrameVariable describe(Location Where) const;

  std::set<Location> Partners;

private:
  Remedy keepPrivate() const;
  void addReturned();

  const Suspect Found;
  const Obstacles Here;
  const ObstaclesElsewhere Elsewhere;
  const int64_t Bytes;
};

Remedy Diagnosis::keepPrivate() const {
  if (const Expr *Call = Found.Uses.OutOfLineCall)
    return Found.reason(Call,
                        "its address goes to a function that is not inlined");
  if (!Here.All.empty())
    return keepInRegisters(Found, Here, Bytes,
                           "'" + Found.Variable.getNameAsString() + "'");
  if (!Elsewhere.Loan)
    return Found.reason("it is copied for each call, which is not inlined");
  return Found.reason(
      Elsewhere.Loan,
      SubscriptedInCallee +
          (Bytes > MaxRegisterBytes ? ", and is too large for registers" : ""));
}

/// A variable that a callee returns may be built in this one's place.
void Diagnosis::addReturned() {
  const Expr *Value =
      isa<ParmVarDecl>(Found.Variable) ? nullptr : Found.Variable.getInit();
  forEach<CallExpr>(Value, [&](const CallExpr *Call) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && Found.Code.Context.hasSameUnqualifiedType(
                      Call->getType(), Found.Variable.getType()))
      forEach<ReturnStmt>(Callee->getBody(), [&](const ReturnStmt *Return) {
        if (const VarDecl *Built = Return->getNRVOCandidate())
          Partners.insert(Found.Source.locate(Built->getLocation()));
      });
  });
}

std::optional<Remedy> Diagnosis::chooseRemedy() {
  if (Found.Variable.getType().isVolatileQualified())
    return Found.reason("it is volatile");
  bool Pinned = !Here.All.empty() || Found.Uses.OutOfLineCall ||
                Elsewhere.Loan || isCopiedForCall(Found.Variable);
  // Once the callee takes a reference, this copy is the one that it subscripts.
  std::optional<Remedy> Shared;
  if (Pinned || Elsewhere.Copy)
    Shared = shareVariable(Found);
  if (!Pinned && (!Shared || Shared->Refusal))
    return std::nullopt;
  const DeclStmt *Group = Found.Code.declaration(&Found.Variable);
  if (auto Why = Group ? Found.Code.findFragment(Found.Code.parent(Group),
                                                 Group->getBeginLoc())
                       : Found.Code.findFragment(Found.Code.Function.getBody()))
    return *Why;
  if (Shared && !Shared->Refusal) {
    if (Elsewhere.Copy)
      Partners = Elsewhere.Partners;
    return Shared;
  }
  Remedy Private = keepPrivate();
  // Selects among a few constants are cheaper than loads.
  bool HelperMayDo = Here.All.empty() && Bytes <= MaxSelectedBytes;
  if (!Shared && Private.Refusal && !HelperMayDo)
    Shared = computeTable(Found);
  if (Shared && Private.Refusal)
    return Shared;
  if (Bytes <= MaxRegisterBytes)
    Partners = Elsewhere.Partners;
  addReturned();
  return Private;
}

FrameVariable Diagnosis::describe(Location Where) const {
  FrameVariable Described{Where, Name(Found.Variable.getName()), Bytes};
  Described.InCallees = Elsewhere.Lines;
  const Body &Code = Found.Code;
  for (const Stmt *Node : Here.All)
    addLines(Node, Code, Described.Subscripts);
  for (const Loan &Each : Found.Uses.Loans)
    addLines(Each.Call, Code, Described.Loans);
  if (const Expr *Call = Found.Uses.OutOfLineCall)
    addLines(Call, Code, Described.Loans);
  // Through a pointer that may be to other memory, no access shows as local.
  if (Found.Variable.getType().isVolatileQualified() ||
      (!Found.Uses.Pointers.empty() && !Here.Indexed.empty())) {
    Described.Subscripts.emplace(Where.File, Where.Line);
    for (const Expr *Named : Code.references(&Found.Variable))
      addLines(Named, Code, Described.Subscripts);
  }
  return Described;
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
  const OwnMemory Own{Code};
  FrameCauses Causes{.Calls = findFrameCalls(Context)};
  llvm::StringMap<unsigned> Namesakes;
  for (const VarDecl *Variable : ownVariables(Code.Function)) {
    std::string Subject = "variable " + Variable->getNameAsString();
    if (unsigned Count = ++Namesakes[Subject]; Count > 1)
      Subject += " " + std::to_string(Count);
    Diagnosis Found(Context, Own, *Variable);
    std::optional<Remedy> Chosen = Found.chooseRemedy();
    if (!Chosen)
      continue;
    Proposal &Offer =
        Context.propose(Variable->getLocation(), Variable->getLocation(),
                        Subject, Code.declaration(Variable));
    Causes.Variables.push_back(Found.describe(Offer.Where));
    Offer.Partners = Found.Partners;
    if (Chosen->Refusal)
      Offer.Content = Refusal{*Chosen->Refusal};
    else
      Offer.Content = finished(std::move(*Chosen));
  }
  auto Edited =
      llvm::make_filter_range(Context.Proposals, [](const Proposal &Each) {
        return Each.get<Rewrite>();
      });
  if (auto Overrun = Edited.empty() ? std::nullopt : findOverrun(Code))
    for (Proposal &Each : Edited)
      Each.Content = Refusal{*Overrun};
  proposeHelper(Context);
  if (Code.Others.InstancesKnown &&
      !(Causes.Calls.empty() && Causes.Variables.empty()))
    Context.remark(writtenFunction(Code.Function), Draft::of(Causes));
}
