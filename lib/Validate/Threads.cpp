// A coarsened kernel: its body is now that of a thread function, to which it
// and its twin pass their own parameters.
#include "Analysis/Coarsened.h"
#include "Analysis/Use.h"
#include "Model/Twin.h"
#include "Validate/Comparison.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

static bool isHelperClass(QualType Type, StringRef Identifier) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && SourceText::isHelper(*Class) &&
         Class->getName() == Identifier;
}

static const VarDecl *variablePassedAs(const Expr *Argument) {
  Argument = Argument->IgnoreUnlessSpelledInSource();
  return isa<DeclRefExpr>(Argument) ? namedVariable(Argument) : nullptr;
}

static bool isOfGrid(const VarDecl *Variable) {
  return Variable && !Variable->hasLocalStorage() &&
         is_contained({"blockIdx", "gridDim"}, Variable->getName());
}

void identifyThread(const FunctionDecl &Kernel, const Version &New) {
  const CallExpr *Call = threadCallOf(Kernel);
  if (!Call || !New.isAdded(Call->getExprLoc()))
    return;
  const FunctionDecl &Thread = *Call->getDirectCallee()->getDefinition();
  New.equate(&Thread, &Kernel);
  for (auto [Parameter, Argument] : zip(Thread.parameters(), Call->arguments()))
    if (const VarDecl *Passed = variablePassedAs(Argument))
      New.equate(Parameter, Passed);
}

bool Comparison::takesIndex(const ParmVarDecl &Index, const Expr *Given) {
  for (const Stmt *Each : statementsOf(OldFunction->getBody()))
    if (const VarDecl *Was = declaredBy(Each);
        Was && Was->getName() == Index.getName()) {
      Counters[&Index] = ThreadIndex = Was;
      return (oldCode().neverChanges(Was) &&
              onlyComputes(Was->getInit(), oldCode()) &&
              none_of(namedVariables(Was->getInit()),
                      std::mem_fn(&VarDecl::hasLocalStorage)) &&
              Old.identifyLoosely(Was->getType()) ==
                  New.identifyLoosely(Index.getType()) &&
              sameValue(Was->getInit(), Given)) ||
             differ(Each, "would give its index another value");
    }
  return differ(Where, "the thread would gain a parameter");
}

bool Comparison::sameThread(const CallExpr &Call) {
  const FunctionDecl &Kernel = *NewFunction,
                     &Thread = *Call.getDirectCallee()->getDefinition();
  if (Thread.getNumParams() <= Kernel.getNumParams())
    return differ(Where, "the thread would not know its place");
  const unsigned Added = Thread.getNumParams() - Kernel.getNumParams();
  for (auto [Position, Parameter] : enumerate(Thread.parameters())) {
    const Expr *Given = Call.getArg(Position);
    QualType Type = Parameter->getType();
    if (Position < Added) {
      if (!isOfGrid(variablePassedAs(Given)) &&
          !isHelperClass(Type, "NoOthers") && !takesIndex(*Parameter, Given))
        return false;
      continue;
    }
    const ParmVarDecl *Own = Kernel.getParamDecl(Position - Added);
    if (isHelperClass(Type, "Elements")
            ? variablePassedAs(Given) != Own
            : namedVariable(essenceOf(Given)) != Own ||
                  New.identifyLoosely(Type) !=
                      New.identifyLoosely(Own->getType()))
      return differ(OldFunction->getParamDecl(Position - Added)->getLocation(),
                    "'" + Own->getName() + "' would not be passed on as it is");
  }
  const Stmt *Builtin = nullptr;
  forEachEvaluated(Thread.getBody(), [&](const Stmt *Node) {
    const VarDecl *Named =
        isa<DeclRefExpr>(Node) ? namedVariable(cast<Expr>(Node)) : nullptr;
    if (isOfGrid(Named) || isa<PredefinedExpr>(Node) ||
        (ThreadIndex && Named && Named->getName() == "threadIdx"))
      Builtin = Node;
  });
  if (Builtin)
    return differ(Where, "'" + New.Source.quote(Builtin) +
                             "' would have another value in the coarse kernel");

  NewFunction = &Thread;
  if (!sameBlock(OldFunction->getBody(), Thread.getBody()))
    return false;
  for (const NamedDecl *Each : lookUpBeside(Kernel, twinOf(Kernel.getName()))) {
    SmallVector<const FunctionDecl *> Instances;
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Each))
      append_range(Instances, Template->specializations());
    else
      Instances.push_back(cast<FunctionDecl>(Each));
    for (const FunctionDecl *Twin : Instances)
      if (Twin->isDefined() && isTwinOf(*Twin, Kernel) &&
          !forwardsToThread(*Twin->getDefinition(), Call))
        return differ(Where,
                      "the coarse kernel would not run the same threads");
  }
  return true;
}

