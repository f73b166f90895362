// What changes a variable.
#include "Analysis/Accessors.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Body.h"
#include "Analysis/Use.h"

using namespace clang;

namespace cuahead {

void Body::findContested() {
  auto Consider = [&](const VarDecl *Variable) {
    if (!hasOtherStorage(*Variable, Source))
      return;
    Contested.insert(Variable);
    // It may be a reference to one of these.
    if (Variable->isLocalVarDecl())
      Contested.insert_range(namedVariables(Variable->getInit()));
  };
  llvm::for_each(llvm::make_first_range(Declarations), Consider);
  llvm::for_each(Function.parameters(), Consider);
  for (const auto &[Named, Uses] : References) {
    if (!Named)
      continue;
    if (Named->isFileVarDecl())
      Consider(Named);
    for (const Expr *Use : Uses)
      for (const NamedDecl *Other :
           fallbacksFor(*cast<DeclRefExpr>(Use), Source))
        Contested.insert_range(std::array<const NamedDecl *, 2>{Named, Other});
  }
}

void Body::classify(const Expr *Reference, Changes &Found) const {
  bool InLambda =
      cast<DeclRefExpr>(Reference)->refersToEnclosingVariableOrCapture();
  Found.Captured |= InLambda;
  for (const Expr *Object = Reference; Object;) {
    Object = outermostPart(Object);
    Use Made = useOf(Object, *this);
    if (Made.Is == Use::Ignored || Made.Is == Use::Read ||
        Made.Is == Use::Capture)
      return;
    if (Made.Is == Use::Pass && !Made.Position &&
        asAccessor(Made.Call, *this)) {
      if (Made.Call->isPRValue() && holdsPointers(Made.Call->getType()))
        Found.View = Reference;
      return;
    }
    if (Made.Is == Use::Write && !InLambda) {
      Found.Writes.push_back(parent(Object));
    } else if (Made.Is != Use::Part || !Made.Next->isGLValue()) {
      Found.Escape = Reference;
      Found.OnlyElsewhere = Made.OnlyElsewhere;
      return;
    }
    Object = Made.Next;
  }
}

/// The innermost statement, other than an expression, that holds the offset.
static const Stmt *statementAt(unsigned Offset, const Body &Code) {
  const Stmt *Found = Code.Function.getBody();
  forEach(Found, [&](const Stmt *Node) {
    if (isa<Expr>(Node) || Node->getSourceRange().isInvalid())
      return;
    if (Span Range = Code.Source.extent(Node->getSourceRange());
        Range.Begin < Offset && Offset < Range.End)
      Found = Node;
  });
  return Found;
}

const Changes &Body::changesOf(const VarDecl *Variable) const {
  auto [Entry, New] = Changed.try_emplace(Variable);
  Changes &Found = Entry->second;
  if (!New)
    return Found;
  for (const Expr *Reference : references(Variable))
    classify(Reference, Found);
  if (!Found.Escape && !Found.Writes.empty())
    Found.Escape = Found.View;
  if (!Found.Escape && Contested.contains(Variable)) {
    Found.Escape = references(Variable).empty() ? Function.getBody()
                                                : references(Variable).front();
    Found.OnlyElsewhere = true;
  }
  if (isImmutable(Variable->getType(), Context))
    return Found;
  for (const Mention &Named : uncompiledMentionsOf(Variable)) {
    if (Named.Harmless || !(Named.Acts || Named.TakesAddresses))
      continue;
    const Stmt *Around = statementAt(Named.ActsAt, *this);
    if (Named.TakesAddresses || inLambda(Around) ||
        !Variable->getType()->isScalarType())
      Found.Escape = Around;
    else
      Found.Writes.push_back(Around);
  }
  return Found;
}

bool Body::isPlain(const VarDecl *Variable) const {
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->getType()->isReferenceType() ||
      Variable->getType().isVolatileQualified() || Contested.contains(Variable))
    return false;
  // A lambda's capture keeps its value from one call to the next.
  bool Own = declaration(Variable) ||
             llvm::is_contained(Function.parameters(), Variable);
  return isImmutable(Variable->getType(), Context) ||
         (Own && !changesOf(Variable).Escape);
}

const Expr *Body::fixedValue(const VarDecl *Variable) const {
  return neverChanges(Variable) && !isa<ParmVarDecl>(Variable) &&
                 Variable->getType()->isScalarType() &&
                 !Source.hasAlternative(*Variable)
             ? Variable->getInit()
             : nullptr;
}

} // namespace cuahead
