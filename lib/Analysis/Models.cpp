// Which functions the tables of Api.cpp speak of.
#include "Analysis/Callees.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

namespace {

bool ownsPlainElements(const CXXRecordDecl &Class) {
  if (!isOwningContainer(plainName(Class)))
    return false;
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Class);
  return !Instance ||
         llvm::none_of(Instance->getTemplateArgs().asArray(),
                       [](const TemplateArgument &Argument) {
                         if (Argument.getKind() != TemplateArgument::Type)
                           return false;
                         QualType Type = Argument.getAsType();
                         const auto *Inner = Type->getAsCXXRecordDecl();
                         if (Inner && plainName(*Inner).starts_with("std::") &&
                             !Inner->isCompleteDefinition())
                           return false;
                         return holdsPointers(Type) &&
                                !(Inner && ownsPlainElements(*Inner));
                       });
}

/// Whether it works on a barrier or a pipeline that only one block shares, and
/// that runs none of the user's code.
bool staysInBlock(const FunctionDecl &Callee) {
  constexpr int64_t BlockScope = 2; // Narrower scopes have larger numbers.
  std::vector<QualType> Types = {Callee.getReturnType()};
  for (const ParmVarDecl *Parameter : Callee.parameters())
    Types.push_back(Parameter->getType());
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
      Method && Method->isInstance())
    Types.push_back(Method->getThisType());
  return llvm::any_of(Types, [](QualType Type) {
    const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Type->isRecordType() ? Type->getAsCXXRecordDecl()
                             : Type->getPointeeCXXRecordDecl());
    if (!Class || !llvm::is_contained({"cuda::barrier", "cuda::pipeline",
                                       "cuda::pipeline_shared_state"},
                                      plainName(*Class)))
      return false;
    const TemplateArgumentList &Arguments = Class->getTemplateArgs();
    return Arguments[0].getAsIntegral() >= BlockScope &&
           (Class->getName() != "barrier" ||
            StringRef(Arguments[1].getAsType().getAsString())
                .ends_with("::__empty_completion"));
  });
}

/// Anyone may call a function `random`, or `cudaFreeList`.
bool isLibraryFunction(const FunctionDecl &Callee, const SourceText &Source) {
  if (const FunctionDecl *Definition = Callee.getDefinition())
    return Source.isPlatform(*Definition);
  const FunctionDecl &First = *Callee.getFirstDecl();
  return Callee.getBuiltinID() || Source.isPlatform(First) ||
         (Source.isSystem(First) && Callee.isExternC() &&
          !Callee.hasAttr<CUDADeviceAttr>());
}

} // namespace

AsmModel modelOf(const GCCAsmStmt &Asm, const SourceText &Source) {
  AsmModel Model = asmModel(Asm.getAsmString());

  const Expr *Constraint = Asm.getNumOutputs()  ? Asm.getOutputConstraintExpr(0)
                           : Asm.getNumInputs() ? Asm.getInputConstraintExpr(0)
                                                : nullptr;
  Span Text =
      Source.extent({Asm.getAsmLoc(), Constraint ? Constraint->getBeginLoc()
                                                 : Asm.getRParenLoc()});
  if (Source.mayDiffer(Text) || Source.holdsDirective(Text))
    Model.Causes = Event::Unrecognised;
  return Model;
}

std::optional<ApiModel> modelOf(const FunctionDecl &Callee,
                                const SourceText &Source) {
  if (!isLibraryFunction(Callee, Source))
    return std::nullopt;
  std::string Plain = plainName(Callee);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee))
    if (ownsPlainElements(*Method->getParent()))
      return ApiModel{Behaviour::Container};
  std::optional<ApiModel> Listed = apiModel(Plain);
  if (!Listed && staysInBlock(Callee))
    Listed = blockScopedModel(Plain);
  if (!Listed && !Callee.hasBody())
    return Callee.hasAttr<ConstAttr>() ? ApiModel{Behaviour::Borrow}
                                       : intrinsicModel(Plain);
  if (!Listed || !Callee.hasBody())
    return Listed;
  // An overload of another shape, or a group of the user's own type, is code to
  // be followed.
  if (Listed->MaxParameters && Callee.getNumParams() > *Listed->MaxParameters)
    return std::nullopt;
  bool TakesUsersClass =
      llvm::any_of(Callee.parameters(), [&](const ParmVarDecl *Parameter) {
        const auto *Class =
            Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
        return Class && !Source.isPlatform(*Class);
      });
  return TakesUsersClass && Listed->Causes ? std::nullopt : Listed;
}

} // namespace cuahead
