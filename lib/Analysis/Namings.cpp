#include "Analysis/Namings.h"
#include "Analysis/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuahead {

static Name keyOf(const CXXRecordDecl &Class, const SourceText &Source) {
  const CXXRecordDecl *Pattern = Class.getTemplateInstantiationPattern();
  Location Where = Source.locate((Pattern ? *Pattern : Class).getLocation());
  return Name(llvm::formatv("{0}:{1}", Where.File.text(), Where.Offset).str());
}

static const CXXRecordDecl *classOf(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()
                                   ->getPointeeOrArrayElementType()
                                   ->getAsCXXRecordDecl();
  return Class ? Class->getDefinition() : nullptr;
}

std::set<Name> namingKeysOf(const FunctionDecl &Function,
                            const SourceText &Source) {
  if (Function.getIdentifier())
    return {Name(Function.getName())};
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function))
    return {keyOf(*Method->getParent(), Source)};
  std::set<Name> Keys;
  for (const ParmVarDecl *Each : Function.parameters())
    if (const CXXRecordDecl *Class = classOf(Each->getType()))
      Keys.insert(keyOf(*Class, Source));
  return Keys;
}

namespace {

class Accountant {
public:
  Accountant(const UserDeclarations &Declared, Bodies &Indexed)
      : Declared(Declared), Source(Indexed.Source), Indexed(Indexed) {}

  void run(ArrayRef<Name> Files, Namings &Found);

private:
  void declare(const NamedDecl &Each);
  void addClass(StringRef Word, const CXXRecordDecl *Class);
  void read(const Stmt *Node, const FunctionDecl *Within);
  void distrust(const Span &Text);
  void settle(const NamedDecl &Named, SourceLocation Place) {
    if (Named.getIdentifier() && Place.isValid() &&
        Functions.contains(Named.getName()))
      Settled.insert(Source.locate(Place));
  }

  const UserDeclarations &Declared;
  const SourceText &Source;
  Bodies &Indexed;
  /// Where each name of a device function is defined or declared.
  llvm::StringMap<std::set<SourceLocation>> Functions;
  /// The classes that a name of a class, an alias or an object stands for.
  llvm::StringMap<std::set<const CXXRecordDecl *>> Classes;
  std::set<Location> Settled, Distrusted;
};

void Accountant::addClass(StringRef Word, const CXXRecordDecl *Class) {
  if (Class && !Source.isSystem(*Class) && Classes[Word].insert(Class).second)
    for (const CXXBaseSpecifier &Base : Class->bases())
      addClass(Word, classOf(Base.getType()));
}

void Accountant::declare(const NamedDecl &Each) {
  settle(Each, Each.getLocation());
  if (const auto *Function = dyn_cast<FunctionDecl>(&Each)) {
    if (isTemplateExplicitInstantiationOrSpecialization(
            Function->getTemplateSpecializationKind()))
      settle(Each, Function->getPointOfInstantiation());
    addClass(Each.getName(), classOf(Function->getReturnType()));
  } else if (const auto *Value = dyn_cast<ValueDecl>(&Each)) {
    addClass(Each.getName(), classOf(Value->getType()));
  } else if (const auto *Alias = dyn_cast<TypedefNameDecl>(&Each)) {
    addClass(Each.getName(), classOf(Alias->getUnderlyingType()));
  } else if (const auto *Class = dyn_cast<CXXRecordDecl>(&Each)) {
    addClass(Each.getName(), Class->getDefinition());
  }
}

/// Another build compiles the text, and other instances of what it names.
void Accountant::distrust(const Span &Text) {
  for (const Word &Token : Source.Inactive.codeIn(Text))
    if (Token.Kind == tok::raw_identifier &&
        Distrusted.insert(Token.Where).second)
      for (const FunctionDecl *Template : Declared.Templates)
        if (Template->getIdentifier() && Template->getName() == Token.Spelling)
          distrust(Source.extent(Template->getBody()->getSourceRange()));
}

void Accountant::read(const Stmt *Node, const FunctionDecl *Within) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (const auto *Use = dyn_cast<DeclRefExpr>(Node))
    settle(*Use->getDecl(), Use->getLocation());
  else if (const auto *Member = dyn_cast<MemberExpr>(Node))
    settle(*Member->getMemberDecl(), Member->getMemberLoc());

  const auto *Call = dyn_cast<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (auto Namesakes = Callee && Callee->getIdentifier()
                           ? Functions.find(Callee->getName())
                           : Functions.end();
      Within && Namesakes != Functions.end() &&
      (Namesakes->second.size() > 1 || Source.isSystem(*Callee)) &&
      Indexed.of(*Within).mayBindOtherwise(Call))
    Distrusted.insert(Source.locate(Call->getCallee()->getExprLoc()));

  if (const auto *If = dyn_cast<IfStmt>(Node);
      If && If->isConstexpr() &&
      certaintyOf(If->getCond(), Source) == Certainty::PerBuild)
    for (const Stmt *Branch : {If->getThen(), If->getElse()})
      if (Branch && If->getNondiscardedCase(Source.Context) != Branch)
        distrust(Source.extent(Branch->getSourceRange()));
  for (const Stmt *Child : Node->children())
    read(Child, Within);
}

void Accountant::run(ArrayRef<Name> Files, Namings &Found) {
  for (const NamedDecl *Each : Declared.Named)
    if (const auto *Function = dyn_cast<FunctionDecl>(Each);
        Function && runsOnDevice(*Function))
      Functions.try_emplace(Each->getName());
  for (const NamedDecl *Each : Declared.Named) {
    declare(*Each);
    if (auto Known = Functions.find(Each->getName());
        Known != Functions.end() && isa<FunctionDecl>(Each))
      Known->second.insert(writtenFunction(*cast<FunctionDecl>(Each))
                               .getCanonicalDecl()
                               ->getLocation());
  }
  for (const FunctionDecl *Each : Declared.Functions) {
    read(Each->getBody(), Each);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Each))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        read(Initializer->getInit(), Each);
  }
  for (const VarDecl *Each : Declared.Globals)
    read(Each->getInit(), nullptr);

  for (Name File : Files) {
    for (const Word &Token : Source.Inactive.codeIn({File, 0, ~0U})) {
      if (!Functions.contains(Token.Spelling))
        continue;
      if (!Settled.contains(Token.Where) || Distrusted.contains(Token.Where))
        Found.Loose[Name(Token.Spelling)].insert(Token.Where);
      else if (isHeader(File.text()))
        Found.Settled.insert(Token.Where);
    }
    for (const Mention &Named : Source.Inactive.mentionsIn({File, 0, ~0U}))
      for (const CXXRecordDecl *Class : Classes.lookup(Named.Identifier.text()))
        Found.Loose[keyOf(*Class, Source)].insert(Named.Where);
  }
}

} // namespace

void findNamings(const UserDeclarations &Declared, ArrayRef<Name> Files,
                 Bodies &Indexed, Namings &Found) {
  Accountant(Declared, Indexed).run(Files, Found);
}

} // namespace cuahead
