// Each thread copies a kernel parameter that it indexes or takes the address
// of, unless the parameter promises not to change.
//
//   __global__ void k(Taps taps)
//   __global__ void k(const __grid_constant__ Taps taps)
//
// The kernel's symbol and the layout of its arguments stay the same, so a
// translation unit that declares it separately still links. Within one, nvcc
// wants the annotation on every declaration.

#include "Rules/LocalMemory/Rewrites.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead::local {

static constexpr unsigned FirstArchitecture = 70;

/// Clang keeps no parameter list for an explicit instantiation.
static const FunctionDecl *explicitInstance(const FunctionDecl &Kernel) {
  if (const FunctionTemplateDecl *Template = Kernel.getPrimaryTemplate())
    for (const FunctionDecl *Instance : Template->specializations())
      if (isTemplateExplicitInstantiationOrSpecialization(
              Instance->getTemplateSpecializationKind()))
        return Instance;
  return nullptr;
}

static bool mayBeNoKernel(const FunctionDecl &Kernel,
                          const SourceText &Source) {
  return Source.Inactive.macros().mayDiffer("__global__") ||
         llvm::any_of(Kernel.redecls(), [&](const FunctionDecl *Each) {
           return Source.Inactive.specifiersMayDiffer(
               Source.locate(Each->getLocation()), /*IsParameter=*/false,
               [](const Word &Token) {
                 return Token.Spelling == "__global__";
               });
         });
}

static std::optional<Edit> annotate(const SourceText &Source,
                                    const ParmVarDecl &Parameter) {
  std::optional<Span> First = Source.firstToken(Parameter.getBeginLoc());
  if (!First || Source.isSystem(Parameter) || Parameter.isParameterPack())
    return std::nullopt;
  if (Source.text(*First) == "const")
    return Edit{*First, "const __grid_constant__"};
  return Edit{*First, (Parameter.getType().isLocalConstQualified()
                           ? "__grid_constant__ "
                           : "const __grid_constant__ ") +
                          Text(*First)};
}

std::optional<Remedy> markGridConstant(const Suspect &Found) {
  const FunctionDecl &Kernel = Found.Code.Function;
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Found.Variable);
  if (!Parameter || !Kernel.hasAttr<CUDAGlobalAttr>() ||
      Parameter->getType()->isPointerType())
    return std::nullopt;
  if (Found.Context.LowestArchitecture < FirstArchitecture)
    return Found.reason("__grid_constant__ needs sm_70 or later");
  if (std::optional<Reason> Why = whyNotConst(Found))
    return *Why;
  if (Parameter->getType().isDestructedType())
    return Found.reason("its type has a destructor");
  if (Found.Source.Inactive.mayDeclare(Kernel.getNameAsString()))
    return Found.reason(
        "an inactive #if branch may declare the kernel again, and "
        "__grid_constant__ would have to be repeated there");
  if (mayBeNoKernel(writtenFunction(Kernel), Found.Source))
    return Found.reason(
        "a macro makes the function a kernel, and may not in another build");
  if (const FunctionDecl *Instance = explicitInstance(Kernel)) {
    SourceLocation Place = Instance->getPointOfInstantiation();
    return Found.Source.reason(
        Place.isValid() ? Place : Instance->getLocation(),
        "the kernel is explicitly instantiated or specialised, and "
        "__grid_constant__ would have to be repeated there");
  }

  Remedy Result;
  Result.Redeclared = Name(Kernel.getNameAsString());
  Result.Message = "mark '" + Parameter->getNameAsString() +
                   "' const __grid_constant__, so that threads do not copy it";
  for (const FunctionDecl *Written : writtenFunction(Kernel).redecls()) {
    std::optional<Edit> Change;
    if (Written->getNumParams() == Kernel.getNumParams())
      Change =
          annotate(Found.Source,
                   *Written->getParamDecl(Parameter->getFunctionScopeIndex()));
    if (!Change)
      return Found.Source.reason(
          Written->getLocation(),
          "__grid_constant__ cannot be added to this declaration");
    Result.Changes.push_back(*Change);
  }
  return Result;
}

} // namespace cuahead::local
