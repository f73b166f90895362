#include "Analysis/Callees.h"
#include "Analysis/Accessors.h"
#include "Analysis/Use.h"
#include "Analysis/Wrappers.h"
#include "clang/AST/Attr.h"
#include "clang/Analysis/AnyCall.h"

using namespace clang;

namespace cuahead {

static bool isIndexFormula(const FunctionDecl &Function, const Body &Caller) {
  const FunctionDecl *Definition = Function.getDefinition();
  const auto *Block = dyn_cast_or_null<CompoundStmt>(
      Definition ? Definition->getBody() : nullptr);
  if (!Block || Block->size() != 1 || !isa<ReturnStmt>(Block->body_front()) ||
      isa<CXXMethodDecl>(Function) ||
      !llvm::all_of(Function.parameters(), [](const ParmVarDecl *Each) {
        return Each->getType()->isIntegerType();
      }))
    return false;
  const Body &Code = Caller.Others.of(*Definition);
  auto MayChange = [&](const VarDecl *Variable) {
    return Variable && !isa<ParmVarDecl>(Variable) &&
           !isImmutable(Variable->getType(), Code.Context);
  };
  return llvm::none_of(Code.uncompiledIn(Block),
                       [&](const Mention &Named) {
                         return Named.Acts || Named.Dereferences ||
                                llvm::any_of(Code.variablesMeantBy(Named),
                                             MayChange);
                       }) &&
         !findFirst<Expr>(Block, [&](const Expr *Part) {
           return isa<CallExpr, CXXConstructExpr, StmtExpr>(Part) ||
                  accessedPointer(Part) || Part->getType()->isFloatingType() ||
                  assignedBy(Part) || MayChange(namedVariable(Part));
         });
}

bool isPureCall(const CallExpr &Call, const Body &Code) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Call.getType()->isIntegerType() || !Call.isPRValue())
    return false;
  if (!Code.Source.isPlatform(*Callee))
    return !Code.isOpen(&Call, *Callee) && isIndexFormula(*Callee, Code);
  std::string Plain = plainName(*Callee);
  return isGroupQuery(Plain) ||
         (isArithmetic(Plain) &&
          llvm::none_of(Callee->parameters(), [](const ParmVarDecl *Each) {
            return holdsPointers(Each->getType());
          }));
}

static bool callMayChangeMemory(const CallExpr &Call, const Body &Code) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (isPureCall(Call, Code) || pointerLoadedBy(&Call, Code.Source) ||
      asAccessor(&Call, Code) || asWrappedElement(&Call, Code))
    return false;
  if (!Callee || !Code.Source.isPlatform(*Callee) ||
      Code.isOpen(&Call, *Callee))
    return true;
  std::optional<ApiModel> Model = modelOf(*Callee, Code.Source);
  return isa<CXXMethodDecl>(Callee) || Callee->getReturnType()->isVoidType() ||
         Callee->isVariadic() || (Model && Model->Causes) ||
         llvm::any_of(Callee->parameters(), [](const ParmVarDecl *Each) {
           return !Each->getType()->isArithmeticType();
         });
}

/// Destructors and the like, for which the tree has no call.
static bool runsHiddenCode(const Stmt *Node) {
  if (isa<DeclStmt>(Node))
    return llvm::any_of(writesOf(Node), [](const Write &Declared) {
      return Declared.Variable->getType().isDestructedType() ||
             Declared.Variable->hasAttr<CleanupAttr>();
    });
  return isa<CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr,
             CXXInheritedCtorInitExpr>(Node);
}

bool mayChangeMemory(const Stmt *Root, const Body &Code) {
  bool Found =
      llvm::any_of(Code.uncompiledIn(Root), std::mem_fn(&Mention::Acts));
  forEachEvaluated(Root, [&](const Stmt *Node) {
    if (const Expr *Target = assignedBy(Node))
      Found |= !Code.isPlain(namedVariable(wholeObject(Target)));
    else if (const auto *Call = dyn_cast<CallExpr>(Node))
      Found |= callMayChangeMemory(*Call, Code);
    else if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
      Found |= !Construct->getConstructor()->isTrivial();
    else
      Found |=
          runsHiddenCode(Node) || isa<AsmStmt, AtomicExpr, VAArgExpr>(Node);
  });
  return Found;
}

