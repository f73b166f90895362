#include "Validate/Version.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

std::pair<Identity, ByteOrigin> Version::originOf(SourceLocation InFile) const {
  auto [Buffer, Offset] = Source.Sources.getDecomposedLoc(InFile);
  OptionalFileEntryRef Entry = Source.Sources.getFileEntryRefForID(Buffer);
  // Pasted tokens and the flags' macros lie in buffers that are no file's.
  if (!Entry)
    return {Identity(0), {0, /*Copied=*/true}};
  auto [Known, New] = Files.try_emplace(Buffer);
  File &Read = Known->second;
  if (New) {
    Name Path = realPath(Entry->getName());
    Read.Path = hash_value(Path.text());
    if (auto Changed = Edited.find(Path); Changed != Edited.end())
      Read.Bytes = Changed->second;
  }
  return {Read.Path, Offset < Read.Bytes.size()
                         ? Read.Bytes[Offset]
                         : ByteOrigin{Offset, /*Copied=*/true}};
}

bool Version::isAdded(SourceLocation Token) const {
  return Token.isValid() &&
         !originOf(Source.Sources.getExpansionLoc(Token)).second.Copied;
}

Identity Version::identify(SourceLocation Token) const {
  const SourceManager &Sources = Source.Sources;
  if (Token.isInvalid())
    return 0;
  if (Token.isMacroID())
    return hash_combine(
        identify(Sources.getSpellingLoc(Token)),
        identify(Sources.getImmediateExpansionRange(Token).getBegin()));
  auto [Path, From] = originOf(Token);
  return hash_combine(Path, From.Offset, From.Copied);
}

Identity Version::identifyType(QualType Written, bool Exactly) const {
  if (Written.isNull())
    return 0;
  QualType Type = Context.getCanonicalType(Written);
  if (const ArrayType *Array = Context.getAsArrayType(Type)) {
    const auto *Sized = dyn_cast<ConstantArrayType>(Array);
    return hash_combine(Array->getTypeClass(), Sized ? Sized->getZExtSize() : 0,
                        identifyType(Array->getElementType(), Exactly));
  }
  Identity Kind =
      hash_combine(Type->getTypeClass(),
                   Type.getCVRQualifiers() &
                       (Exactly ? Qualifiers::CVRMask : Qualifiers::Volatile));
  if (const TagDecl *Tag = Type->getAsTagDecl())
    return hash_combine(Kind, identify(Tag));
  if (const auto *Member = dyn_cast<MemberPointerType>(Type))
    Kind = hash_combine(Kind, identify(Member->getMostRecentCXXRecordDecl()));
  if (QualType Target = Type->getPointeeType(); !Target.isNull())
    return hash_combine(Kind, identifyType(Target, Exactly));
  if (const auto *Function = dyn_cast<FunctionProtoType>(Type)) {
    if (!Exactly)
      return Kind;
    for (QualType Parameter : Function->param_types())
      Kind = hash_combine(Kind, identify(Parameter));
    return hash_combine(Kind, identify(Function->getReturnType()));
  }
  if (const auto *Builtin = dyn_cast<BuiltinType>(Type))
    return hash_combine(Kind, Builtin->getKind());
  return hash_combine(Kind, Type.getUnqualifiedType().getAsString());
}

Identity Version::identify(ArrayRef<TemplateArgument> Arguments) const {
  Identity All = 0;
  for (const TemplateArgument &Each : Arguments) {
    Identity Own = 0;
    if (Each.getKind() == TemplateArgument::Type)
      Own = identify(Each.getAsType());
    else if (Each.getKind() == TemplateArgument::Integral)
      Own = hash_value(Each.getAsIntegral());
    else if (Each.getKind() == TemplateArgument::Declaration)
      Own = identify(Each.getAsDecl());
    else if (Each.getKind() == TemplateArgument::Template)
      Own = identify(Each.getAsTemplate().getAsTemplateDecl());
    else if (Each.getKind() == TemplateArgument::Pack)
      Own = identify(Each.pack_elements());
    All = hash_combine(All, Each.getKind(), Own);
  }
  return All;
}

