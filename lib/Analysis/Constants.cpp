#include "Analysis/Constants.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Syntax.h"
#include "Analysis/Unsettled.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuahead {

bool comesFromConfigurableMacro(SourceLocation Token,
                                const SourceText &Source) {
  const SourceManager &Sources = Source.Sources;
  while (Token.isMacroID()) {
    if (Sources.isMacroArgExpansion(Token)) {
      Token = Sources.getImmediateSpellingLoc(Token);
      continue;
    }
    if (Source.Inactive.macros().isConfigurable(Lexer::getImmediateMacroName(
            Token, Sources, Source.Context.getLangOpts())))
      return true;
    Token = Sources.getImmediateExpansionRange(Token).getBegin();
  }
  return false;
}

bool hasTypeOfBuild(const Expr *Value, const SourceText &Source) {
  if (Value->getType()->getAs<TypedefType>() &&
      certaintyOf(Value->getType(), Source) == Certainty::PerBuild)
    return true;
  const Expr *Giver = Value->IgnoreParenImpCasts();
  if (const auto *Call = dyn_cast<CallExpr>(Giver))
    Giver = Call->getCallee();
  else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Giver))
    Giver = Element->getBase();
  const auto *Cast = dyn_cast<ExplicitCastExpr>(Giver);
  const auto *Named =
      dyn_cast_or_null<DeclaratorDecl>(Giver->getReferencedDeclOfCallee());
  const TypeSourceInfo *Written = Cast    ? Cast->getTypeInfoAsWritten()
                                  : Named ? Named->getTypeSourceInfo()
                                          : nullptr;
  if (!Written)
    return false;
  TypeLoc Innermost = Written->getTypeLoc();
  while (Innermost.getNextTypeLoc())
    Innermost = Innermost.getNextTypeLoc();
  return comesFromConfigurableMacro(Innermost.getBeginLoc(), Source) ||
         comesFromConfigurableMacro(Innermost.getEndLoc(), Source);
}

bool hasOtherMembers(const TagDecl &Tag, const SourceText &Source) {
  if (Source.isPlatform(Tag))
    return false;
  Span Whole = Source.extent(Tag.getSourceRange());
  return Source.hasAlternative(Tag) || Source.holdsDirective(Whole) ||
         !Source.Inactive.fragmentsIn(Whole).empty();
}

namespace {

class Search {
public:
  explicit Search(const SourceText &Source) : Source(Source) {}

  void visit(const Stmt *Root) {
    forEachEvaluated(Root, [&](const Stmt *Node) {
      if (const auto *Value = dyn_cast<Expr>(Node);
          Value && Found != Certainty::PerBuild)
        inspect(Value);
    });
  }

  void visit(const TemplateArgumentLoc &Argument) {
    inspectTokens(Argument.getSourceRange());
    inspect(Argument.getArgument());
  }

  void visit(QualType Type) { inspect(Type); }
  void visit(const TemplateArgument &Argument) { inspect(Argument); }

  void visitTypes(const Expr *Root) {
    forEach<Expr>(Root, [&](const Expr *Value) {
      inspect(Value->getType());
      // `#` spells whatever a flag gives a macro.
      note(isa<StringLiteral>(Value) && Value->getExprLoc().isMacroID() &&
               Source.Sources.isWrittenInScratchSpace(
                   Source.Sources.getSpellingLoc(Value->getExprLoc())),
           Certainty::PerBuild);
      if (Value->children().empty() ||
          isa<ExplicitCastExpr, CXXTemporaryObjectExpr>(Value))
        inspectTokens(Value->getSourceRange());
      const auto *Named =
          dyn_cast_or_null<DeclaratorDecl>(Value->getReferencedDeclOfCallee());
      if (!Named || !Named->getTypeSourceInfo() || Source.isPlatform(*Named) ||
          !Typed.insert(Named).second)
        return;
      inspectDeclaration(*Named);
      inspectTokens(Named->getTypeSourceInfo()->getTypeLoc().getSourceRange());
      inspectBounds(Named->getTypeSourceInfo());
      // A list gives an array its length.
      if (isa<VarDecl>(Named) &&
          Named->getTypeSourceInfo()->getType()->isIncompleteArrayType())
        inspectTokens(Named->getSourceRange());
      if (isa<VarDecl>(Named) && Named->getType()->getContainedDeducedType())
        visitTypes(cast<VarDecl>(Named)->getInit());
    });
  }

