#include "Lower/Layouts.h"
#include "Analysis/Functions.h"
#include "Analysis/Redirection.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuahead {

static std::vector<const CXXRecordDecl *>
classesIn(const CXXRecordDecl &Class) {
  std::vector<const CXXRecordDecl *> Found;
  for (const CXXBaseSpecifier &Base : Class.bases())
    Found.push_back(Base.getType()->getAsCXXRecordDecl());
  for (const FieldDecl *Field : Class.fields())
    Found.push_back(
        Field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl());
  llvm::erase(Found, nullptr);
  return Found;
}

static bool owns(const CXXRecordDecl &Class, const SourceText &Source) {
  if (Source.isSystem(Class) || !Class.hasDefinition() ||
      Class.hasTrivialDestructor())
    return false;
  if (const CXXDestructorDecl *Destructor = Class.getDestructor();
      Destructor && Destructor->isUserProvided()) {
    const Stmt *Body = writtenFunction(*Destructor).getBody();
    if (!Body || !Body->children().empty())
      return true;
  }
  return llvm::any_of(classesIn(Class), [&](const CXXRecordDecl *Inner) {
    return owns(*Inner, Source);
  });
}

ClassLayouts::ClassLayouts(const SourceText &Source)
    : Parts{{.Is = Part::Kind::Vtable,
             .Size = PointerSize,
             .ElementSize = PointerSize,
             .Private = true}},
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
            .Private = Class && Field.getAccess() == AS_private &&
                       !Class->hasFriends()};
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
             .Owns = owns(*Whole, Source)};
  Keys[Whole] = Made.Key;
  for (const CXXRecordDecl *Inner : classesIn(*Whole))
    if (Name Key = keyOf(*Inner))
      Made.Parts.push_back(Key);
  for (const Decl *Member : Whole->decls()) {
    const auto *Method =
        dyn_cast_or_null<CXXMethodDecl>(Member->getAsFunction());
    if (Made.Owns && Method && Method->isUserProvided() &&
        !Method->isPureVirtual() && !Method->isConst() &&
        (Method->isTemplated() || !Method->hasBody()) && mayRedirect(*Method))
      Made.MissingMethods[linkageSymbol(*Method)] =
          Name(Method->getNameAsString());
  }
  Classes.push_back(Made);
  return Made.Key;
}

} // namespace cuahead
