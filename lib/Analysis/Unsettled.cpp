#include "Analysis/Unsettled.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Bindings.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Overloads.h"
#include "Analysis/Syntax.h"
#include "Analysis/Torch.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuahead {

/// Whether it matters to a declaration or a type that a build adds or drops it.
static bool matters(const Word &Token, bool OfFunction,
                    const SourceText &Source) {
  static const llvm::StringSet<> Neutral = {"void",
                                            "bool",
                                            "char",
                                            "short",
                                            "int",
                                            "long",
                                            "signed",
                                            "unsigned",
                                            "float",
                                            "double",
                                            "true",
                                            "false",
                                            "sizeof",
                                            "alignas",
                                            "typedef",
                                            "using",
                                            "typename",
                                            "inline",
                                            "extern",
                                            "noexcept",
                                            "__restrict__",
                                            "__restrict",
                                            "__attribute__",
                                            "__declspec",
                                            "__inline__",
                                            "__inline",
                                            "__forceinline__",
                                            "__noinline__",
                                            "__launch_bounds__",
                                            "__align__",
                                            "_Pragma",
                                            "static_cast",
                                            "__device__",
                                            "__constant__"};
  static const llvm::StringSet<> NeutralOfFunction = {
      "static", "constexpr", "explicit", "__host__", "__global__"};
  static const llvm::StringSet<> Attributes = {
      "packed", "__packed__", "pack", "cleanup", "__shared__", "__managed__"};
  StringRef Word = Token.Spelling;
  if (Token.Kind != tok::raw_identifier)
    return Word.starts_with("\"pack");
  if (Neutral.contains(Word) || Source.Inactive.macros().isDefined(Word) ||
      (OfFunction && NeutralOfFunction.contains(Word)))
    return false;
  IdentifierInfo &Known = Source.Context.Idents.get(Word);
  if (Known.getTokenID() != tok::identifier || Attributes.contains(Word))
    return true;
  DeclContextLookupResult Found =
      Source.Context.getTranslationUnitDecl()->lookup(&Known);
  return Found.empty() ? Source.Inactive.isInCode(Word)
                       : llvm::any_of(Found, [&](const NamedDecl *Each) {
                           return !Source.isPlatform(*Each);
                         });
}

static bool macroMatters(StringRef Macro, bool OfFunction,
                         const SourceText &Source) {
  return Source.Inactive.macros().mayDifferBy(Macro, [&](const Word &Token) {
    return matters(Token, OfFunction, Source);
  });
}

/// `Anchor` is in every build that has the text.
static bool differs(Words Text, const Location &Anchor, bool OfFunction,
                    const SourceText &Source) {
  return llvm::any_of(Text, [&](const Word &Token) {
    std::optional<Span> Branch = Source.Inactive.branchAround(Token.Where);
    return macroMatters(Token.Spelling, OfFunction, Source) ||
           (Branch && !Branch->contains(Anchor) &&
            (llvm::is_contained({"*", "&", "&&", "=", ":"}, Token.Spelling) ||
             matters(Token, OfFunction, Source)));
  });
}

/// Whether some macro without arguments that brings the token passes the test.
static bool comesFromAlias(SourceLocation Token, const SourceText &Source,
                           llvm::function_ref<bool(StringRef)> Passes) {
  const SourceManager &Sources = Source.Sources;
  const Macros &Defined = Source.Inactive.macros();
  while (Token.isMacroID()) {
    if (Sources.isMacroArgExpansion(Token)) {
      Token = Sources.getImmediateSpellingLoc(Token);
      continue;
    }
    StringRef Macro = Lexer::getImmediateMacroName(
        Token, Sources, Source.Context.getLangOpts());
    if (Defined.isDefined(Macro) && !Defined.takesArguments(Macro) &&
        Passes(Macro))
      return true;
    Token = Sources.getImmediateExpansionRange(Token).getBegin();
  }
  return false;
}

