// What a name in skipped device text could touch, besides the variable itself.
#include "Analysis/Overloads.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead {

using llvm::SaveAndRestore;

void Lowering::mayWriteThrough(Register Address, QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!holdsPointers(Type) || (Class && isSynchronizer(plainName(*Class))))
    return;
  SaveAndRestore Live(NextRegister);
  if (const ArrayType *Array = Context.getAsArrayType(Type))
    return mayWriteThrough(
        indexed(Address, NoRegister, size(Array->getElementType()),
                size(Type) /
                    std::max<int64_t>(size(Array->getElementType()), 1)),
        Array->getElementType());
  if (!Class || !Class->hasDefinition()) {
    // A pointer in a buffer is always of unknown origin.
    bool LeadsFurther = Class || holdsPointers(Type->getPointeeType());
    emit(Op::Stray, {LeadsFurther ? NoRegister
                                  : produce(Op::Load, {Address}, PointerSize)});
    return;
  }
  for (const CXXBaseSpecifier &Base : Class->bases())
    mayWriteThrough(baseAddress(Address, *Class, Base), Base.getType());
  for (const FieldDecl *Field : Class->fields())
    mayWriteThrough(member(Address, *Field), Field->getType());
}

/// As `p = q;` and `table[i] = q;` do, which write through neither.
static bool onlyAssignsPointer(const Mention &Found, QualType Type,
                               const SourceText &Source) {
  if (!Found.StandsAlone)
    return false;
  Words Before =
            Source.Inactive.codeIn({Found.Where.File, 0, Found.Where.Offset}),
        Rest =
            Source.Inactive.codeIn({Found.Where.File, Found.Where.Offset, ~0U});
  size_t Next = 1;
  for (; Type->isArrayType() && isKind(Rest, Next, tok::l_square);
       Type = Type->castAsArrayTypeUnsafe()->getElementType())
    Next = skipGroup(Rest, Next, tok::r_square);
  return Type->isPointerType() && isKind(Rest, Next, tok::equal) &&
         !Before.empty() && isDelimiter(Before.back());
}

/// Whether a method that runs without its name does more than compute.
static bool actsUnnamed(const CXXRecordDecl *Class, const SourceText &Source) {
  if (!Class || !Class->hasDefinition() || Source.isPlatform(*Class))
    return false;
  auto Acts = [&](QualType Type) {
    return actsUnnamed(Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(),
                       Source);
  };
  return llvm::any_of(
             Class->getDefinition()->decls(),
             [&](const Decl *Member) {
               if (const auto *Field = dyn_cast<FieldDecl>(Member))
                 return Acts(Field->getType());
               const auto *Method =
                   dyn_cast_or_null<CXXMethodDecl>(Member->getAsFunction());
               return Method && Method->isUserProvided() &&
                      runsOnDevice(*Method) &&
                      (!Method->getIdentifier() ||
                       Method->getName() == "begin") &&
                      !overloadsOnlyCompute(writtenFunction(*Method), Source);
             }) ||
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           return Acts(Base.getType());
         });
}

static const CXXRecordDecl *classNamedBy(const NamedDecl &Named) {
  if (const auto *Template = dyn_cast<ClassTemplateDecl>(&Named))
    return Template->getTemplatedDecl();
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&Named))
    return Alias->getUnderlyingType()->getAsCXXRecordDecl();
  return dyn_cast<CXXRecordDecl>(&Named);
}

static bool isGlobalPointer(const NamedDecl *Named) {
  const auto *Variable = dyn_cast<VarDecl>(Named);
  return Variable && Variable->hasGlobalStorage() &&
         holdsPointers(Variable->getType());
}

static bool mayDeclarePointer(const Declarator &Skipped) {
  return !Skipped.Parameters &&
         llvm::any_of(Skipped.Head, [](const Word &Token) {
           return Token.Kind == tok::star;
         });
}

void Lowering::lowerSkippedAccess(const Mention &Found,
                                  const Variables &Meant) {
  ArrayRef<const NamedDecl *> Namesakes =
      Builder.Callees.declarationsOf(Found.Identifier);
  bool Volatile = Found.Identifier.text() == "volatile" && Found.Loops;
  bool Runs = llvm::any_of(Namesakes, [&](const NamedDecl *Each) {
    return actsUnnamed(classNamedBy(*Each), Source);
  });
  for (const VarDecl *Variable : Meant) {
    QualType Type = Variable->getType().getNonReferenceType();
    QualType Element = Type->isPointerType() ? Type->getPointeeType()
                                             : Context.getBaseElementType(Type);
    Volatile |=
        Element.isVolatileQualified() && !Variable->hasAttr<CUDASharedAttr>();
    Runs |= actsUnnamed(Element->getAsCXXRecordDecl(), Source);
    if (!Found.Acts)
      continue;
    Register Address = variableAddress(*Variable);
    emit(Op::Stray,
         {Found.MakesPointers && mayHoldAddresses(Element, Context) ? NoRegister
                                                                    : Address});
    if (!onlyAssignsPointer(Found, Type, Source))
      mayWriteThrough(Address, Type);
  }
  if (Volatile)
    cause(Event::Fence, "volatile memory in code that is not compiled here");
  if (Runs)
    cause(Event::Unrecognised,
          "'" + Found.Identifier.str() + "' in code that is not compiled here");
  if (!Found.Acts || Found.Called)
    return;

  if (code().mayMeanMember(Found) && Current->isCXXInstanceMember()) {
    emit(Op::Stray, {ThisRegister});
    mayWriteThrough(
        ThisRegister,
        cast<CXXMethodDecl>(Current)->getFunctionObjectParameterType());
  }
  // Nothing is known of a pointer that only skipped text declares, or that is
  // in another scope.
  bool IsKnown =
      !Meant.empty() || llvm::any_of(Namesakes, llvm::IsaPred<FieldDecl>);
  if (!IsKnown && (Found.Followed || llvm::any_of(Namesakes, isGlobalPointer) ||
                   llvm::any_of(Source.Inactive.declaratorsOf(Found.Identifier),
                                mayDeclarePointer)))
    emit(Op::Stray, {NoRegister});
}

} // namespace cuahead
