#include "Rules/Mentions.h"
#include "Analysis/Inactive.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

/// The user's classes with pointers whose objects an alias, a derived class or
/// a container makes.
static std::vector<const CXXRecordDecl *>
classesMadeThrough(const NamedDecl &Named, const SourceText &Source) {
  std::vector<QualType> Types;
  const auto *Value = dyn_cast<ValueDecl>(&Named);
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&Named))
    Types.push_back(Alias->getUnderlyingType());
  else if (const auto *Derived = dyn_cast<CXXRecordDecl>(&Named);
           Derived && Derived->hasDefinition())
    for (const CXXBaseSpecifier &Base : Derived->bases())
      Types.push_back(Base.getType());
  else if (const auto *Container =
               dyn_cast_or_null<ClassTemplateSpecializationDecl>(
                   Value ? Value->getType()
                               .getNonReferenceType()
                               ->getAsCXXRecordDecl()
                         : nullptr))
    for (const TemplateArgument &Each : Container->getTemplateArgs().asArray())
      if (Each.getKind() == TemplateArgument::Type)
        Types.push_back(Each.getAsType());
  std::vector<const CXXRecordDecl *> Found;
  for (QualType Type : Types)
    if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
        Class && !Type->isDependentType() && !Source.isSystem(*Class) &&
        Class->getIdentifier() && holdsPointers(Type))
      Found.push_back(Class);
  return Found;
}

static void addMention(Summary &Result, const Mention &Found) {
  if (Found.Harmless)
    return;
  Result.Mentions.emplace(Found.Identifier, Found.Where);
  Usage &Used = Result.Usages[Found.Identifier];
  if (!Found.Declared)
    Used.Calls.emplace(Found.Arguments, Found.Where);
  (Found.Selected ? Used.ReplacesMember : Used.ReplacesVariable) |=
      Found.Replaced;
}

void addMentions(Summary &Result, const SourceText &Source,
                 const UserDeclarations &Declared, const SourceFiles &Files) {
  // A device function is left to the device's passes.
  llvm::DenseSet<const Mention *> Foreign;
  for (const FunctionDecl *Each : Declared.Functions)
    if (const Stmt *Code = Each->getBody();
        Result.DependsOnPass && !Source.Context.getLangOpts().CUDAIsDevice &&
        Code && !runsOnHost(*Each))
      for (const Mention &Found :
           Source.Inactive.mentionsIn(Source.extent(Code->getSourceRange())))
        Foreign.insert(&Found);
  for (const auto &[File, Seen] : Files)
    for (const Mention &Found : Source.Inactive.mentionsIn({File, 0, ~0U}))
      if (!Foreign.contains(&Found))
        addMention(Result, Found);
  // Skipped text may make an instance of a host template, which nothing has
  // read.
  llvm::DenseSet<const FunctionDecl *> Added;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const FunctionDecl *Template : Declared.Templates)
      if (Template->getDescribedFunctionTemplate() && Template->getBody() &&
          !runsOnDevice(*Template) &&
          Result.Mentions.contains(Name(Template->getNameAsString())) &&
          Added.insert(Template).second) {
        for (const Mention &Found : Source.Inactive.asIfSkipped(
                 Source.extent(Template->getBody()->getSourceRange())))
          addMention(Result, Found);
        Grew = true;
      }
  for (const NamedDecl *Each : Declared.Named)
    if (auto Known = Result.Mentions.find(Name(Each->getName()));
        Known != Result.Mentions.end())
      for (const CXXRecordDecl *Made : classesMadeThrough(*Each, Source))
        addMention(Result, {{}, Name(Made->getName()), Known->second});
}

} // namespace cuahead