/// The class or function around a declaration. A lambda that an edit added
/// does not count, so that what moved into it stays what it was.
Identity Version::identifyScope(const DeclContext *Scope) const {
  for (; Scope; Scope = Scope->getParent()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(
        isLambdaCallOperator(Scope) ? Scope->getParent() : Scope);
    if (isa<FunctionDecl, TagDecl>(Scope) &&
        !(Class && Class->isLambda() && isAdded(Class->getLocation())))
      return identify(cast<Decl>(Scope));
  }
  return 0;
}

bool copiesPlainly(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  bool Copies = Constructor ? Constructor->isCopyOrMoveConstructor()
                            : Method && (Method->isCopyAssignmentOperator() ||
                                         Method->isMoveAssignmentOperator());
  return Copies && (Method->isTrivial() ||
                    isPlainData(Method->getFunctionObjectParameterType()));
}

static ArrayRef<TemplateArgument> argumentsOf(const Decl &Instance) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&Instance))
    return Class->getTemplateArgs().asArray();
  if (const auto *Variable = dyn_cast<VarTemplateSpecializationDecl>(&Instance))
    return Variable->getTemplateArgs().asArray();
  const auto *Function = dyn_cast<FunctionDecl>(&Instance);
  const TemplateArgumentList *Given =
      Function ? Function->getTemplateSpecializationArgs() : nullptr;
  return Given ? Given->asArray() : ArrayRef<TemplateArgument>();
}

size_t Version::addedTemplateParameters(const Decl &Declaration) const {
  const auto *Function = dyn_cast<FunctionDecl>(&Declaration);
  const FunctionTemplateDecl *Template =
      Function ? Function->getPrimaryTemplate() : nullptr;
  if (!Template || isAdded(Function->getLocation()))
    return 0;
  return count_if(*Template->getTemplateParameters(),
                  [&](const NamedDecl *Each) {
                    return isa<NonTypeTemplateParmDecl>(Each) &&
                           isAdded(Each->getLocation());
                  });
}

Identity Version::describe(const Decl &Declaration) const {
  Identity Scope = identifyScope(Declaration.getDeclContext());
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Declaration))
    return hash_combine(Scope, Parameter->getFunctionScopeIndex(),
                        isAdded(Declaration.getLocation()) &&
                            isLambdaCallOperator(Declaration.getDeclContext()));
  const auto *Function = dyn_cast<FunctionDecl>(&Declaration);
  if (Function && copiesPlainly(*Function))
    return hash_combine(Scope, Declaration.getKind());
  // Digits in a name may come from `__LINE__`, or from the depth of a scope.
  const auto *Named = dyn_cast<NamedDecl>(&Declaration);
  const IdentifierInfo *Word = Named ? Named->getIdentifier() : nullptr;
  if (Function && Word && (Function->isExternC() || Function->getBuiltinID()) &&
      (Source.isSystem(*Function) || Function->isImplicit()))
    return hash_value(Word->getName());
  // The helper header may be replaced by a later one.
  bool ByName = SourceText::isHelper(Declaration);
  Identity Own = hash_combine(
      Scope, Declaration.getKind(),
      identify(argumentsOf(Declaration)
                   .drop_back(addedTemplateParameters(Declaration))),
      Word ? Word->getName().rtrim("0123456789") : "",
      ByName ? Identity(0) : identify(Declaration.getLocation()));
  if (Function && (ByName || Function->isImplicit()))
    for (const ParmVarDecl *Parameter : Function->parameters())
      Own = hash_combine(Own, identifyLoosely(Parameter->getType()));
  return Own;
}

Identity Version::identify(const Decl *Declaration) const {
  if (!Declaration)
    return 0;
  Declaration = Declaration->getCanonicalDecl();
  if (auto [Known, New] = Declarations.try_emplace(Declaration, 0); !New)
    return Known->second;
  Identity Found = describe(*Declaration);
  return Declarations[Declaration] = Found;
}

} // namespace cuahead
