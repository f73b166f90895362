#include "Analysis/Accessors.h"
#include "Analysis/Callees.h"
#include "Analysis/Pointer.h"
#include "Analysis/Torch.h"

using namespace clang;

namespace cuahead {

const Expr *pointerLoadedBy(const Stmt *Node, const SourceText &Source) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || Call->getNumArgs() != 1 || !Callee->getIdentifier() ||
      !Callee->getName().starts_with("__ld") ||
      Source.mayDiffer(Source.extent(Call->getCallee()->getSourceRange())))
    return nullptr;
  std::optional<ApiModel> Model = modelOf(*Callee, Source);
  return Model && Model->Effect == Behaviour::Read ? Call->getArg(0) : nullptr;
}

const Expr *objectLoadedBy(const Expr *Load, const SourceText &Source) {
  Load = Load->IgnoreParens();
  const Expr *Pointer = pointerLoadedBy(Load, Source);
  PointerStep Step = Pointer ? stepBack(Pointer) : PointerStep();
  return Step.Is == PointerStep::Address ? Step.From : Load;
}

namespace {

/// `this->member`, of any base class.
bool isOwnMember(const Expr *Value) {
  const auto *Member = dyn_cast<MemberExpr>(Value->IgnoreParenImpCasts());
  return Member && isa<FieldDecl>(Member->getMemberDecl()) &&
         !Member->getMemberDecl()->getType()->isReferenceType() &&
         isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts());
}

/// Whether it does no more than pass its parameters on to members and bases.
bool onlyKeepsArguments(const CXXConstructorDecl &Declared) {
  const auto *Constructor =
      dyn_cast_or_null<CXXConstructorDecl>(Declared.getDefinition());
  if (Declared.isTrivial())
    return true;
  if (!Constructor || !Constructor->hasTrivialBody() ||
      !Constructor->getParent()->hasTrivialDestructor())
    return false;
  auto IsParameter = [](const Expr *Value) {
    return isa_and_nonnull<ParmVarDecl>(namedVariable(Value));
  };
  return llvm::all_of(
      Constructor->inits(), [&](const CXXCtorInitializer *Each) {
        const auto *Inner = dyn_cast<CXXConstructExpr>(Each->getInit());
        return Inner ? onlyKeepsArguments(*Inner->getConstructor()) &&
                           llvm::all_of(Inner->arguments(), IsParameter)
                     : IsParameter(Each->getInit());
      });
}

class MethodReader {
public:
  MethodReader(const Body &Code, Accessor &Found) : Code(Code), Found(Found) {}

  bool run() {
    const Stmt *Block = Code.Function.getBody();
    const auto *Return = dyn_cast<ReturnStmt>(statementsOf(Block).back());
    return Return && Return->getRetValue() &&
           Code.uncompiledIn(Block).empty() &&
           !findFirst(Block,
                      [&](const Stmt *Node) {
                        return Node != Block && Node != Return &&
                               !accepts(Node);
                      }) &&
           hidesObject(Return->getRetValue());
  }

private:
  bool fromArgument(const Stmt *Value) const {
    return llvm::any_of(namedVariables(Value), [&](const VarDecl *Each) {
      return isa<ParmVarDecl>(Each) ||
             (Code.declaration(Each) &&
              !namedVariables(Each->getInit()).contains(Each) &&
              fromArgument(Each->getInit()));
    });
  }

