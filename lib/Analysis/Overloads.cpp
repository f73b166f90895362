#include "Analysis/Overloads.h"
#include "Analysis/Syntax.h"

using namespace clang;

namespace cuahead {

template <class Template> static bool isSpecialised(const Template *Generic) {
  return Generic &&
         llvm::any_of(Generic->specializations(), [](const auto *Instance) {
           return Instance->getTemplateSpecializationKind() ==
                  TSK_ExplicitSpecialization;
         });
}

bool hasSpecialisations(ClassTemplateDecl *Generic) {
  SmallVector<ClassTemplatePartialSpecializationDecl *> Partial;
  Generic->getPartialSpecializations(Partial);
  return !Partial.empty() || isSpecialised(Generic);
}

bool isOverloaded(const FunctionDecl &Callee) {
  return isSpecialised(Callee.getPrimaryTemplate()) ||
         llvm::count_if(Callee.getDeclContext()->getRedeclContext()->lookup(
                            Callee.getDeclName()),
                        [](const NamedDecl *Each) {
                          const auto *Constructor =
                              dyn_cast<CXXConstructorDecl>(Each);
                          return !Constructor ||
                                 !(Constructor->isCopyOrMoveConstructor() ||
                                   Constructor->getNumParams() == 0);
                        }) > 1;
}

bool hasNamesakeElsewhere(const FunctionDecl &Callee,
                          const SourceText &Source) {
  return llvm::any_of(Source.userScopes(), [&](const DeclContext *Scope) {
    return !Scope->Equals(Callee.getDeclContext()->getRedeclContext()) &&
           llvm::any_of(Scope->lookup(Callee.getDeclName()),
                        [&](const NamedDecl *Each) {
                          return !Source.isPlatform(*Each) &&
                                 !Each->getDeclContext()->Equals(
                                     Callee.getDeclContext());
                        });
  });
}

static bool hasSpecialisedMethods(ClassTemplateDecl *Generic) {
  return llvm::any_of(
      Generic->specializations(),
      [](const ClassTemplateSpecializationDecl *Each) {
        return !Each->isExplicitSpecialization() &&
               llvm::any_of(Each->methods(), [](const CXXMethodDecl *Method) {
                 return Method->getMostRecentDecl()
                            ->getTemplateSpecializationKind() ==
                        TSK_ExplicitSpecialization;
               });
      });
}

bool hasOtherText(const DeclContext *Class, bool Whole) {
  const auto *Instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  ClassTemplateDecl *Generic =
      Instance ? Instance->getSpecializedTemplate() : nullptr;
  return Generic && (hasSpecialisedMethods(Generic) ||
                     (Whole && hasSpecialisations(Generic)));
}

bool picksElement(const FunctionDecl &Callee) {
  return Callee.getPrimaryTemplate() && Callee.getIdentifier() &&
         (Callee.getName() == "get" || Callee.getName() == "get_if");
}

bool mapsValues(const FunctionDecl &Callee) {
  return !Callee.getReturnType()->isVoidType() &&
         !holdsPointers(Callee.getReturnType()) &&
         !Callee.isCXXInstanceMember() &&
         llvm::none_of(Callee.parameters(), [](const ParmVarDecl *Each) {
           QualType Type = Each->getType();
           return holdsPointers(Type.getNonReferenceType().isConstQualified()
                                    ? Type.getNonReferenceType()
                                    : Type);
         });
}

static bool onlyComputes(const NamedDecl &Named, const SourceText &Source,
                         llvm::DenseSet<const Decl *> &Seen) {
  const FunctionDecl *Function = Named.getUnderlyingDecl()->getAsFunction();
  if (const auto *Variable = dyn_cast<VarDecl>(&Named))
    return Source.isPlatform(Named) || Variable->getType().isConstQualified() ||
           (Variable->hasLocalStorage() &&
            !Variable->hasAttr<CUDASharedAttr>());
  if (!Function || !Seen.insert(Function).second)
    return true;
  if (Source.isPlatform(*Function))
    return !Function->getReturnType()->isVoidType() &&
           !Function->getNameAsString().starts_with("__syncthreads");
  if (!Function->isDefined())
    return false;
  auto Computes = [&](const NamedDecl *Each) {
    return onlyComputes(*Each, Source, Seen);
  };
  if (const FunctionTemplateDecl *Generic =
          Function->getDescribedFunctionTemplate();
      Generic && !llvm::all_of(Generic->specializations(), Computes))
    return false;
  return !findFirst(Function->getBody(), [&](const Stmt *Node) {
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node))
      return Asm->getNumOutputs() == 0 || Asm->getNumClobbers() > 0;
    if (const auto *Set = dyn_cast<OverloadExpr>(Node))
      return !llvm::all_of(Set->decls(), Computes);
    const auto *Use = dyn_cast<Expr>(Node);
    const auto *Used = dyn_cast_or_null<NamedDecl>(
        isa<DeclRefExpr, MemberExpr>(Node) ? Use->getReferencedDeclOfCallee()
                                           : nullptr);
    return Used && !Computes(Used);
  });
}

bool overloadsOnlyCompute(const FunctionDecl &Callee,
                          const SourceText &Source) {
  if (Source.isPlatform(Callee))
    return true;
  DeclContextLookupResult All =
      Callee.getDeclContext()->getRedeclContext()->lookup(Callee.getDeclName());
  if (All.empty())
    return true;
  auto [Known, New] = Source.OnlyCompute.try_emplace(All.front());
  if (llvm::DenseSet<const Decl *> Seen; New)
    Known->second = llvm::all_of(All, [&](const NamedDecl *Each) {
      return onlyComputes(*Each, Source, Seen);
    });
  return Known->second;
}

bool isArithmeticOnObjects(const FunctionDecl &Callee) {
  auto HoldsPointers = [](QualType Type) {
    return holdsPointers(Type.getNonReferenceType());
  };
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  return !Callee.getIdentifier() && !isa<CXXDestructorDecl>(Callee) &&
         Callee.getOverloadedOperator() != OO_Call &&
         !HoldsPointers(Callee.getReturnType()) &&
         !(Method && Method->isInstance() &&
           HoldsPointers(Method->getFunctionObjectParameterType())) &&
         llvm::none_of(Callee.parameters(), [&](const ParmVarDecl *Each) {
           return HoldsPointers(Each->getType());
         });
}

} // namespace cuahead
