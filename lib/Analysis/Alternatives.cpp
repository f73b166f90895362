#include "Analysis/Alternatives.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Overloads.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

/// The place, and each `#include` that leads to it.
static SmallVector<Location> withIncluders(SourceLocation Place,
                                           const SourceText &Source) {
  SmallVector<Location> Found;
  for (const SourceManager &Sources = Source.Sources; Place.isValid();
       Place =
           Sources.getIncludeLoc(Sources.getFileID(Sources.getFileLoc(Place))))
    Found.push_back(Source.locate(Place));
  return Found;
}

static bool isMadeByMacro(const Decl &Declared, SourceLocation Other,
                          const SourceText &Source) {
  SourceLocation End = Declared.getEndLoc();
  return End.isMacroID() && Declared.getLocation().isMacroID() &&
         comesFromConfigurableMacro(End, Source) &&
         !Source.extent(End).contains(Source.locate(Other));
}

/// Whether a build may have what is at `Other` and lack the declaration.
static bool mayBeAbsent(const Decl &Declared, SourceLocation Other,
                        const SourceText &Source) {
  for (const Location &Place : withIncluders(Declared.getLocation(), Source))
    if (std::optional<Span> Branch = Source.Inactive.branchAround(Place))
      return llvm::none_of(withIncluders(Other, Source),
                           [&](const Location &Each) {
                             return Branch->contains(Each);
                           }) ||
             isMadeByMacro(Declared, Other, Source);
  return isMadeByMacro(Declared, Other, Source);
}

bool isOptional(const NamedDecl &Named, const SourceText &Source) {
  return mayBeAbsent(Named, {}, Source) ||
         comesFromConfigurableMacro(Named.getLocation(), Source) ||
         Source.Inactive.macros().mayDiffer(Named.getNameAsString());
}

static void lookUp(DeclarationName Sought, const DeclContext &Scope,
                   std::vector<const NamedDecl *> &Found) {
  if (Scope.isFunctionOrMethod()) {
    for (const Decl *Each : Scope.decls())
      if (const auto *Named = dyn_cast<NamedDecl>(Each);
          Named && Named->getDeclName() == Sought)
        Found.push_back(Named);
  } else if (!Scope.isTransparentContext()) {
    llvm::append_range(Found, Scope.lookup(Sought));
  }
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Scope);
      Class && Class->hasDefinition())
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (const CXXRecordDecl *Inherited = Base.getType()->getAsCXXRecordDecl())
        lookUp(Sought, *Inherited, Found);
}

/// What it hides, overloads or specialises.
static std::vector<const NamedDecl *> namesakesOf(const NamedDecl &Named) {
  std::vector<const NamedDecl *> Found;
  if (!Named.getDeclName())
    return Found;
  for (const DeclContext *Scope = Named.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    lookUp(Named.getDeclName(), *Scope, Found);
    if (Scope->isFileContext())
      for (const UsingDirectiveDecl *Using : Scope->using_directives())
        lookUp(Named.getDeclName(), *Using->getNominatedNamespace(), Found);
  }
  llvm::erase_if(Found, [&](const NamedDecl *Each) {
    return declaresSameEntity(Each, &Named);
  });
  return Found;
}

static bool hasFallback(const NamedDecl &Named, const SourceText &Source) {
  return mayBeAbsent(Named, {}, Source) &&
         llvm::any_of(namesakesOf(Named), [&](const NamedDecl *Other) {
           return mayBeAbsent(Named, Other->getLocation(), Source);
         });
}

/// Whether a skipped `using namespace` would bring in another of its name.
static bool hasNamesakeInSkippedScope(const NamedDecl &Named,
                                      const SourceText &Source) {
  ASTContext &Context = Source.Context;
  return llvm::any_of(
      Source.Inactive.skippedUsingDirectives(), [&](Words Path) {
        for (const DeclContext *From = Named.getDeclContext(); From;
             From = From->getParent()) {
          const DeclContext *Scope = From->isFileContext() ? From : nullptr;
          for (const Word &Part : Path)
            if (Scope && Part.Kind == tok::raw_identifier)
              Scope = Scope->lookup(&Context.Idents.get(Part.Spelling))
                          .find_first<NamespaceDecl>();
          if (Scope && !Scope->Encloses(Named.getDeclContext()) &&
              !Scope->lookup(Named.getDeclName()).empty())
            return true;
        }
        return false;
      });
}