  bool accepts(const Stmt *Node) {
    if (const auto *Group = dyn_cast<DeclStmt>(Node))
      return llvm::all_of(Group->decls(), [&](const Decl *Each) {
        return Code.fixedValue(dyn_cast<VarDecl>(Each)) ||
               isa<TypedefNameDecl, StaticAssertDecl>(Each);
      });
    const auto *Value = dyn_cast<Expr>(Node);
    if (!Value || assignedBy(Value) || followsMemberPointer(Value) ||
        Value->getType().isVolatileQualified())
      return false;
    noteView(Value);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value))
      return onlyKeepsArguments(*Construct->getConstructor()) &&
             !Code.isOpen(Construct, *Construct->getConstructor());
    if (const VarDecl *Named =
            isa<DeclRefExpr>(Value) ? namedVariable(Value) : nullptr)
      return Named->hasLocalStorage() ||
             (Named->isUsableInConstantExpressions(Code.Context));
    if (const auto *Member = dyn_cast<MemberExpr>(Value))
      return isa<FieldDecl>(Member->getMemberDecl()) &&
             !Member->getMemberDecl()->getType()->isReferenceType() &&
             (!Member->isArrow() || isOwnMember(Member));
    if (accessedPointer(Value)) {
      if (const Expr *Part = Code.outermostPart(Value); isRead(Part)) {
        Found.Linear &= !fromArgument(Part);
        if (!enclosingObject(Value))
          Found.Reads.push_back(Value);
      }
      return true;
    }
    noteArithmetic(Value);
    return isa<BinaryOperator, UnaryOperator, CastExpr, ParenExpr, FullExpr,
               IntegerLiteral, CXXThisExpr, InitListExpr, DeclRefExpr,
               MaterializeTemporaryExpr, SubstNonTypeTemplateParmExpr,
               UnaryExprOrTypeTraitExpr>(Value) &&
           (!Value->getType()->isFloatingType() ||
            isa<ImplicitCastExpr>(Value));
  }

  /// Unless its address is taken, or returned as a reference.
  bool isRead(const Expr *Part) const {
    const Stmt *User = Code.parent(Part);
    while (isa<ImplicitCastExpr>(User) && cast<Expr>(User)->isGLValue())
      User = Code.parent(User);
    if (const auto *Unary = dyn_cast<UnaryOperator>(User))
      return Unary->getOpcode() != UO_AddrOf;
    return !Part->getType()->isArrayType() &&
           !(isa<ReturnStmt>(User) &&
             Code.Function.getReturnType()->isReferenceType());
  }

  /// A view moves evenly only if its arguments go into its pointers alone, and
  /// nothing makes a number of those.
  void noteView(const Expr *Value) {
    if (!Value->isPRValue())
      return;
    for (const Stmt *Child : Value->children()) {
      const auto *Operand = dyn_cast<Expr>(Child);
      if (!Operand)
        continue;
      if (isa<InitListExpr, CXXConstructExpr>(Value))
        Found.Linear &= !Value->getType()->isRecordType() ||
                        !Operand->getType()->isIntegerType() ||
                        !fromArgument(Operand);
      else if (Value->getType()->isIntegerType())
        Found.Linear &= !Operand->getType()->isPointerType();
    }
  }

  void noteArithmetic(const Expr *Value) {
    if (!fromArgument(Value))
      return;
    const auto *Binary = dyn_cast<BinaryOperator>(Value);
    bool Scales =
        Binary && Binary->getOpcode() == BO_Mul &&
        !(fromArgument(Binary->getLHS()) && fromArgument(Binary->getRHS()));
    Found.Linear &= (!isa<BinaryOperator, UnaryOperator>(Value) || Scales ||
                     (Binary && Binary->isAdditiveOp())) &&
                    (!Value->getType()->isIntegerType() ||
                     sizeOf(Value->getType(), Code.Context) >= 4);
  }

  /// Whether nothing can change the method's object through its result.
  bool hidesObject(const Expr *Result) const {
    auto LeadsAway = [&](const Place &Spelled) {
      return !Spelled.BaseIsObject && isOwnMember(Spelled.Base);
    };
    if (Code.Function.getReturnType()->isReferenceType())
      return LeadsAway(placeOfObject(Result, Code.Context));
    if (QualType Target = Result->getType()->getPointeeType(); !Target.isNull())
      return Target.isConstQualified() ||
             LeadsAway(placeOfPointer(Result, Code.Context));
    return !holdsPointers(Result->getType()) ||
           (isa<CXXConstructExpr, InitListExpr, CastExpr, FullExpr, ParenExpr,
                MaterializeTemporaryExpr>(Result) &&
            llvm::all_of(Result->children(), [&](const Stmt *Part) {
              return hidesObject(cast<Expr>(Part));
            }));
  }

  const Body &Code;
  Accessor &Found;
};

} // namespace

std::optional<Accessor> asAccessor(const Stmt *Node, const Body &Code) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Node);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(
      Call && Call->getDirectCallee() ? Call->getDirectCallee()->getDefinition()
                                      : nullptr);
  if (!Method || !Method->isImplicitObjectMemberFunction() ||
      Method->isVirtual() ||
      !isa_and_nonnull<CompoundStmt>(Method->getBody()) ||
      Method->hasTrivialBody() || Method->getParent()->isLambda() ||
      SourceText::isHelper(*Method) ||
      !holdsPointers(Method->getFunctionObjectParameterType()) ||
      !llvm::all_of(Method->parameters(),
                    [](const ParmVarDecl *Each) {
                      return Each->getType()->isIntegerType();
                    }) ||
      Code.isOpen(Call, *Method))
    return std::nullopt;
  Accessor Found;
  Found.Arguments.assign(Call->arg_begin(), Call->arg_end());
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call)) {
    Found.Object = Member->getImplicitObjectArgument();
  } else {
    Found.Object = Found.Arguments.front();
    Found.Arguments.erase(Found.Arguments.begin());
  }
  Found.Object = Found.Object->IgnoreImplicit()->IgnoreParens();
  if (Found.Object->getType()->isPointerType() ||
      !MethodReader(Code.Others.of(*Method), Found).run())
    return std::nullopt;
  return Found;
}

bool readsUnknownMemory(const Expr *Call, const Accessor &Method) {
  return !Method.Reads.empty() && !isOnTensorAccessor(cast<CallExpr>(Call));
}

std::set<Location> readsOfAccessors(const Stmt *Root, const Body &Code) {
  std::set<Location> Sites;
  forEachEvaluated(Root, [&](const Stmt *Node) {
    if (std::optional<Accessor> Method = asAccessor(Node, Code))
      for (const Expr *Read : Method->Reads)
        Sites.insert(Code.Source.locate(accessSite(Read)));
  });
  return Sites;
}

bool isElement(const Expr *Node, const Body &Code) {
  if (accessedPointer(Node) || pointerLoadedBy(Node, Code.Source))
    return true;
  std::optional<Accessor> Method = asAccessor(Node, Code);
  return Method && (Node->isGLValue() ||
                    (isa<CXXOperatorCallExpr>(Node) && !Method->Reads.empty() &&
                     !holdsPointers(Node->getType())));
}

Location siteOf(const Expr *Element, const Body &Code) {
  if (std::optional<Accessor> Method = asAccessor(Element, Code);
      Method && !Element->isGLValue() && !Method->Reads.empty())
    Element = Method->Reads.front();
  return Code.Source.locate(accessSite(Element));
}

} // namespace cuahead
