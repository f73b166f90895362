#include "Analysis/UnreadTemplates.h"
#include "Analysis/Syntax.h"

using namespace clang;

namespace cuahead {

static const CXXRecordDecl *classOf(const FunctionDecl &Function) {
  return dyn_cast<CXXRecordDecl>(Function.getDeclContext());
}

/// Where a base depends on a parameter, no method is known not to override.
static bool mayBeVirtual(const FunctionDecl &Pattern) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Pattern);
  return Method && Method->isInstance() &&
         !Method->getDescribedFunctionTemplate() &&
         (Method->isVirtual() || Method->getParent()->hasAnyDependentBases());
}

UnreadTemplates::UnreadTemplates(const UserDeclarations &Declared,
                                 const SourceText &Source)
    : Source(Source) {
  for (const NamedDecl *Each : Declared.Named)
    if (isa<ClassTemplateDecl, TypeAliasTemplateDecl>(Each))
      TypeTemplates.insert(Each->getName());
  llvm::DenseSet<const Decl *> HasInstance;
  for (const FunctionDecl *Each : Declared.Functions)
    HasInstance.insert(writtenFunction(*Each).getCanonicalDecl());
  for (const FunctionDecl *Pattern : Declared.Patterns) {
    const CXXRecordDecl *Class = classOf(*Pattern);
    Name Own(Pattern->getNameAsString());
    if (HasInstance.contains(Pattern->getCanonicalDecl())) {
      if (Pattern->getDescribedFunctionTemplate())
        Instantiated.emplace(Own, Pattern);
      continue;
    }
    if (Class && (mayBeVirtual(*Pattern) ||
                  isa<CXXConstructorDecl, CXXDestructorDecl>(Pattern)))
      ByName.emplace(Name(Class->getName()), Pattern);
    // A loop over a range and a structured binding call these.
    if (Class && llvm::is_contained({"begin", "end", "get"}, Own.text()))
      ByOperand.emplace(Name(Class->getName()), Pattern);
    if (Pattern->getIdentifier())
      ByName.emplace(Own, Pattern);
    else if (!Class)
      for (StringRef Word :
           Source.words(Source.extent(Pattern->getParametersSourceRange())))
        ByOperand.emplace(Name(Word), Pattern);
    else if (!Class->isLambda() &&
             !isa<CXXConstructorDecl, CXXDestructorDecl>(Pattern))
      ByOperand.emplace(Name(Class->getName()), Pattern);
  }
}

Mentions UnreadTemplates::read(const FunctionDecl &Pattern) {
  if (!Pattern.getBody() || !Read.insert(&Pattern).second)
    return {};
  Mentions Found;
  const CXXRecordDecl *Class = classOf(Pattern);
  if (mayBeVirtual(Pattern))
    for (const CXXBaseSpecifier &Base : Class->bases())
      llvm::append_range(Found, Source.Inactive.asIfSkipped(
                                    Source.extent(Base.getSourceRange())));
  if (runsOnDevice(Pattern) && !(Class && Class->isLambda()))
    return Found;
  SourceRange Text = Pattern.getBody()->getSourceRange();
  if (FunctionTypeLoc Type = Pattern.getFunctionTypeLoc();
      Type && isa<CXXConstructorDecl>(Pattern))
    Text.setBegin(Type.getRParenLoc());
  llvm::append_range(Found, Source.Inactive.asIfSkipped(Source.extent(Text)));
  // What a class template does to its own members is for `mayRedirect` to tell.
  if (Class && !Pattern.getDescribedFunctionTemplate())
    llvm::erase_if(Found, [&](const Mention &Each) {
      return Class->lookup(&Source.Context.Idents.get(Each.Identifier.text()))
          .find_first<FieldDecl>();
    });
  return Found;
}

Mentions UnreadTemplates::read(const Index &Patterns, Name Key) {
  Mentions Found;
  for (const FunctionDecl *Pattern :
       llvm::make_second_range(llvm::make_range(Patterns.equal_range(Key))))
    llvm::append_range(Found, read(*Pattern));
  return Found;
}

Mentions UnreadTemplates::readUninstantiated(Name Identifier) {
  return read(ByName, Identifier);
}

Mentions UnreadTemplates::readFor(Name Identifier) {
  Mentions Found;
  for (const Index *Patterns : {&Instantiated, &ByName, &ByOperand})
    llvm::append_range(Found, read(*Patterns, Identifier));
  return Found;
}

std::set<Name> UnreadTemplates::spelledBy(const NamedDecl &Named) const {
  SourceRange Tokens;
  if (isa<TemplateDecl>(Named))
    Tokens = Named.getSourceRange();
  else if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
    Tokens = Function->getReturnTypeSourceRange();
  std::set<Name> Found;
  if (Tokens.isValid() && !TypeTemplates.empty())
    for (StringRef Word : Source.words(Source.extent(Tokens)))
      if (TypeTemplates.contains(Word))
        Found.emplace(Word);
  return Found;
}

Mentions UnreadTemplates::readOperatorsOf(const CXXRecordDecl &Class) {
  return Class.isGenericLambda() ? read(*Class.getLambdaCallOperator())
                                 : read(ByOperand, Name(Class.getName()));
}

} // namespace cuahead
