#include "Lower/Layouts.h"
#include "Analysis/Api.h"
#include "Analysis/Functions.h"
#include "Analysis/Redirection.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuahead {

bool pointsToNumbers(QualType Type, const ASTContext &Context) {
  return Type->isObjectPointerType() &&
         !mayHoldAddresses(Type->getPointeeType(), Context);
}

static bool leadsToPointers(QualType Type) {
  return !Type->getPointeeType().isNull() &&
         !Type->getPointeeType()->isDependentType() &&
         holdsPointers(Type->getPointeeType());
}

static bool isCopiedByMembers(const CXXRecordDecl &Class) {
  if (!Class.hasUserDeclaredMoveOperation() &&
      (Class.hasSimpleCopyConstructor() || Class.hasSimpleCopyAssignment()))
    return true;
  return llvm::any_of(Class.methods(), [](const CXXMethodDecl *Method) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    return Method->isDefaulted() && !Method->isDeleted() &&
           (Constructor ? Constructor->isCopyConstructor()
                        : Method->isCopyAssignmentOperator());
  });
}

/// Whether a copy has the original's pointers, by no code of the user's.
static bool copiesPointers(QualType Type, const SourceText &Source) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return holdsPointers(Type);
  if (!Source.isSystem(*Class))
    return isCopiedByMembers(*Class) &&
           (llvm::any_of(Class->bases(),
                         [&](const CXXBaseSpecifier &Base) {
                           return copiesPointers(Base.getType(), Source);
                         }) ||
            llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
              return copiesPointers(Field->getType(), Source);
            }));
  if (Class->getName() == "shared_ptr" || Class->isTriviallyCopyable())
    return holdsPointers(Type);
  const auto *Container = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  return Container &&
         llvm::any_of(Container->getTemplateArgs().asArray(),
                      [&](const TemplateArgument &Each) {
                        if (Each.getKind() != TemplateArgument::Type)
                          return false;
                        const CXXRecordDecl *Element =
                            Each.getAsType()->getAsCXXRecordDecl();
                        return (!Element ||
                                (Element->hasDefinition() &&
                                 (Element->isTriviallyCopyable() ||
                                  Element->getName() == "shared_ptr"))) &&
                               holdsPointers(Each.getAsType());
                      });
}

ClassLayouts::ClassLayouts(const SourceText &Source)
    : Parts{{.Is = Part::Kind::Vtable,
             .Size = PointerSize,
             .ElementSize = PointerSize}},
      Source(Source) {}

int ClassLayouts::partFor(const FieldDecl &Field) {
  auto [Known, New] = Indices.try_emplace({&Field, nullptr}, Parts.size());
  if (!New)
    return Known->second;
  const ASTContext &Context = Source.Context;
  QualType Type = Field.getType();
  const auto *Class = dyn_cast<CXXRecordDecl>(Field.getParent());
  Part Made{.Is = Type->isArrayType() ? Part::Kind::Array : Part::Kind::Member,
            .Class = keyOf(*Field.getParent()),
            .Spelling = Name(Field.getName()),
            .Offset = fieldOffset(Field),
            .HoldsPointers = holdsPointers(Type),
            .PointsToNumbers = pointsToNumbers(Type, Context),
            .Listed = Source.isPlatform(Field) ? roleInList(plainName(Field))
                                               : Part::InList::No};
  if (Type->isReferenceType())
    Made.Size = PointerSize;
  else if (Field.isBitField())
    Made.Size = 1;
  else if (!Field.isZeroSize(Context))
    Made.Size =
        Field.isPotentiallyOverlapping()
            ? Context.getTypeInfoDataSizeInChars(Type).Width.getQuantity()
            : sizeOf(Type, Context);
  Made.ElementSize = Type->isArrayType()
                         ? sizeOf(Context.getBaseElementType(Type), Context)
                         : Made.Size;
  // An array of bytes may be storage for anything.
  if (Made.ElementSize == 1)
    Made.ElementSize = std::max<int64_t>(Made.Size, 1);
  // An array of no fixed size goes on to the end of its allocation.
  Made.Size = std::max(Made.Size, Made.ElementSize);
  Made.LeadsToWhole = Made.Offset == 0 &&
                      (!Class || Class->isStandardLayout() || Class->isUnion());
  Parts.push_back(Made);
  return Known->second;
}

int ClassLayouts::partFor(const CXXRecordDecl &Derived,
                          const CXXRecordDecl &Base, int64_t Offset) {
  auto [Known, New] = Indices.try_emplace({&Derived, &Base}, Parts.size());
  if (New) {
    int64_t Size = Base.isEmpty() ? 0
                                  : Source.Context.getASTRecordLayout(&Base)
                                        .getNonVirtualSize()
                                        .getQuantity();
    Parts.push_back({.Is = Part::Kind::Base,
                     .Offset = Offset,
                     .Size = Size,
                     .ElementSize = Size,
                     .HoldsPointers = true,
                     .LeadsToWhole = true});
  }
  return Known->second;
}