std::vector<const Declarator *> skippedTwinsOf(const NamedDecl &Named,
                                               const SourceText &Source) {
  std::vector<const Declarator *> Found;
  const auto *Scope = dyn_cast<NamedDecl>(Named.getDeclContext());
  for (const Declarator &Each :
       Source.Inactive.declaratorsOf(Name(Named.getNameAsString())))
    if (Each.Qualifier.empty() || Each.Qualifier == Each.Identifier.text() ||
        (Scope && Scope->getNameAsString() == Each.Qualifier))
      Found.push_back(&Each);
  return Found;
}

bool mayBeReplaced(const NamedDecl &Named, const SourceText &Source) {
  return !Source.isPlatform(Named) &&
         (!Named.getParentFunctionOrMethod() || isa<TypeDecl>(Named)) &&
         (hasFallback(Named, Source) ||
          (!isa<FieldDecl>(Named) &&
           (!skippedTwinsOf(Named, Source).empty() ||
            hasNamesakeInSkippedScope(Named, Source))));
}

bool SourceText::hasAlternative(const NamedDecl &Declaration) const {
  // An `#if` around its whole function chooses the function, and not the local.
  const auto *Owner =
      cast_or_null<Decl>(Declaration.getParentFunctionOrMethod());
  return mayBeReplaced(Declaration, *this) ||
         (!isPlatform(Declaration) &&
          Inactive.hasAlternative(
              Declaration.getNameAsString(), locate(Declaration.getLocation()),
              Owner ? locate(Owner->getLocation()).Offset : 0));
}

std::vector<const NamedDecl *> fallbacksFor(const DeclRefExpr &Use,
                                            const SourceText &Source) {
  const NamedDecl &Named = *Use.getDecl();
  if (Source.isPlatform(Named) ||
      !mayBeAbsent(Named, Use.getLocation(), Source))
    return {};
  std::vector<const NamedDecl *> Found = namesakesOf(Named);
  llvm::erase_if(Found, [&](const NamedDecl *Other) {
    return !mayBeAbsent(Named, Other->getLocation(), Source);
  });
  return Found;
}

bool hasOtherStorage(const DeclaratorDecl &Named, const SourceText &Source) {
  if (Source.isPlatform(Named) || Named.isImplicit() ||
      Named.getLocation().isInvalid())
    return false;
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  // One file defines a global, and the others say `extern` by a macro.
  bool Global = Variable && Variable->isFileVarDecl();
  return Source.Inactive.specifiersMayDiffer(
      Source.locate(Named.getLocation()), isa<ParmVarDecl>(Named),
      [&](const Word &Token) {
        return llvm::is_contained({"static", "thread_local", "__thread",
                                   "__shared__", "volatile", "&", "&&"},
                                  Token.Spelling) ||
               (Token.Spelling == "extern" && !Global);
      });
}

static std::optional<Span> parametersOf(const FunctionDecl &Function,
                                        const SourceText &Source) {
  FunctionTypeLoc Type = Function.getFunctionTypeLoc();
  return Type ? Source.span(Type.getParensRange()) : std::nullopt;
}

/// Whether its words mean what they would in the compiled function.
static bool isWrittenAlike(const Declarator &Twin, const FunctionDecl &Written,
                           const SourceText &Source) {
  std::optional<Span> Parameters = parametersOf(Written, Source);
  return Twin.Parameters && Parameters && !isa<CXXConstructorDecl>(Written) &&
         (!Twin.HasBody || Source.Inactive.isConditional(
                               Source.locate(Written.getLocation()))) &&
         ArrayRef(Source.words(*Parameters)).drop_front().drop_back() ==
             ArrayRef(*Twin.Parameters);
}

bool mayRunOtherCode(const FunctionDecl &Callee, const SourceText &Source) {
  if (Source.isPlatform(Callee) || SourceText::isHelper(Callee) ||
      Callee.isImplicit() || Callee.hasAttr<CUDAGlobalAttr>() ||
      isArithmeticOnObjects(Callee))
    return false;
  const FunctionDecl &Written =
      writtenFunction(Callee.isDefined() ? *Callee.getDefinition() : Callee);
  if (llvm::any_of(Written.parameters(), [&](const ParmVarDecl *Each) {
        return hasOtherStorage(*Each, Source);
      }))
    return true;
  std::vector<const Declarator *> Twins = skippedTwinsOf(Written, Source);
  if (llvm::any_of(Twins, [&](const Declarator *Twin) {
        return !isWrittenAlike(*Twin, Written, Source) &&
               (!mapsValues(Callee) ||
                (Twin->Parameters &&
                 llvm::is_contained(*Twin->Parameters, "&")));
      }))
    return true;
  if (mapsValues(Callee))
    return false;
  // With no twin in sight, another file has the definition.
  return hasFallback(Written, Source) ||
         hasNamesakeInSkippedScope(Written, Source) ||
         (Twins.empty() && Written.isExternallyVisible() &&
          mayBeAbsent(Written, Written.getFirstDecl()->getLocation(), Source));
}

