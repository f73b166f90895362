#include "Analysis/SkippedCallees.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Api.h"
#include "Analysis/Syntax.h"
#include "Analysis/Unsettled.h"

using namespace clang;

namespace cuahead {

SkippedCallees::SkippedCallees(const UserDeclarations &Declared,
                               const SourceText &Source)
    : Source(Source) {
  for (const NamedDecl *Each : Declared.Named)
    Own[Each->getName()].push_back(Each);
}

ArrayRef<const NamedDecl *>
SkippedCallees::declarationsOf(Name Identifier) const {
  auto Found = Own.find(Identifier.text());
  return Found == Own.end() ? ArrayRef<const NamedDecl *>()
                            : ArrayRef(Found->second);
}

static bool mayTakeOtherParameters(const FunctionDecl &Function,
                                   const SourceText &Source) {
  return llvm::any_of(Function.redecls(), [&](const FunctionDecl *Each) {
    FunctionTypeLoc Type = Each->getFunctionTypeLoc();
    if (!Type || Type.getLParenLoc().isInvalid())
      return true;
    Span Text = Source.extent(Type.getParensRange());
    return Source.holdsDirective(Text) ||
           llvm::any_of(Source.words(Text), [&](StringRef Macro) {
             return Source.Inactive.macros().mayDifferBy(
                 Macro, [](const Word &Token) {
                   return llvm::is_contained(
                       {tok::amp, tok::ampamp, tok::comma}, Token.Kind);
                 });
           });
  });
}

std::optional<SkippedCallees::Functions>
SkippedCallees::find(Name Identifier) const {
  const InactiveText &Inactive = Source.Inactive;
  StringRef Word = Identifier.text();
  if (Inactive.macros().isDefined(Word) || Inactive.mayDeclare(Word) ||
      Inactive.mayRedefine(Word) ||
      !Inactive.declaratorsOf(Identifier).empty() ||
      !Inactive.skippedUsingDirectives().empty())
    return std::nullopt;
  llvm::SetVector<const NamedDecl *> All;
  All.insert_range(declarationsOf(Identifier));
  llvm::SetVector<const DeclContext *> Scopes(llvm::from_range,
                                              Source.userScopes());
  // An argument or a directive may lead there.
  for (const NamedDecl *Each : Source.Context.getTranslationUnitDecl()->lookup(
           &Source.Context.Idents.get("std")))
    if (const auto *Library = dyn_cast<NamespaceDecl>(Each))
      Scopes.insert(Library);
  for (size_t Index = 0; Index < Scopes.size(); ++Index) {
    All.insert_range(Scopes[Index]->lookup(&Source.Context.Idents.get(Word)));
    for (const UsingDirectiveDecl *Using : Scopes[Index]->using_directives())
      Scopes.insert(Using->getNominatedNamespace());
  }
  llvm::SetVector<const FunctionDecl *> Found;
  for (const NamedDecl *Each : All) {
    const FunctionDecl *Function = Each->getUnderlyingDecl()->getAsFunction();
    if (!Function || (!Source.isPlatform(*Function) &&
                      (isUnsettled(*Function, Source) ||
                       mayTakeOtherParameters(*Function, Source))))
      return std::nullopt;
    Found.insert(Function->getCanonicalDecl());
  }
  return Functions(Found.begin(), Found.end());
}

const std::optional<SkippedCallees::Functions> &
SkippedCallees::named(Name Identifier) const {
  auto [Entry, New] = Known.try_emplace(Identifier);
  if (New)
    Entry->second = find(Identifier);
  return Entry->second;
}

/// Whether the parameter, or a constructor of its class, could refer to a
/// pointer that it is given.
static bool mayReferToPointer(const ParmVarDecl *Parameter) {
  QualType Type = Parameter->getType(), Object = Type.getNonReferenceType();
  if (const CXXRecordDecl *Class = Object->getAsCXXRecordDecl())
    return !Class->hasDefinition() ||
           !(Class->isAggregate() || plainName(*Class) == "dim3");
  if (Type->isReferenceType())
    return !Object->isArithmeticType();
  return Type->isDependentType() && !Type->isPointerType() &&
         !Type->getAs<TemplateTypeParmType>();
}

bool SkippedCallees::onlyReads(const Mention &Found) const {
  if (Found.Captures || (!Found.OnlyRead && !Found.Receiver))
    return false;
  if (Found.OnlyRead)
    return true;
  const std::optional<Functions> &Callees = named(Found.Receiver);
  if (Callees && Callees->empty())
    return isOfCLibrary(Found.Receiver.text());
  return Callees && llvm::none_of(*Callees, [](const FunctionDecl *Callee) {
           return llvm::any_of(Callee->parameters(), mayReferToPointer);
         });
}

} // namespace cuahead