/// A view must load an array that is read, unless it also stores it.
bool Comparison::forwardsToThread(const FunctionDecl &Twin,
                                  const CallExpr &Plain) {
  const std::string Thread = Plain.getDirectCallee()->getNameAsString();
  // Within a generic lambda, the call is not resolved yet.
  const auto *Call =
      findFirst<CallExpr>(Twin.getBody(), [&](const CallExpr *Each) {
        const Expr *Callee = Each->getCallee()->IgnoreImpCasts();
        if (const auto *Unresolved = dyn_cast<OverloadExpr>(Callee))
          return Unresolved->getName().getAsString() == Thread;
        return Each->getDirectCallee() == Plain.getDirectCallee();
      });
  if (!Call || Call->getNumArgs() != Plain.getNumArgs())
    return false;
  const unsigned Added = Call->getNumArgs() + 1 - Twin.getNumParams();
  for (unsigned Position = Added; Position < Call->getNumArgs(); ++Position) {
    const VarDecl *Passed = variablePassedAs(Call->getArg(Position));
    if (const auto *View = dyn_cast_or_null<CallExpr>(
            isa_and_nonnull<ParmVarDecl>(Passed) ? nullptr
                                                 : initialValueOf(Passed))) {
      StringRef Role = !StoredArrays.contains(Position)  ? "reads"
                       : LoadedArrays.contains(Position) ? "updates"
                                                         : "writes";
      if (addedCallee(View) != Role || View->getNumArgs() != 1)
        return false;
      Passed = variablePassedAs(View->getArg(0));
    }
    if (Passed != Twin.getParamDecl(Position + 1 - Added))
      return false;
  }
  return true;
}

std::optional<bool> Comparison::sameOwnElement(const Expr *Before,
                                               const Expr *After) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(After);
  if (!ThreadIndex || !Call ||
      !isHelperClass(Call->getArg(0)->getType(), "Elements"))
    return std::nullopt;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Before);
  const auto *Array =
      dyn_cast_or_null<ParmVarDecl>(namedVariable(Call->getArg(0)));
  if (!Element || !Array || namedVariable(Element->getIdx()) != ThreadIndex ||
      Counters.lookup(namedVariable(Call->getArg(1))) != ThreadIndex ||
      Old.identify(namedVariable(Element->getBase())) != New.identify(Array))
    return differ(Before, "would be another element");
  const Expr *Part = oldCode().outermostPart(Before);
  SmallVector<Write, 1> Writes = writesOf(oldCode().parent(Part));
  bool Stored = Writes.size() == 1 && Writes.front().Target &&
                Writes.front().Target->IgnoreParens() == Part;
  if (Stored)
    StoredArrays.insert(Array->getFunctionScopeIndex());
  if (!Stored || !Writes.front().Source || Part != Before)
    LoadedArrays.insert(Array->getFunctionScopeIndex());
  return sameType(Before, After->getType()) && (Stored || mayBeCopied(Part));
}

void Comparison::startOthers(const Stmt *Before, Statements &Following) {
  Statements Loads = Following.take_while([&](const Stmt *Each) {
    return declaredBy(Each) && New.isAdded(declaredBy(Each)->getLocation());
  });
  const auto *Call =
      Loads.size() < Following.size()
          ? dyn_cast<CXXOperatorCallExpr>(bare(Following[Loads.size()]))
          : nullptr;
  if (!Call || !isHelperClass(Call->getArg(0)->getType(), "NoOthers"))
    return;
  for (const Stmt *Each : Loads)
    Started[declaredBy(Each)] = Before;
  Following = Following.drop_front(Loads.size() + 1);
}

/// The load must be certain to run, and nothing on the way to it may store or
/// change its address.
std::optional<bool> Comparison::sameStartedLoad(const Expr *Before,
                                                const Expr *After) {
  const VarDecl *Variable =
      isa<DeclRefExpr>(After) ? namedVariable(After) : nullptr;
  const Stmt *First = Started.lookup(Variable);
  if (!First)
    return std::nullopt;
  const Body &Code = oldCode();
  const Stmt *Block = Code.parent(First);
  bool Reached = false;
  const Variables Named = namedVariables(Before);
  for (const Stmt *Each :
       isa<CompoundStmt>(Block) ? statementsOf(Block) : std::vector{First}) {
    if (!(Reached |= Each == First))
      continue;
    bool Own = Code.encloses(Each, Before);
    const Stmt *Passed =
        Own && isa<IfStmt>(Each) ? cast<IfStmt>(Each)->getCond() : Each;
    if (!isa<Expr, DeclStmt>(Passed) || (Own && !runsWith(Each, Before, Code)))
      return differ(Before, "would be loaded where it was not");
    if (findFirst(Passed, [&](const Stmt *Node) {
          return !(Own && Node == bare(Each)) &&
                 any_of(writesOf(Node), [&](const Write &Made) {
                   const VarDecl *Changed =
                       Made.Target ? namedVariable(wholeObject(Made.Target))
                                   : Made.Variable;
                   return Named.contains(Changed) ||
                          (Made.Target && !Code.isPlain(Changed));
                 });
        }))
      return differ(Before, "would be loaded before what may change it");
    if (!Own)
      continue;
    SmallVector<Write, 1> Writes = writesOf(bare(Each));
    bool Updated = Writes.size() == 1 && Writes.front().Target &&
                   Writes.front().Target->IgnoreParens() == Before;
    if (Updated)
      Unwritten = {Before, Variable};
    return sameValue(Before, Variable->getInit()) &&
           sameType(Before, Variable->getType()) &&
           (Updated || !Before->isGLValue() || mayBeCopied(Before));
  }
  return differ(Before, "would be loaded where it was not");
}

bool Comparison::storeStartedLoad(const Stmt *Before, Statements &Following) {
  auto [Target, Variable] = std::exchange(Unwritten, {});
  if (!Target)
    return true;
  SmallVector<Write, 1> Writes =
      Following.empty() ? SmallVector<Write, 1>()
                        : writesOf(bare(Following.consume_front()));
  return (Writes.size() == 1 && Writes.front().Source &&
          Writes.front().Target &&
          variablePassedAs(Writes.front().Source) == Variable &&
          sameValue(Target, Writes.front().Target)) ||
         differ(Before, "would not be stored");
}

} // namespace cuahead