static bool mayStop(const Stmt *Node, const Body &Code,
                    llvm::DenseSet<const Decl *> &Seen) {
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node)) {
    std::optional<Event> Causes = modelOf(*Asm, Code.Source).Causes;
    return Causes == Event::Exit || Causes == Event::Unrecognised;
  }
  if (isa<CXXThrowExpr>(Node) || runsHiddenCode(Node))
    return true;
  const auto *Call = dyn_cast<CallExpr>(Node);
  const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
  if (!Call && !Construct)
    return false;
  const FunctionDecl *Callee =
      Call ? Call->getDirectCallee() : Construct->getConstructor();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || Callee->isNoReturn() || (Method && Method->isVirtual()) ||
      Code.isOpen(cast<Expr>(Node), *Callee))
    return true;
  if (std::optional<ApiModel> Model = modelOf(*Callee, Code.Source))
    return Model->Causes == Event::Exit;
  const FunctionDecl *Definition = Callee->getDefinition();
  if (!Definition || !Definition->getBody())
    return !Callee->isImplicit() && (Callee->getReturnType()->isVoidType() ||
                                     !Code.Source.isPlatform(*Callee));
  if (!Seen.insert(Definition).second)
    return false;
  const Body &Inner = Code.Others.of(*Definition);
  bool Found = llvm::any_of(Inner.uncompiledIn(Definition->getBody()),
                            std::mem_fn(&Mention::Acts));
  auto Visit = [&](const Stmt *Part) {
    Found = Found || mayStop(Part, Inner, Seen);
  };
  forEachEvaluated(Definition->getBody(), Visit);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      forEachEvaluated(Initializer->getInit(), Visit);
  return Found;
}

bool mayStop(const Stmt *Node, const Body &Code) {
  llvm::DenseSet<const Decl *> Seen;
  return mayStop(Node, Code, Seen);
}

std::vector<const Body *> bodiesReachedFrom(const Body &Code) {
  llvm::SetVector<const Body *, std::vector<const Body *>> Reached;
  Reached.insert(&Code);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    forEach<Expr>(Reached[Next]->Function.getBody(), [&](const Expr *Node) {
      std::optional<AnyCall> Call = AnyCall::forExpr(Node);
      const auto *Callee =
          Call ? dyn_cast_or_null<FunctionDecl>(Call->getDecl()) : nullptr;
      if (Callee && Callee->getBody() && !Code.Source.isSystem(*Callee) &&
          !SourceText::isHelper(*Callee) && !Callee->isImplicit())
        Reached.insert(&Code.Others.of(*Callee->getDefinition()));
    });
  return Reached.takeVector();
}

bool interfere(const Expr *Element, const Expr *Other, const Body &Code) {
  auto Disturbs = [&](const Expr *Writer, const Expr *Reader) {
    Variables Read = namedVariables(Reader);
    bool ReadsMemory = findFirst<Expr>(Reader, [&](const Expr *Part) {
      const VarDecl *Named =
          isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
      // The address of an array stays the same.
      return Named ? !Code.isPlain(Named) &&
                         !isImmutable(Named->getType(), Code.Context) &&
                         !Named->getType()->isArrayType()
                   : isa<CXXThisExpr>(Part) ||
                         (isa<CallExpr>(Part) &&
                          !isPureCall(*cast<CallExpr>(Part), Code)) ||
                         (Part != Element && accessedPointer(Part) &&
                          isRead(Part, Code));
    });
    bool Hidden = ReadsMemory && mayChangeMemory(Writer, Code);
    return Hidden || llvm::any_of(Read, [&](const VarDecl *Named) {
             return llvm::any_of(Code.changesOf(Named).Writes,
                                 [&](const Stmt *Change) {
                                   return Code.encloses(Writer, Change);
                                 });
           });
  };
  return Disturbs(Element, Other) || Disturbs(Other, Element);
}

} // namespace cuahead