static bool differs(SourceRange Tokens, const SourceText &Source) {
  if (Tokens.isInvalid())
    return false;
  if (std::optional<Span> Range = Source.span(Tokens))
    return differs(Source.Inactive.codeIn(*Range), {Range->File, Range->Begin},
                   false, Source);
  auto Matters = [&](StringRef Macro) {
    return macroMatters(Macro, false, Source);
  };
  return comesFromAlias(Tokens.getBegin(), Source, Matters) ||
         comesFromAlias(Tokens.getEnd(), Source, Matters);
}

static bool differs(const TypeSourceInfo *Written, const SourceText &Source) {
  return Written && differs(Written->getTypeLoc().getSourceRange(), Source);
}

/// The words that say what it is, without its value or its body.
static std::vector<Word> headOf(const NamedDecl &Named,
                                const SourceText &Source) {
  Location Place = Source.locate(Named.getLocation());
  std::vector<Word> Head =
      withoutValues(Source.Inactive.wordsUpTo(Place, isa<ParmVarDecl>(Named)));
  Words Rest = Source.Inactive.codeIn({Place.File, Place.Offset + 1, ~0U})
                   .take_until(isDelimiter);
  if (const auto *Function = dyn_cast<FunctionDecl>(&Named)) {
    // Its qualifiers. Each parameter speaks for itself.
    FunctionTypeLoc Type = Function->getFunctionTypeLoc();
    if (Type && Function->doesThisDeclarationHaveABody() &&
        Function->getBody() && !isa<CXXConstructorDecl>(Named))
      llvm::append_range(
          Head,
          Source.Inactive
              .codeIn({Place.File, Source.extent(Type.getRParenLoc()).End,
                       Source.extent(Function->getBody()->getBeginLoc()).Begin})
              .take_until(isDelimiter));
  } else if (isa<FieldDecl>(Named)) {
    llvm::append_range(Head, withoutValues(Rest));
  } else if (!isa<ValueDecl>(Named)) {
    llvm::append_range(Head, Rest);
  }
  // Attributes may follow a class.
  if (const auto *Class = dyn_cast<RecordDecl>(&Named);
      Class && Class->getBraceRange().isValid())
    llvm::append_range(
        Head, Source.Inactive
                  .codeIn({Place.File,
                           Source.extent(Class->getBraceRange()).End, ~0U})
                  .take_until(isDelimiter));
  return Head;
}

/// Whether skipped text declares it with other words that matter.
static bool hasOtherTwin(const NamedDecl &Named, Words Head,
                         const SourceText &Source) {
  std::string Own = Named.getNameAsString();
  auto Essence = [&](Words Text) {
    std::multiset<StringRef> Found;
    for (const Word &Token : Text)
      if (Token.Spelling != Own && Token.Spelling != "static" &&
          (llvm::is_contained({"*", "&", "&&", ":"}, Token.Spelling) ||
           matters(Token, false, Source)))
        Found.insert(Token.Spelling == "constexpr" ? "const" : Token.Spelling);
    return Found;
  };
  return llvm::any_of(
      skippedTwinsOf(Named, Source), [&](const Declarator *Twin) {
        return (!isa<FieldDecl>(Named) ||
                Source
                    .extent(cast<FieldDecl>(Named).getParent()->getBraceRange())
                    .contains(Twin->Where)) &&
               Essence(Head) != Essence(isa<ValueDecl>(Named)
                                            ? withoutValues(Twin->Head)
                                            : Twin->Head);
      });
}

/// An enumerator has no type before it.
static bool isVariable(const Declarator *Twin) {
  Words Before = Words(Twin->Head).take_while([&](const Word &Token) {
    return Token.Where != Twin->Where;
  });
  return !Before.empty() && Before.back().Kind != tok::comma;
}

static bool isInlineByChoice(const NamespaceDecl &Space,
                             const SourceText &Source) {
  return Space.isInline() &&
         (Source.hasAlternative(Space) ||
          Source.Inactive.specifiersMayDiffer(
              Source.locate(Space.getLocation()), /*IsParameter=*/false,
              [](const Word &Token) { return Token.Spelling == "inline"; }));
}

static bool isInChosenNamespace(const NamedDecl &Named,
                                const SourceText &Source) {
  for (const DeclContext *Scope = Named.getDeclContext();
       Scope && !Scope->isFunctionOrMethod(); Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
        Space && (Source.Inactive.isUsedByChoice(Space->getName()) ||
                  isInlineByChoice(*Space->getFirstDecl(), Source)))
      return true;
  return false;
}