  Certainty Found = Certainty::Fixed;

private:
  void note(bool Applies, Certainty Level) {
    if (Applies)
      Found = Found | Level;
  }

  /// What its size and its members' offsets depend on.
  void inspectLayout(QualType Type) {
    inspect(Type);
    const RecordDecl *Record =
        Source.Context.getBaseElementType(Type)->getAsRecordDecl();
    if (!Record || !Record->isCompleteDefinition() ||
        !Typed.insert(Record).second)
      return;
    note(hasOtherMembers(*Record, Source) || isUnsettled(*Record, Source),
         Certainty::PerBuild);
    if (!Source.isPlatform(*Record))
      inspectTokens(Record->getSourceRange());
    for (const FieldDecl *Field : Record->fields()) {
      inspectLayout(Field->getType());
      inspectBounds(Field->getTypeSourceInfo());
    }
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        inspectLayout(Base.getType());
  }

  void inspectBounds(const TypeSourceInfo *Written) {
    for (TypeLoc Level = Written ? Written->getTypeLoc() : TypeLoc(); Level;
         Level = Level.getNextTypeLoc())
      if (auto Array = Level.getAs<ArrayTypeLoc>())
        visit(Array.getSizeExpr());
  }

  void inspect(const Expr *Value) {
    note(isUnsettled(Value, Source) ||
             (isa<DeclRefExpr>(Value) && Value->getType()->isIntegerType() &&
              hasTypeOfBuild(Value, Source)),
         Certainty::PerBuild);
    if (!isa<ImplicitCastExpr>(Value))
      note(comesFromConfigurableMacro(Value->getExprLoc(), Source),
           Certainty::PerBuild);
    // Types, template arguments and macros that choose among their arguments
    // show in the tokens alone.
    if (Value->children().empty() || isa<ExplicitCastExpr>(Value))
      if (std::optional<Span> Written = Source.span(Value))
        note(Source.mayDiffer(*Written), Certainty::PerBuild);
    note(isa<CXXNoexceptExpr>(Value), Certainty::PerBuild);
    note(isa<SubstNonTypeTemplateParmExpr, SizeOfPackExpr, TypeTraitExpr,
             ConceptSpecializationExpr, RequiresExpr>(Value),
         Certainty::PerInstance);
    if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Value)) {
      inspectLayout(Size->getTypeOfArgument());
      if (Size->isArgumentType())
        inspectBounds(Size->getArgumentTypeInfo());
      else
        visitTypes(Size->getArgumentExpr());
    } else if (const auto *Offset = dyn_cast<OffsetOfExpr>(Value)) {
      inspectLayout(Offset->getTypeSourceInfo()->getType());
    } else if (const auto *Trait = dyn_cast<TypeTraitExpr>(Value)) {
      for (const TypeSourceInfo *Each : Trait->getArgs())
        inspectLayout(Each->getType());
    } else if (const auto *Member = dyn_cast<MemberExpr>(Value)) {
      visitTypes(Member->getBase());
      inspectNamed(Member->getMemberDecl());
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value)) {
      inspectLayout(Construct->getType());
      inspectNamed(Construct->getConstructor());
    } else if (const auto *Call = dyn_cast<CallExpr>(Value)) {
      if (Call->getDirectCallee() &&
          Call->getDirectCallee()->isTemplateInstantiation())
        for (const Expr *Each : Call->arguments()) {
          visitTypes(Each);
          inspectTraits(Each->getType());
        }
    } else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      inspect(Cast->getTypeAsWritten());
    else if (const auto *Use = dyn_cast<DeclRefExpr>(Value))
      inspect(*Use);
  }

  void inspectTokens(SourceRange Tokens) {
    note(Tokens.isValid() && Source.mayDiffer(Source.extent(Tokens)),
         Certainty::PerBuild);
  }

  void inspect(const TemplateArgument &Argument) {
    if (Argument.getKind() == TemplateArgument::Type) {
      inspect(Argument.getAsType());
      inspectTraits(Argument.getAsType());
    } else if (Argument.getKind() == TemplateArgument::Expression) {
      visit(Argument.getAsExpr());
    } else if (Argument.getKind() == TemplateArgument::Pack) {
      for (const TemplateArgument &Each : Argument.pack_elements())
        inspect(Each);
    }
  }

  /// What a template may ask of a class: its constants, its types and which
  /// members it has.
  void inspectTraits(QualType Type) {
    const CXXRecordDecl *Class = userClassOf(Type);
    if (!Class || !Asked.insert(Class).second)
      return;
    note(hasOtherMembers(*Class, Source), Certainty::PerBuild);
    for (const Decl *Member : Class->decls())
      if (const auto *Alias = dyn_cast<TypedefNameDecl>(Member)) {
        inspectTokens(Alias->getSourceRange());
        inspect(TemplateArgument(Alias->getUnderlyingType()));
      } else if (const auto *Constant = dyn_cast<VarDecl>(Member)) {
        inspectNamed(Constant);
      } else if (const auto *Method = dyn_cast<CXXMethodDecl>(Member);
                 Method && Method->isStatic() && Method->isConstexpr()) {
        inspectNamed(Method);
      } else if (const auto *Values = dyn_cast<EnumDecl>(Member)) {
        for (const EnumConstantDecl *Each : Values->enumerators())
          inspectNamed(Each);
      }
    for (const CXXBaseSpecifier &Base : Class->bases())
      inspect(TemplateArgument(Base.getType()));
  }

  /// A trait's value most often comes from its base.
  void inspectBases(QualType Type) {
    if (const CXXRecordDecl *Class = userClassOf(Type))
      for (const CXXBaseSpecifier &Base : Class->bases()) {
        inspect(Base.getType());
        inspectBases(Base.getType());
      }
  }

  const CXXRecordDecl *userClassOf(QualType Type) const {
    const CXXRecordDecl *Class = Type.getNonReferenceType()
                                     ->getPointeeOrArrayElementType()
                                     ->getAsCXXRecordDecl();
    return Class && Class->hasDefinition() && !Class->isLambda() &&
                   !Source.isPlatform(*Class)
               ? Class->getDefinition()
               : nullptr;
  }

  void inspect(QualType Type) {
    if (!Inspected.insert(Type.getTypePtr()).second)
      return;
    note(Type->getAs<SubstTemplateTypeParmType>() ||
             Type->getAs<TemplateSpecializationType>(),
         Certainty::PerInstance);
    if (const auto *Instance = Type->getAs<TemplateSpecializationType>())
      for (const TemplateArgument &Argument : Instance->template_arguments())
        inspect(Argument);
    if (const auto *Alias = Type->getAs<TypedefType>()) {
      inspectDeclaration(*Alias->getDecl());
      note(Source.mayDiffer(Source.extent(Alias->getDecl()->getSourceRange())),
           Certainty::PerBuild);
      if (NestedNameSpecifier Scope = Alias->getQualifier();
          Scope.getKind() == NestedNameSpecifier::Kind::Type)
        inspect(QualType(Scope.getAsType(), 0));
      inspectBounds(Alias->getDecl()->getTypeSourceInfo());
      inspect(Alias->desugar());
    } else if (const ArrayType *Array = Type->getAsArrayTypeUnsafe()) {
      inspect(Array->getElementType());
    } else if (Type->isPointerType() || Type->isReferenceType()) {
      inspect(Type->getPointeeType());
    } else if (const TagDecl *Tag = Type->getAsTagDecl()) {
      note(Source.hasAlternative(*Tag), Certainty::PerBuild);
    }
  }

  void inspectDeclaration(const NamedDecl &Named) {
    note(Source.hasAlternative(Named), Certainty::PerBuild);
    note(isa<VarTemplateSpecializationDecl>(Named), Certainty::PerInstance);
    for (const DeclContext *Scope = Named.getDeclContext(); Scope;
         Scope = Scope->getParent())
      note(isa<ClassTemplateSpecializationDecl>(Scope), Certainty::PerInstance);
  }

  void inspect(const DeclRefExpr &Use) {
    const ValueDecl *Named = Use.getDecl();
    note(!fallbacksFor(Use, Source).empty(), Certainty::PerBuild);
    note(Use.hasExplicitTemplateArgs(), Certainty::PerInstance);
    for (const TemplateArgumentLoc &Argument : Use.template_arguments())
      inspect(Argument.getArgument());
    if (NestedNameSpecifier Scope = Use.getQualifier();
        Scope && Scope.getKind() == NestedNameSpecifier::Kind::Type) {
      note(!isa<EnumConstantDecl>(Named), Certainty::PerInstance);
      inspect(QualType(Scope.getAsType(), 0));
      inspectBases(QualType(Scope.getAsType(), 0));
    }
    inspectNamed(Named);
  }

  /// Each declaration has a search of its own, once. One that leads back to a
  /// search under way goes through that declaration itself.
  void inspectNamed(const ValueDecl *Named) {
    if (!Seen.insert(Named).second)
      return;
    if (Source.Certainties.try_emplace(Named).second) {
      Search Own(Source);
      Own.Seen.insert(Named);
      Own.inspectDefinition(Named);
      Source.Certainties[Named] = Own.Found;
    }
    if (std::optional<Certainty> Known = Source.Certainties.lookup(Named))
      note(true, *Known);
    else
      inspectDefinition(Named);
  }

  void inspectDefinition(const ValueDecl *Named) {

    inspectDeclaration(*Named);
    if (Source.isPlatform(*Named))
      return;
    if (const auto *Variable = dyn_cast<VarDecl>(Named)) {
      if (const Expr *Value = Variable->getAnyInitializer();
          Value && Variable->getType().isConstQualified()) {
        note(Source.holdsDirective(Source.extent(Variable->getSourceRange())),
             Certainty::PerBuild);
        visit(Value);
      }
    } else if (const auto *Function = dyn_cast<FunctionDecl>(Named)) {
      note(Function->isTemplateInstantiation(), Certainty::PerInstance);
      if (const Stmt *Code = Function->getBody();
          Code && Code->getSourceRange().isValid())
        note(Source.holdsDirective(Source.extent(Code->getSourceRange())) ||
                 Source.mayDiffer(Source.extent(Code->getSourceRange())),
             Certainty::PerBuild);
      visit(Function->getBody());
    } else if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Named)) {
      // With no value of its own, it counts on from those before it.
      note(!Enumerator->getInitExpr() &&
               hasOtherMembers(*cast<EnumDecl>(Enumerator->getDeclContext()),
                               Source),
           Certainty::PerBuild);
      for (const EnumConstantDecl *Each :
           cast<EnumDecl>(Enumerator->getDeclContext())->enumerators())
        if (Each == Enumerator || !Enumerator->getInitExpr())
          visit(Each->getInitExpr());
    }
  }

  const SourceText &Source;
  llvm::SmallDenseSet<const Decl *> Seen, Typed, Asked;
  llvm::SmallDenseSet<const Type *> Inspected;
};

} // namespace

