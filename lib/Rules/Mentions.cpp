#include "Rules/Mentions.h"
#include "Analysis/Inactive.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

/// The user's classes with pointers whose objects an alias, a derived class, a
/// container or the arguments of a function make.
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
  else if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
    for (const ParmVarDecl *Each : Function->parameters()) {
      QualType Object = Each->getType().getNonReferenceType();
      if (!Each->getType()->isLValueReferenceType() ||
          Object.isConstQualified())
        Types.push_back(Object);
    }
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

void MentionList::reach(Name Identifier, Location Where) {
  if (Seen.insert(Identifier).second)
    Fresh.emplace_back(Identifier, Where);
}

void MentionList::add(const Mention &Found) {
  if (Found.Harmless)
    return;
  Result.Mentions.emplace(Found.Identifier, Found.Where);
  reach(Found.Identifier, Found.Where);
  Usage &Used = Result.Usages[Found.Identifier];
  Used.ReachesPointer |= !Callees.onlyReads(Found);
  if (!Found.Launched.empty())
    Launches.push_back(Found);
  else if (!Found.Declared)
    Used.Calls.emplace(Found.Arguments, Found.Where);
  (Found.Selected ? Used.ReplacesMember : Used.ReplacesVariable) |=
      Found.Replaced;
}

void MentionList::add(const Mentions &All) {
  for (const Mention &Found : All)
    add(Found);
}

void MentionList::close() {
  while (!Fresh.empty()) {
    auto [Identifier, Where] = Fresh.pop_back_val();
    add(Templates.readFor(Identifier));
    for (const NamedDecl *Each : Callees.declarationsOf(Identifier)) {
      for (const CXXRecordDecl *Made : classesMadeThrough(*Each, Source))
        add({{}, Name(Made->getName()), Where});
      for (Name Template : Templates.spelledBy(*Each))
        reach(Template, Where);
      if (const auto *Value = dyn_cast<ValueDecl>(Each))
        if (const CXXRecordDecl *Class = Value->getType()
                                             .getNonReferenceType()
                                             ->getPointeeOrArrayElementType()
                                             ->getAsCXXRecordDecl();
            Class && Class->hasDefinition())
          add(Templates.readOperatorsOf(*Class));
    }
  }
}

void MentionList::finish(const std::set<Location> &FollowedLaunches,
                         const std::set<Name> &CalledElsewhere) {
  for (Name Identifier : CalledElsewhere)
    add(Templates.readUninstantiated(Identifier));
  close();
  for (const Mention &Found : Launches)
    if (!FollowedLaunches.contains(Found.Where))
      Result.Usages[Found.Identifier].Calls.emplace(Found.Arguments,
                                                    Found.Where);
}

void MentionList::addSkipped(const SourceFiles &Files) {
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
        add(Found);
  close();
}

} // namespace cuahead