static bool hasUnsettledParts(const CXXRecordDecl &Class,
                              const SourceText &Source) {
  return Class.hasDefinition() &&
         (llvm::any_of(Class.getDefinition()->bases(),
                       [&](const auto &Base) {
                         return isUnsettled(Base.getType(), Source);
                       }) ||
          llvm::any_of(Class.getDefinition()->fields(),
                       [&](const FieldDecl *Field) {
                         return !Field->getType()->isPointerType() &&
                                isUnsettled(*Field, Source);
                       }));
}

/// A build may add or drop whole parameters, since its calls must say so too.
static bool hasOtherParameters(const FunctionDecl &Function,
                               const SourceText &Source) {
  FunctionTypeLoc Type = Function.getFunctionTypeLoc();
  std::optional<Span> List =
      Type ? Source.span(Type.getParensRange()) : std::nullopt;
  bool Chosen = List && Source.holdsDirective(*List);
  return llvm::any_of(Function.parameters(), [&](const ParmVarDecl *Each) {
    return isUnsettled(*Each, Source) ||
           (Chosen && (Each->hasDefaultArg() ||
                       llvm::count_if(Source.Inactive.codeIn(*List),
                                      [&](const Word &Token) {
                                        return Token.Spelling ==
                                               Each->getName();
                                      }) > 1));
  });
}

/// The members of a skipped definition are not read, and may be packed,
/// bit-fields or references.
static bool isDefinedTwice(const RecordDecl &Class, const SourceText &Source) {
  const NamedDecl *Alias = Class.getTypedefNameForAnonDecl();
  return llvm::any_of(skippedTwinsOf(Alias ? *Alias : Class, Source),
                      [](const Declarator *Twin) { return !Twin->Parameters; });
}

static bool isDeclaredOtherwise(const NamedDecl &Named,
                                const SourceText &Source) {
  if (Named.getLocation().isInvalid() || Named.isImplicit())
    return false;
  // What a macro declares as a whole is read with its other definitions.
  if (Named.getLocation().isMacroID() && !Source.span(Named.getLocation()))
    return isa<DeclaratorDecl>(Named) &&
           differs(cast<DeclaratorDecl>(Named).getTypeSourceInfo(), Source);
  Location Place = Source.locate(Named.getLocation());
  std::vector<Word> Head = headOf(Named, Source);
  if (differs(Head, Place, isa<FunctionDecl>(Named), Source))
    return true;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
    return hasOtherParameters(*Function, Source);
  if (const auto *Class = dyn_cast<RecordDecl>(&Named))
    return Source.Inactive.mayBePacked(Place) || isDefinedTwice(*Class, Source);
  if (isa<EnumConstantDecl>(Named))
    return llvm::any_of(skippedTwinsOf(Named, Source), isVariable);
  if (isa<FieldDecl>(Named))
    return hasOtherTwin(Named, Head, Source);
  return !isa<TagDecl>(Named) && mayBeReplaced(Named, Source) &&
         (skippedTwinsOf(Named, Source).empty() ||
          hasOtherTwin(Named, Head, Source));
}

static bool findUnsettled(const NamedDecl &Named, const SourceText &Source) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Named);
      Class && !Class->isLambda() && hasUnsettledParts(*Class, Source))
    return true;
  if (Source.isPlatform(Named) || SourceText::isHelper(Named) ||
      (isa<FunctionDecl>(Named) &&
       isTorchArithmetic(cast<FunctionDecl>(Named))))
    return false;
  if (const auto *Generic = dyn_cast<TemplateDecl>(&Named))
    return Generic->getTemplatedDecl() &&
           isUnsettled(*Generic->getTemplatedDecl(), Source);
  if (const auto *Shadow = dyn_cast<UsingShadowDecl>(&Named))
    return isUnsettled(*Shadow->getIntroducer(), Source);
  if (const auto *Alias = dyn_cast<NamespaceAliasDecl>(&Named);
      Alias && isUnsettled(*Alias->getAliasedNamespace(), Source))
    return true;
  if (isa<NamespaceDecl>(Named))
    return false;
  if (const auto *Value = dyn_cast<ValueDecl>(&Named);
      Value && isUnsettled(Value->getType(), Source))
    return true;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
    return isInChosenNamespace(Named, Source) ||
           isDeclaredOtherwise(writtenFunction(Function->isDefined()
                                                   ? *Function->getDefinition()
                                                   : *Function),
                               Source);
  return isInChosenNamespace(Named, Source) ||
         isDeclaredOtherwise(Named, Source);
}