Certainty certaintyOf(const Expr *Value, const SourceText &Source) {
  if (isa<IntegerLiteral>(Value) && Value->getExprLoc().isFileID())
    return Source.Inactive.fragmentsIn(Source.extent(Value->getExprLoc()))
                   .empty()
               ? Certainty::Fixed
               : Certainty::PerBuild;
  Search Parts(Source);
  Parts.visit(Value);
  return Parts.Found;
}

Certainty certaintyOf(const TemplateArgumentLoc &Argument,
                      const SourceText &Source) {
  Search Parts(Source);
  Parts.visit(Argument);
  return Parts.Found;
}

Certainty certaintyOfArguments(const FunctionDecl &Instance,
                               const SourceText &Source) {
  Search Parts(Source);
  if (const TemplateArgumentList *Arguments =
          Instance.getTemplateSpecializationArgs())
    for (const TemplateArgument &Each : Arguments->asArray())
      Parts.visit(Each);
  return Parts.Found;
}

Certainty certaintyOf(QualType Type, const SourceText &Source) {
  Search Parts(Source);
  Parts.visit(Type);
  return Parts.Found;
}

Certainty certaintyOfType(const Expr *Value, const SourceText &Source) {
  Search Parts(Source);
  Parts.visitTypes(Value);
  return Parts.Found;
}

} // namespace cuahead
