#include "Rules/Loops/Elements.h"
#include "Analysis/Constants.h"
#include "Analysis/Purity.h"
#include "Analysis/Torch.h"
#include "Analysis/Use.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

static bool isDeviceVariable(const VarDecl &Variable) {
  bool MutableStatic =
      Variable.isStaticLocal() &&
      !isImmutable(Variable.getType(), Variable.getASTContext());
  return (Variable.hasAttr<CUDADeviceAttr>() || MutableStatic) &&
         !Variable.hasAttr<CUDASharedAttr>() &&
         !Variable.hasAttr<CUDAConstantAttr>();
}

static bool mayBeGlobal(const Expr *Element) {
  const Expr *Pointer = accessedPointer(Element);
  if (!Pointer)
    return true;
  if (!Pointer->getType()->isPointerType())
    return false;
  Pointer = Pointer->IgnoreParenImpCasts();
  if (!Pointer->getType()->isArrayType())
    return !isa<CXXThisExpr>(Pointer);
  if (const VarDecl *Array = namedVariable(Pointer))
    return isDeviceVariable(*Array);
  // A part of a larger element belongs to the access to that.
  return !isa<StringLiteral>(Pointer) && !isa<MemberExpr>(Pointer) &&
         !accessedPointer(Pointer);
}

/// One that does nothing but write its target, as a statement of its own.
static const Expr *assignmentTo(const Expr *Part, const Body &Code) {
  const auto *User = dyn_cast_or_null<Expr>(Code.parent(Part));
  if (!User || !Code.isDiscarded(User) || isa<Expr>(Code.parent(User)) ||
      User->getBeginLoc().isMacroID() || User->getExprLoc().isMacroID())
    return nullptr;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(User))
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        !Callee ||
        !(Callee->isTrivial() || Code.Source.isPlatform(*Callee) ||
          isTorchArithmetic(*Callee)) ||
        !worksOnOperands(Call, Code))
      return nullptr;
  SmallVector<Write, 1> Writes = writesOf(User);
  return Writes.size() == 1 && Writes.front().Target->IgnoreParens() == Part
             ? User
             : nullptr;
}

static void collect(const Stmt *Node, const Body &Code, bool Nested,
                    std::vector<Touch> &Found) {
  if (!Node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
    return;
  const Stmt *Inner = Node;
  if (const auto *Element = dyn_cast<Expr>(Node);
      Element && isElement(Element, Code) && mayBeGlobal(Element)) {
    Touch Made{Element, Code.outermostPart(Element)};
    Made.Nested = Nested;
    if (Element->isGLValue()) {
      Made.Assignment = assignmentTo(Made.Part, Code);
      Made.Loads = Made.Assignment ? !writesOf(Made.Assignment).front().Source
                                   : isRead(Made.Part, Code) &&
                                         !Made.Part->getType()->isArrayType();
    } else {
      Made.Part = Element;
      Made.Loads = true;
    }
    // The `a[i]` of `__ldg(&a[i])` is the same access.
    if (const Expr *Object = objectLoadedBy(Element, Code.Source);
        Object != Element)
      Inner = wholeObject(Object);
    Found.push_back(Made);
  }
  for (const Stmt *Child : Inner->children())
    collect(Child, Code, Nested || loopBody(Node), Found);
}

std::vector<Touch> touchesIn(const Stmt *Root, const Body &Code) {
  std::vector<Touch> Found;
  collect(Root, Code, false, Found);
  return Found;
}

std::set<Location> whereStored(const Touch &Made, const SourceText &Source) {
  return {Source.locate(Made.Assignment->getBeginLoc()),
          Source.locate(Made.Assignment->getExprLoc())};
}

bool makesOneOf(const Stmt *Node, ArrayRef<const Expr *> Assignments) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Node))
    return makesOneOf(If->getThen(), Assignments) &&
           makesOneOf(If->getElse(), Assignments);
  if (isa_and_nonnull<CompoundStmt>(Node))
    return llvm::any_of(Node->children(), [&](const Stmt *Each) {
      return makesOneOf(Each, Assignments);
    });
  return Node && llvm::is_contained(Assignments, bare(Node));
}

/// Such a load is written elsewhere, so it is no touch.
static bool loadsByDefault(const Stmt *Node, const Body &Code) {
  const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Node);
  const auto *Member = dyn_cast<CXXDefaultInitExpr>(Node);
  return findFirst<Expr>(Argument ? Argument->getExpr()
                         : Member ? Member->getExpr()
                                  : nullptr,
                         [&](const Expr *Each) {
                           return isElement(Each, Code) && mayBeGlobal(Each);
                         });
}