bool isUnsettled(const NamedDecl &Named, const SourceText &Source) {
  // A class that refers to itself finds this entry false.
  if (auto [Entry, New] = Source.Unsettled.try_emplace(&Named); !New)
    return Entry->second;
  bool Found = findUnsettled(Named, Source);
  return Source.Unsettled[&Named] = Found;
}

static bool isUnsettled(NestedNameSpecifier Scope, const SourceText &Source) {
  if (Scope.getKind() == NestedNameSpecifier::Kind::Type)
    return isUnsettled(QualType(Scope.getAsType(), 0), Source);
  if (Scope.getKind() != NestedNameSpecifier::Kind::Namespace)
    return false;
  auto [Space, Prefix] = Scope.getAsNamespaceAndPrefix();
  return isUnsettled(*Space, Source) || isUnsettled(Prefix, Source);
}

/// Whether a value that varies decides more than a size, as in
/// `std::conditional_t<IN_PLACE, float &, float>` or `cuda::barrier<SCOPE>`.
static bool choosesBehaviour(const TemplateSpecializationType &Instance,
                             const SourceText &Source) {
  auto Varies = [&](const TemplateArgument &Each) {
    return Each.getKind() == TemplateArgument::Expression &&
           !Source.Sources.isInSystemHeader(Each.getAsExpr()->getExprLoc()) &&
           certaintyOf(Each.getAsExpr(), Source) != Certainty::Fixed;
  };
  auto IsSpecial = [](const TemplateArgument &Each) {
    return Each.getKind() == TemplateArgument::Type &&
           (Each.getAsType()->isReferenceType() ||
            Each.getAsType().isVolatileQualified());
  };
  auto IsScope = [](const TemplateArgument &Each) {
    const TagDecl *Kind = Each.getKind() == TemplateArgument::Expression
                              ? Each.getAsExpr()->getType()->getAsTagDecl()
                              : nullptr;
    return Kind && Kind->getName() == "thread_scope";
  };
  bool HasSpecial = llvm::any_of(Instance.template_arguments(), IsSpecial);
  return llvm::any_of(Instance.template_arguments(),
                      [&](const TemplateArgument &Each) {
                        return (HasSpecial || IsScope(Each)) && Varies(Each);
                      });
}

bool isUnsettled(QualType Type, const SourceText &Source) {
  if (Type.isNull())
    return false;
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
      Class && Class->hasDefinition() &&
      (holdsPointers(Type) || Class->isPolymorphic()) &&
      isChosenByBuild(Type, Source))
    return true;
  for (;;) {
    const clang::Type *Own = Type.getTypePtr();
    if (isUnsettled(Own->getPrefix(), Source))
      return true;
    if (const auto *Alias = dyn_cast<TypedefType>(Own);
        Alias && isUnsettled(*Alias->getDecl(), Source))
      return true;
    if (const auto *Used = dyn_cast<UsingType>(Own);
        Used && isUnsettled(*Used->getDecl(), Source))
      return true;
    if (const auto *Instance = dyn_cast<TemplateSpecializationType>(Own)) {
      const TemplateDecl *Generic =
          Instance->getTemplateName().getAsTemplateDecl();
      if (choosesBehaviour(*Instance, Source) ||
          (isa_and_nonnull<TypeAliasTemplateDecl>(Generic) &&
           isUnsettled(*Generic->getTemplatedDecl(), Source)) ||
          llvm::any_of(Instance->template_arguments(),
                       [&](const TemplateArgument &Each) {
                         return Each.getKind() == TemplateArgument::Type &&
                                isUnsettled(Each.getAsType(), Source);
                       }))
        return true;
    }
    QualType Next = Own->getLocallyUnqualifiedSingleStepDesugaredType();
    if (Next.getTypePtr() == Own)
      break;
    Type = Next;
  }
  if (const auto *Function = dyn_cast<FunctionProtoType>(Type))
    return isUnsettled(Function->getReturnType(), Source) ||
           llvm::any_of(Function->param_types(), [&](QualType Each) {
             return isUnsettled(Each, Source);
           });
  if (const TagDecl *Tag = Type->getAsTagDecl())
    return isUnsettled(*Tag, Source);
  return isUnsettled(Type->isArrayType()
                         ? cast<ArrayType>(Type)->getElementType()
                         : Type->getPointeeType(),
                     Source);
}

