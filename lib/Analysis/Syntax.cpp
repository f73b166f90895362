#include "Analysis/Syntax.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead {

Expressions hiddenPartsOf(const Stmt *Node) {
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Node))
    return {Argument->getExpr()};
  if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Node))
    return {Member->getExpr()};
  if (const auto *List = dyn_cast<InitListExpr>(Node))
    return {List->getArrayFiller()};
  if (const auto *List = dyn_cast<CXXParenListInitExpr>(Node))
    return {List->getArrayFiller()};
  if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(Node))
    return {Copy->getCommonExpr()->getSourceExpr()};
  Expressions Parts;
  if (const auto *Group = dyn_cast<DeclStmt>(Node))
    for (const Decl *Each : Group->decls())
      if (const auto *Whole = dyn_cast<DecompositionDecl>(Each))
        for (const BindingDecl *Binding : Whole->flat_bindings())
          if (const VarDecl *Holder = Binding->getHoldingVar())
            Parts.push_back(Holder->getInit());
  return Parts;
}

const Stmt *bare(const Stmt *Node) {
  while (isa_and_nonnull<ParenExpr, FullExpr>(Node))
    Node = *Node->child_begin();
  return Node;
}

std::vector<const Stmt *> statementsOf(const Stmt *Node) {
  if (const auto *Block = dyn_cast<CompoundStmt>(Node))
    return {Block->body_begin(), Block->body_end()};
  return {Node};
}

Expressions operandsOf(const Expr *Chain, BinaryOperatorKind Operator) {
  if (!Chain)
    return {};
  Chain = Chain->IgnoreParenImpCasts();
  const auto *Binary = dyn_cast<BinaryOperator>(Chain);
  if (!Binary || Binary->getOpcode() != Operator)
    return {Chain};
  Expressions All = operandsOf(Binary->getLHS(), Operator);
  All.append(operandsOf(Binary->getRHS(), Operator));
  return All;
}

const VarDecl *namedVariable(const Expr *Value) {
  const auto *Use = dyn_cast_or_null<DeclRefExpr>(
      Value ? Value->IgnoreParenImpCasts() : Value);
  return Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
}

Variables namedVariables(const Stmt *Root) {
  Variables Named;
  forEach<DeclRefExpr>(Root, [&](const DeclRefExpr *Use) {
    if (const VarDecl *Variable = namedVariable(Use))
      Named.insert(Variable);
  });
  return Named;
}

const Expr *assignedBy(const Stmt *Node) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
  return nullptr;
}

llvm::SmallVector<Write, 1> writesOf(const Stmt *Node) {
  llvm::SmallVector<Write, 1> Found;
  auto Add = [&](const Expr *Target, const Expr *Source) {
    Found.push_back({namedVariable(Target), Target, Source});
  };
  if (const Expr *Target = assignedBy(Node)) {
    const auto *Plain = dyn_cast<BinaryOperator>(Node);
    Add(Target,
        Plain && Plain->getOpcode() == BO_Assign ? Plain->getRHS() : nullptr);
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node)) {
    if (Call->isAssignmentOp() || Call->getOperator() == OO_PlusPlus ||
        Call->getOperator() == OO_MinusMinus)
      Add(Call->getArg(0),
          Call->getOperator() == OO_Equal ? Call->getArg(1) : nullptr);
  } else if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node)) {
    for (const Expr *Result : Asm->outputs()) {
      for (const Expr *Input : Asm->inputs())
        Add(Result, Input);
      if (Asm->getNumInputs() == 0)
        Add(Result, nullptr);
    }
  } else if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Declared : Group->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        Found.push_back({Variable, nullptr, Variable->getInit()});
  }
  return Found;
}

const Expr *accessedPointer(const Stmt *Node) {
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Node))
    return Subscript->getBase();
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Unary->getOpcode() == UO_Deref ? Unary->getSubExpr() : nullptr;
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    return Member->isArrow() ? Member->getBase() : nullptr;
  return nullptr;
}

bool followsMemberPointer(const Stmt *Node) {
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  return Binary && Binary->isPtrMemOp();
}

const Expr *enclosingObject(const Expr *Part) {
  if (const auto *Member = dyn_cast<MemberExpr>(Part))
    return !Member->isArrow() && isa<FieldDecl>(Member->getMemberDecl()) &&
                   !Member->getMemberDecl()->getType()->isReferenceType()
               ? Member->getBase()->IgnoreParenImpCasts()
               : nullptr;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Part);
  const Expr *Array =
      Element ? Element->getBase()->IgnoreParenImpCasts() : nullptr;
  return Array && Array->getType()->isArrayType() ? Array : nullptr;
}

const Expr *wholeObject(const Expr *Object) {
  Object = Object->IgnoreParens();
  while (const Expr *Outer = enclosingObject(Object))
    Object = Outer;
  return Object;
}

SourceLocation accessSite(const Expr *Access) {
  return isa<UnaryOperator>(Access) ? Access->getBeginLoc()
                                    : Access->getEndLoc();
}

const Stmt *loopBody(const Stmt *Node) {
  if (const auto *For = dyn_cast<ForStmt>(Node))
    return For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Node))
    return While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Node))
    return Do->getBody();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Node))
    return Range->getBody();
  return nullptr;
}

const Expr *loopCondition(const Stmt *Node) {
  if (const auto *For = dyn_cast<ForStmt>(Node))
    return For->getCond();
  if (const auto *While = dyn_cast<WhileStmt>(Node))
    return While->getCond();
  if (const auto *Do = dyn_cast<DoStmt>(Node))
    return Do->getCond();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Node))
    return Range->getCond();
  return nullptr;
}