static std::optional<Reason> hiddenWorkOf(const Stmt *Node, const Body &Code) {
  auto Because = [&](const Twine &Text) {
    return Code.Source.reason(Node->getBeginLoc(), Text);
  };
  if (isa<AsmStmt, LambdaExpr, AtomicExpr, CXXNewExpr, CXXDeleteExpr,
          CXXBindTemporaryExpr, VAArgExpr, CXXThisExpr>(Node) ||
      followsMemberPointer(Node))
    return Because("its body does more than compute");
  if (loadsByDefault(Node, Code))
    return Because("a default argument or initialiser loads from memory");
  if (isa<CallExpr, CXXConstructExpr>(Node) &&
      !worksOnOperands(cast<Expr>(Node), Code) &&
      !pointerLoadedBy(Node, Code.Source) && !asAccessor(Node, Code))
    return Because(
        "'" +
        Code.Source.quote(isa<CallExpr>(Node) && !isa<CXXOperatorCallExpr>(Node)
                              ? cast<CallExpr>(Node)->getCallee()
                              : Node) +
        "' may do more than compute");
  for (const Write &Made : writesOf(Node))
    if (!Made.Target && (!Made.Variable->hasLocalStorage() ||
                         Made.Variable->hasAttr<CleanupAttr>() ||
                         Made.Variable->getType().isDestructedType()))
      return Because("'" + Made.Variable->getName() + "' is no plain variable");
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const ValueDecl *Named = Member ? Member->getMemberDecl()
                           : isa<DeclRefExpr>(Node)
                               ? cast<DeclRefExpr>(Node)->getDecl()
                               : nullptr;
  const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
  // An array that is passed by reference is no touch, whatever is read of it.
  const auto *User = dyn_cast_or_null<CastExpr>(Code.parent(Node));
  bool Decays = User && User->getCastKind() == CK_ArrayToPointerDecay;
  if (Named &&
      (Named->getType()->isReferenceType() || isa<BindingDecl>(Named) ||
       (Variable && isDeviceVariable(*Variable) && !Decays &&
        !isImmutable(Variable->getType(), Code.Context))))
    return Because("'" + Named->getName() + "' may be in global memory");
  return std::nullopt;
}

std::optional<Reason> findHiddenWork(const Stmt *Root, const Body &Code) {
  std::optional<Reason> Found;
  for (const Mention &Named : Code.uncompiledIn(Root))
    if (Named.Acts || Named.Dereferences)
      return Reason{Named.Where,
                    "code that is not compiled here may do more than compute"};
  forEachEvaluated(Root, [&](const Stmt *Node) {
    if (!Found)
      Found = hiddenWorkOf(Node, Code);
  });
  for (const Touch &Made : touchesIn(Root, Code))
    if (!Found && Made.isOpen())
      Found = Code.Source.reason(Made.Part->getBeginLoc(),
                                 "'" + Code.Source.quote(Made.Part) +
                                     "' is more than loaded or stored");
  return Found;
}

std::optional<Reason> checkType(const Expr *Part, const Body &Code) {
  constexpr int64_t Largest = 32;
  const SourceText &Source = Code.Source;
  QualType Type = Part->getType();
  const auto *Class = Type->getAsCXXRecordDecl();
  if (Type.isVolatileQualified())
    return Source.reason(Part->getBeginLoc(), "it is volatile");
  if (Part->refersToBitField() || Code.mayBePacked(Part) ||
      (Class &&
       (!Class->hasDefaultConstructor() || Class->hasMutableFields() ||
        Type->castAs<RecordType>()->hasConstFields() ||
        (!Class->isTriviallyCopyable() && !Source.isPlatform(*Class)))))
    return Source.reason(Part->getBeginLoc(),
                         "its type cannot be copied plainly");
  if (sizeOf(Type, Source.Context) > Largest)
    return Source.reason(Part->getBeginLoc(),
                         "it is larger than " + Twine(Largest) + " bytes");
  return std::nullopt;
}

std::optional<Span> spanOf(const Expr *Part, const Body &Code) {
  const SourceText &Source = Code.Source;
  if (comesFromConfigurableMacro(Part->getExprLoc(), Source) ||
      comesFromConfigurableMacro(Part->getEndLoc(), Source) ||
      (Part->getBeginLoc().isMacroID() &&
       Source.Sources.isMacroArgExpansion(Part->getBeginLoc())))
    return std::nullopt;
  // Parentheses matter only where they complete a macro.
  std::optional<Span> Written = Source.span(Part);
  return Written ? Written : Source.span(Code.withParentheses(Part));
}

} // namespace cuahead