Name ClassLayouts::keyOf(const RecordDecl &Record) {
  const auto *Whole = dyn_cast_or_null<CXXRecordDecl>(Record.getDefinition());
  if (!Whole || Whole->isLambda())
    return {};
  if (auto Known = Keys.find(Whole); Known != Keys.end())
    return Known->second;
  if (Source.isSystem(*Whole) ||
      !holdsPointers(Source.Context.getCanonicalTagType(Whole)))
    return Keys[Whole] = {};
  Class Made{.Key = linkageSymbol(*Whole),
             .Identifier = Name(Whole->getName()),
             .Visibility = reachOf(*Whole, Source),
             .Owns = Whole->isPolymorphic() || !Whole->hasTrivialDestructor()};
  Keys[Whole] = Made.Key;
  for (const CXXBaseSpecifier &Base : Whole->bases())
    addClassesIn(Base.getType(), Made.Parts);
  for (const FieldDecl *Field : Whole->fields())
    addClassesIn(Field->getType(), Made.Parts);
  for (const Decl *Member : Whole->decls()) {
    const auto *Method =
        dyn_cast_or_null<CXXMethodDecl>(Member->getAsFunction());
    if (Made.Owns && Method && Method->isUserProvided() &&
        !Method->isPureVirtual() &&
        (Method->isTemplated() || !Method->hasBody()) &&
        (mayRedirect(*Method) || leadsToPointers(Method->getReturnType())))
      Made.MissingMethods[linkageSymbol(*Method)] =
          Name(Method->getNameAsString());
  }
  for (const FriendDecl *Friend : Whole->friends())
    if (const auto *Function =
            dyn_cast_or_null<FunctionDecl>(Friend->getFriendDecl());
        Function && !Function->hasBody())
      Made.MissingMethods[linkageSymbol(*Function)] =
          Name(Function->getNameAsString());
  Made.CopiesPointers =
      copiesPointers(Source.Context.getCanonicalTagType(Whole), Source);
  // Braces fill its members without their names.
  if (Made.Owns && Whole->isAggregate() &&
      llvm::any_of(Whole->fields(), [](const FieldDecl *Field) {
        return Field->getType()->getBaseElementTypeUnsafe()->isPointerType();
      }))
    Made.MissingMethods[Name(Made.Key.str() + "{}")] = Made.Identifier;
  return Classes.try_emplace(Made.Key, Made).first->first;
}

void ClassLayouts::addClassesIn(QualType Type, std::vector<Name> &Found) {
  while (!Type->getPointeeType().isNull() || Type->isArrayType())
    Type = Type->isArrayType() ? QualType(Type->getBaseElementTypeUnsafe(), 0)
                               : Type->getPointeeType();
  const CXXRecordDecl *Named = Type->getAsCXXRecordDecl();
  if (Name Key = Named ? keyOf(*Named) : Name())
    Found.push_back(Key);
  else if (const auto *Instance =
               dyn_cast_or_null<ClassTemplateSpecializationDecl>(Named))
    for (const TemplateArgument &Each : Instance->getTemplateArgs().asArray())
      for (const TemplateArgument &Inner :
           Each.getKind() == TemplateArgument::Pack ? Each.pack_elements()
                                                    : ArrayRef(Each))
        if (Inner.getKind() == TemplateArgument::Type)
          addClassesIn(Inner.getAsType(), Found);
}

void ClassLayouts::disown(const RecordDecl &Record) {
  if (Name Key = keyOf(Record))
    Classes.at(Key).Disowned = true;
}

void ClassLayouts::disownWithin(const CXXRecordDecl &Wrapper) {
  auto Visit = [&](QualType Type) {
    const CXXRecordDecl *Inner =
        Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!Inner || (Inner->hasTrivialDestructor() && !Inner->isPolymorphic()))
      return;
    disown(*Inner);
    disownWithin(*Inner);
  };
  for (const CXXBaseSpecifier &Base : Wrapper.bases())
    Visit(Base.getType());
  for (const FieldDecl *Field : Wrapper.fields())
    Visit(Field->getType());
}

void ClassLayouts::disownTargets(QualType Parameter) {
  QualType Type(Parameter->getBaseElementTypeUnsafe(), 0);
  if (const RecordDecl *Record = Type->getAsRecordDecl();
      Record && Record->isCompleteDefinition()) {
    for (const FieldDecl *Field : Record->fields())
      disownTargets(Field->getType());
    return;
  }
  std::vector<Name> Targets;
  addClassesIn(Type, Targets);
  for (Name Key : Targets)
    Classes.at(Key).Disowned = true;
}

void ClassLayouts::noteUndefined(const FunctionDecl &Callee) {
  if (Source.isPlatform(Callee) || !Undefined.insert(&Callee).second)
    return;
  std::vector<Name> Named;
  addClassesIn(Callee.getReturnType(), Named);
  for (const ParmVarDecl *Parameter : Callee.parameters())
    addClassesIn(Parameter->getType(), Named);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee))
    addClassesIn(Source.Context.getCanonicalTagType(Method->getParent()),
                 Named);
  for (Name Key : Named)
    Classes.at(Key).KnownTo.insert(linkageSymbol(Callee));
}

} // namespace cuahead