bool isNamedByFlag(const Expr *Use, const SourceText &Source) {
  const Decl *Named = isa<DeclRefExpr, MemberExpr>(Use)
                          ? Use->getReferencedDeclOfCallee()
                          : nullptr;
  const auto *Function = dyn_cast_or_null<FunctionDecl>(Named);
  const auto *Object = dyn_cast_or_null<ValueDecl>(Named);
  return (Function ? !mapsValues(*Function)
                   : Object && holdsPointers(Object->getType())) &&
         comesFromAlias(Use->getExprLoc(), Source, [&](StringRef Macro) {
           const Macros &Defined = Source.Inactive.macros();
           // One that holds statements is no name.
           return Defined.isSettable(Macro) &&
                  !Defined.mayExpandTo(Macro, [](const Word &Token) {
                    return isDelimiter(Token) || Token.Kind == tok::equal;
                  });
         });
}

static const TypeSourceInfo *writtenTypeOf(const Expr *Value) {
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
    return Cast->getTypeInfoAsWritten();
  if (const auto *New = dyn_cast<CXXNewExpr>(Value))
    return New->getAllocatedTypeSourceInfo();
  if (const auto *Made = dyn_cast<CXXTemporaryObjectExpr>(Value))
    return Made->getTypeSourceInfo();
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Value))
    return Literal->getTypeSourceInfo();
  const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Value);
  return Size && Size->isArgumentType() ? Size->getArgumentTypeInfo() : nullptr;
}

bool isUnsettled(const Stmt *Node, const SourceText &Source) {
  if (isa<DeclStmt>(Node))
    return llvm::any_of(writesOf(Node), [&](const Write &Declared) {
      return isUnsettled(*Declared.Variable, Source);
    });
  const auto *Value = dyn_cast<Expr>(Node);
  if (!Value)
    return false;
  if (isUnsettled(Value->getType(), Source) ||
      differs(writtenTypeOf(Value), Source) || isNamedByFlag(Value, Source))
    return true;
  // A type's range leaves out the qualifiers before it.
  if (const auto *Cast = dyn_cast<CStyleCastExpr>(Value))
    return differs({Cast->getLParenLoc(), Cast->getRParenLoc()}, Source);
  if (const auto *Cast = dyn_cast<CXXNamedCastExpr>(Value))
    return differs(Cast->getAngleBrackets(), Source);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Value))
    return Source.mayDiffer(Source.extent(Lambda->getIntroducerRange())) &&
           Lambda->getBeginLoc().isFileID();
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value))
    return isUnsettled(*Construct->getConstructor(), Source);
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    return isUnsettled(*Member->getMemberDecl(), Source);
  const auto *Use = dyn_cast<DeclRefExpr>(Value);
  return Use &&
         (isUnsettled(*Use->getDecl(), Source) ||
          isUnsettled(*Use->getFoundDecl(), Source) ||
          isUnsettled(Use->getQualifier(), Source) ||
          differs(Use->getQualifierLoc().getSourceRange(), Source) ||
          llvm::any_of(
              Use->template_arguments(), [&](const TemplateArgumentLoc &Each) {
                const TypeSourceInfo *Written = Each.getTypeSourceInfo();
                return Written && (differs(Written, Source) ||
                                   isUnsettled(Written->getType(), Source));
              }));
}

} // namespace cuahead