static bool hasOtherHead(const CXXRecordDecl &Class, const SourceText &Source) {
  SourceLocation Keyword = Class.getInnerLocStart(),
                 Brace = Class.getBraceRange().getBegin();
  if (Keyword.isInvalid() || Brace.isInvalid())
    return false;
  Span Head = Source.extent({Keyword, Brace});
  return comesFromConfigurableMacro(Keyword, Source) ||
         Source.holdsDirective(Head) ||
         llvm::any_of(Source.words(Head), [&](StringRef Macro) {
           const Macros &Defined = Source.Inactive.macros();
           return Defined.mayDiffer(Macro) &&
                  Defined.mayExpandTo(Macro, [](const Word &Token) {
                    return Token.Kind == tok::colon || Token.Kind == tok::comma;
                  });
         });
}

/// What runs, or shares memory, without being named.
static bool actsUnnamed(const Decl &Member, bool HoldsPointers) {
  const FunctionDecl *Function = Member.getAsFunction();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Function);
  if (Method && (Method->isVirtual() || isa<CXXDestructorDecl>(Method)))
    return true;
  return HoldsPointers && ((Function && !Function->getIdentifier()) ||
                           isa<IndirectFieldDecl, UsingDecl>(Member));
}

static bool hasOtherSpecialMembers(const CXXRecordDecl &Class,
                                   bool HoldsPointers,
                                   const SourceText &Source) {
  if (!Source.Inactive.declaratorsOf(Name("~" + Class.getNameAsString()))
           .empty())
    return true;
  if (HoldsPointers &&
      (mayBeReplaced(Class, Source) || hasOtherHead(Class, Source)))
    return true;
  for (const Declarator &Skipped :
       Source.Inactive.declaratorsIn(Source.extent(Class.getBraceRange()))) {
    StringRef Word = Skipped.Identifier.text();
    std::vector<const NamedDecl *> Hidden;
    lookUp(&Source.Context.Idents.get(Word), Class, Hidden);
    if (Word.starts_with("~") || Word == "virtual" ||
        (HoldsPointers &&
         (Word.starts_with("operator") || Word == "union" || Word == "this" ||
          llvm::any_of(Hidden, [](const NamedDecl *Each) {
            const auto *Field = dyn_cast<FieldDecl>(Each);
            return Field ? holdsPointers(Field->getType())
                         : isa<CXXRecordDecl>(Each);
          }))))
      return true;
  }
  return llvm::any_of(Class.decls(), [&](const Decl *Member) {
    if (const auto *Field = dyn_cast<FieldDecl>(Member);
        Field && HoldsPointers &&
        (hasOtherStorage(*Field, Source) || hasFallback(*Field, Source)))
      return true;
    return (!Member->isImplicit() || isa<IndirectFieldDecl>(Member)) &&
           actsUnnamed(*Member, HoldsPointers) &&
           mayBeAbsent(*Member, Class.getLocation(), Source);
  });
}

bool mayBehaveOtherwise(const CXXRecordDecl &Class, const SourceText &Source) {
  const CXXRecordDecl *Whole = Class.getDefinition();
  if (!Whole)
    return false;
  auto OfPart = [&](QualType Type) {
    const CXXRecordDecl *Part =
        Source.Context.getBaseElementType(Type)->getAsCXXRecordDecl();
    return Part && mayBehaveOtherwise(*Part, Source);
  };
  const CXXRecordDecl *Pattern = Whole->getTemplateInstantiationPattern();
  return (!Source.isPlatform(*Whole) && !Whole->isLambda() &&
          hasOtherSpecialMembers(
              Pattern ? *Pattern : *Whole,
              holdsPointers(Source.Context.getCanonicalTagType(Whole)),
              Source)) ||
         llvm::any_of(
             Whole->bases(),
             [&](const auto &Base) { return OfPart(Base.getType()); }) ||
         llvm::any_of(Whole->fields(), [&](const auto *Field) {
           return OfPart(Field->getType());
         });
}

} // namespace cuahead
