#include "Rules/Loops/Names.h"
#include "Analysis/Constants.h"

using namespace clang;

namespace cuahead {

static std::string spell(const SourceText &Source, TypeLoc Type) {
  Type = Type.getUnqualifiedLoc();
  std::optional<Span> Written = Source.span(Type.getSourceRange());
  // Other declarators wrap around the name, and qualifiers have no location.
  bool Simple =
      Type.getAs<BuiltinTypeLoc>() || Type.getAs<TypedefTypeLoc>() ||
      Type.getAs<UsingTypeLoc>() ||
      Type.getAs<SubstTemplateTypeParmTypeLoc>() ||
      Type.getAs<TemplateSpecializationTypeLoc>() ||
      (Type.getAs<TagTypeLoc>() && !Type.getAs<TagTypeLoc>().isDefinition());
  if (!Written || !Simple || Source.text(*Written).contains_insensitive("\n") ||
      Source.text(*Written).contains("const") ||
      Source.text(*Written).contains("__restrict") ||
      Source.text(*Written).contains("__attribute"))
    return "auto";
  return Source.text(*Written).str();
}

std::string spellType(const SourceText &Source, const Expr *Load) {
  Load = objectLoadedBy(Load, Source);
  const Expr *Pointer = isa<MemberExpr>(Load) ? nullptr
                        : isa<CallExpr>(Load) ? pointerLoadedBy(Load, Source)
                                              : accessedPointer(Load);
  if (!Pointer)
    return "auto";
  PointerStep Step = stepBack(Pointer);
  while (Step.Is == PointerStep::Sum)
    Step = stepBack(Step.From);
  const auto *Member = dyn_cast<MemberExpr>(Step.Self);
  const DeclaratorDecl *Base = Step.Variable;
  if (Member)
    Base = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Base || !(Member || Step.Variable->hasLocalStorage()) ||
      !Base->getTypeSourceInfo() || Source.hasAlternative(*Base) ||
      (Member && certaintyOfType(Member, Source) != Certainty::Fixed))
    return "auto";
  auto Written = Base->getTypeSourceInfo()
                     ->getTypeLoc()
                     .getUnqualifiedLoc()
                     .getAs<PointerTypeLoc>();
  // A name in a class may mean something else here.
  if (!Written ||
      (Member &&
       (!Written.getPointeeLoc().getUnqualifiedLoc().getAs<BuiltinTypeLoc>() ||
        Written.getBeginLoc().isMacroID())))
    return "auto";
  return spell(Source, Written.getPointeeLoc());
}

std::string spellType(const SourceText &Source, const VarDecl &Variable) {
  return Source.hasAlternative(Variable)
             ? "auto"
             : spell(Source, Variable.getTypeSourceInfo()->getTypeLoc());
}

Text spellElementType(const LoopContext &Context, const Expr *Load,
                      const Span &Written) {
  const SourceText &Source = Context.Rule.Source;
  QualType Type = Load->getType().getUnqualifiedType();
  if (const auto *Class = Type->getAsCXXRecordDecl();
      Class && !Source.isPlatform(*Class) &&
      (!Class->hasTrivialDefaultConstructor() ||
       !Class->hasTrivialCopyAssignment()))
    return {};
  if (std::string Spelled = spellType(Source, Load); Spelled != "auto")
    return Spelled;
  if (Type->isBuiltinType() && isa<BuiltinType>(Type) &&
      certaintyOfType(Load, Source) == Certainty::Fixed)
    return Type.getAsString(Source.Context.getPrintingPolicy());
  // The body's own integers are not in scope yet, and any other will do.
  Cuts Made;
  for (const VarDecl *Variable : namedVariables(Load))
    if (Context.Values.declarationOf(Variable))
      for (const Expr *Use : Context.Code.references(Variable)) {
        if (!Context.Code.encloses(Load, Use))
          continue;
        if (Use->getBeginLoc().isMacroID() ||
            !Variable->getType()->isIntegerType())
          return {};
        Made[Source.extent(Use->getSourceRange())] = "0";
      }
  return "cuahead::Value<decltype(" + copyWith(Made, Written) + ")>";
}