std::optional<int64_t> constantValue(const Expr *Value,
                                     const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Value || Value->isValueDependent() ||
      !Value->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().extOrTrunc(64).getRawData()[0];
}

int64_t sizeOf(QualType Type, const ASTContext &Context) {
  if (Type->isReferenceType())
    return Context.getTypeSizeInChars(Context.VoidPtrTy).getQuantity();
  if (Type->isDependentType() || Type->isIncompleteType() ||
      Type->isFunctionType() || Type->isPlaceholderType() ||
      !Type->isConstantSizeType())
    return 0;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

bool mayPromoteAsBitField(const Expr *Value) {
  Value = Value->IgnoreParenImpCasts();
  const auto *Choice = dyn_cast<ConditionalOperator>(Value);
  const Expr *Assigned = assignedBy(Value);
  return Value->getSourceBitField() ||
         (Assigned && mayPromoteAsBitField(Assigned)) ||
         (Choice && (mayPromoteAsBitField(Choice->getTrueExpr()) ||
                     mayPromoteAsBitField(Choice->getFalseExpr())));
}

bool isPackedMember(const Expr *Object) {
  return findFirst<Expr>(Object, [](const Expr *Part) {
    if (const auto *Alias = Part->getType()->getAs<TypedefType>();
        Alias && !Alias->isIncompleteType() && !Alias->isDependentType()) {
      const ASTContext &Context = Alias->getDecl()->getASTContext();
      if (Context.getTypeAlign(Alias) <
          Context.getTypeAlign(Alias->getCanonicalTypeInternal()))
        return true;
    }
    const auto *Member = dyn_cast<MemberExpr>(Part);
    const auto *Field =
        dyn_cast_or_null<FieldDecl>(Member ? Member->getMemberDecl() : nullptr);
    return Field && (Field->hasAttr<PackedAttr>() ||
                     Field->getParent()->hasAttr<PackedAttr>() ||
                     Field->getParent()->hasAttr<MaxFieldAlignmentAttr>());
  });
}

bool holdsPointers(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  if (Element->isPointerType() || Element->isReferenceType())
    return true;
  const RecordDecl *Record = Element->getAsRecordDecl();
  if (!Record)
    return false;
  if (!Record->isCompleteDefinition())
    return true;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    if (Class->isDynamicClass() ||
        llvm::any_of(Class->bases(), [](const CXXBaseSpecifier &Base) {
          return holdsPointers(Base.getType());
        }))
      return true;
  return llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
    return holdsPointers(Field->getType());
  });
}

bool mayHoldAddresses(QualType Type, const ASTContext &Context) {
  Type = Context.getBaseElementType(Type);
  if (const auto *Class = Type->getAsCXXRecordDecl();
      Class && !holdsPointers(Type))
    return !Class->bases().empty() ||
           llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
             return mayHoldAddresses(Field->getType(), Context);
           });
  return holdsPointers(Type) || Type->isVoidType() || Type->isCharType() ||
         (Type->isIntegralOrEnumerationType() && sizeOf(Type, Context) >= 8) ||
         (Type->isRecordType() && !Type->getAsCXXRecordDecl());
}

bool isImmutable(QualType Type, const ASTContext &Context) {
  const auto *Class = Context.getBaseElementType(Type)->getAsCXXRecordDecl();
  return Type.isConstant(Context) &&
         !Context.getBaseElementType(Type).isVolatileQualified() &&
         (!Class || (Class->hasDefinition() && !Class->hasMutableFields()));
}

bool startsBlank(const VarDecl &Variable) {
  return !findFirst(Variable.getInit(), [](const Stmt *Node) {
    if (const auto *Integer = dyn_cast<IntegerLiteral>(Node))
      return !Integer->getValue().isZero();
    if (const auto *Number = dyn_cast<FloatingLiteral>(Node))
      return !Number->getValue().isPosZero();
    return !isa<InitListExpr, ImplicitValueInitExpr, ImplicitCastExpr>(Node);
  });
}

bool isPlainData(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (Type.getCanonicalType().isVolatileQualified())
    return false;
  if (!Record || !Record->hasDefinition())
    return Element->isScalarType();
  // These two copy their bits, though they spell that out.
  if (Record->getName() == "__half2" || Record->getName() == "__nv_bfloat162")
    return true;
  return Record->isTriviallyCopyable() && Record->hasSimpleCopyAssignment() &&
         Record->hasSimpleCopyConstructor() && !Record->hasVolatileMember();
}

/// Clang makes a lambda host-device, where nvcc takes the enclosing function's
/// side.
static const FunctionDecl &sideOwner(const FunctionDecl &Function) {
  const auto *Device = Function.getAttr<CUDADeviceAttr>();
  if (!isLambdaCallOperator(&Function) || (Device && !Device->isImplicit()))
    return Function;
  const auto *Outer = dyn_cast<FunctionDecl>(Function.getParent()->getParent());
  return Outer ? sideOwner(*Outer) : Function;
}

bool runsOnDevice(const FunctionDecl &Function) {
  const FunctionDecl &Owner = sideOwner(Function);
  return Owner.hasAttr<CUDADeviceAttr>() || Owner.hasAttr<CUDAGlobalAttr>();
}

bool runsOnHost(const FunctionDecl &Function) {
  return !runsOnDevice(Function) || sideOwner(Function).hasAttr<CUDAHostAttr>();
}

} // namespace cuahead