std::string stemOf(const Expr *Access) {
  const auto *Base =
      findFirst<Expr>(wholeObject(Access), [&](const Expr *Part) {
        const auto *Member = dyn_cast<MemberExpr>(Part);
        return (isa<DeclRefExpr>(Part)
                    ? namedVariable(Part) != nullptr
                    : Member && Part != Access &&
                          isa<FieldDecl>(Member->getMemberDecl())) &&
               (holdsPointers(Part->getType()) ||
                Part->getType()->isArrayType());
      });
  std::string Stem =
      Base ? Base->getReferencedDeclOfCallee()
                 ? cast<NamedDecl>(Base->getReferencedDeclOfCallee())
                       ->getName()
                       .rtrim('_')
                       .str()
                 : ""
           : "";
  if (const auto *Field = dyn_cast<MemberExpr>(Access->IgnoreParens()))
    Stem += "_" + Field->getMemberDecl()->getName().trim('_').str();
  return Stem.empty() || Stem.starts_with('_') ? "value" + Stem : Stem;
}

Namer::Namer(const LoopContext &Context, ArrayRef<const Expr *> Accesses)
    : Context(Context) {
  for (const Expr *Access : Accesses) {
    std::string Stem = stemOf(Access);
    ++Siblings[Stem];
    for (const VarDecl *Variable : namedVariables(Access))
      ++Naming[{Stem, Variable}];
  }
}

/// What tells it from the other accesses of its array, if anything does.
std::string Namer::detailOf(const Expr *Access) const {
  std::string Stem = stemOf(Access);
  if (Siblings.lookup(Stem) < 2)
    return "";
  const Stmt *User = Context.Code.parent(Access);
  while (isa_and_nonnull<CastExpr, CXXConstructExpr>(User))
    User = Context.Code.parent(User);
  if (const auto *Group = dyn_cast_or_null<DeclStmt>(User);
      Group && Group->isSingleDecl())
    return cast<NamedDecl>(Group->getSingleDecl())->getName().trim('_').str();
  for (const VarDecl *Variable : llvm::reverse(namedVariables(Access)))
    if (auto Known = Naming.find({Stem, Variable});
        Known != Naming.end() && Known->second == 1 &&
        Variable != Context.Counted.Counter.Variable)
      return Variable->getName().trim('_').str();
  const auto *Element = dyn_cast<ArraySubscriptExpr>(wholeObject(Access));
  const auto *Sum = dyn_cast_or_null<BinaryOperator>(
      Element ? Element->getIdx()->IgnoreParenImpCasts() : nullptr);
  const auto *Literal = dyn_cast_or_null<IntegerLiteral>(
      Sum && Sum->isAdditiveOp() ? Sum->getRHS()->IgnoreImpCasts() : nullptr);
  if (!Literal || Literal->getLocation().isMacroID() ||
      Literal->getValue().isZero())
    return "";
  bool Up = Sum->getOpcode() == BO_Add;
  return Literal->getValue().isOne()
             ? (Up ? "next" : "prev")
             : (Up ? "plus" : "minus") +
                   llvm::toString(Literal->getValue(), 10, false);
}

std::string Namer::name(const Expr *Access, StringRef Suffix) {
  std::string Stem = stemOf(Access), Detail = detailOf(Access);
  StringRef Counter = Context.Counted.Counter.Variable->getName().trim('_');
  if (!Detail.empty())
    Stem += "_" + Detail;
  else if (Suffix.empty() && !isa<MemberExpr>(Access))
    Suffix = Stem == Counter || Counter.empty() ? "value" : Counter;
  if (!Suffix.empty())
    Stem += "_" + Suffix.str();
  for (int &Number = Tries[Stem];;) {
    std::string Chosen = Context.Rule.unusedName(
        ++Number == 1 ? Stem : Stem + "_" + std::to_string(Number));
    if (Given.insert(Chosen).second)
      return Chosen;
  }
}

} // namespace cuahead
