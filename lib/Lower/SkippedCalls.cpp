// The calls and launches in skipped text that are plain enough to follow.
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead {

/// Whether what it does depends on no pointer of its caller's.
static bool takesOnlyValues(const FunctionDecl &Callee) {
  return !isa<CXXMethodDecl>(Callee) && !Callee.isVariadic() &&
         Callee.getTemplatedKind() == FunctionDecl::TK_NonTemplate &&
         !holdsPointers(Callee.getReturnType()) &&
         isPlainData(Callee.getReturnType()) &&
         llvm::all_of(Callee.getMostRecentDecl()->parameters(),
                      [](const ParmVarDecl *Each) {
                        const CXXRecordDecl *Class =
                            Each->getType()->getAsCXXRecordDecl();
                        return !holdsPointers(Each->getType()) &&
                               !Each->hasDefaultArg() &&
                               isPlainData(Each->getType()) &&
                               (!Class || Class->isAggregate());
                      });
}

bool Lowering::followSkippedCall(const Mention &Found) {
  const auto &Callees = Builder.Callees.named(Found.Identifier);
  if (!Found.StandsAlone || !Callees ||
      llvm::none_of(
          *Callees,
          [](const FunctionDecl *Callee) { return runsOnDevice(*Callee); }) ||
      !llvm::all_of(*Callees, [&](const FunctionDecl *Callee) {
        return Callee->hasBody() && !Builder.modelOf(*Callee) &&
               takesOnlyValues(*Callee);
      }))
    return false;
  auto AnyOf = [&](QualType Type) {
    if (!isAggregate(Type))
      return NoRegister;
    Register Object = newLocal();
    emit(Op::Fill, {Object, NoRegister}, size(Type));
    return Object;
  };
  for (const FunctionDecl *Callee : *Callees)
    if (runsOnDevice(*Callee))
      perhaps([&] {
        Call Made{.Callee = Callee, .Into = AnyOf(Callee->getReturnType())};
        for (const ParmVarDecl *Each : Callee->parameters())
          Made.Values.push_back(AnyOf(Each->getType()));
        escape(invoke(Made));
      });
  return true;
}

const VarDecl *Lowering::onlyPointerNamed(Name Identifier) const {
  Mention Named{{}, Identifier};
  Variables Meant = Identifier ? code().variablesMeantBy(Named) : Variables();
  if (Meant.size() != 1 || code().mayMeanMember(Named) ||
      !Source.Inactive.declaratorsOf(Identifier).empty())
    return nullptr;
  const VarDecl *Variable = Meant.front();
  bool IsAlone =
      llvm::all_of(llvm::make_second_range(llvm::make_range(
                       Builder.GlobalsNamed.equal_range(Identifier))),
                   [&](const VarDecl *Global) {
                     return declaresSameEntity(Global, Variable);
                   });
  return IsAlone && Variable->getType()->isPointerType() &&
                 !Variable->isTemplated() &&
                 (Variable->hasGlobalStorage() || Slots.contains(Variable))
             ? Variable
             : nullptr;
}

/// Whether the text is in a lambda or a local class, where names mean other
/// things.
static bool isInInnerFunction(const Location &Place,
                              const FunctionDecl &Function,
                              const SourceText &Source) {
  auto Holds = [&](const auto *Inner) {
    return Source.extent(Inner->getSourceRange()).contains(Place);
  };
  return findFirst<LambdaExpr>(Function.getBody(), Holds) ||
         llvm::any_of(Function.decls(), [&](const Decl *Each) {
           return isa<CXXRecordDecl>(Each) && Holds(Each);
         });
}

void Lowering::followSkippedLaunch(const Mention &Found) {
  // A fragment may make a loop of it and of compiled text that has yet to be
  // lowered.
  if (Found.Launched.empty() || Found.Captures || runsOnDevice(*Current) ||
      !Fragments.empty() || Current->isTemplateInstantiation() ||
      Current->getParentFunctionOrMethod())
    return;
  const auto &Callees = Builder.Callees.named(Found.Identifier);
  if (!Callees || Callees->size() != 1 ||
      isInInnerFunction(Found.Where, *Current, Source))
    return;
  const FunctionDecl &Kernel = *Callees->front();
  if (!Kernel.hasAttr<CUDAGlobalAttr>() ||
      Kernel.getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
      Kernel.getNumParams() != Found.Launched.size())
    return;
  std::vector<const VarDecl *> Pointers;
  for (auto [Parameter, Argument] :
       llvm::zip(Kernel.parameters(), Found.Launched)) {
    Pointers.push_back(Parameter->getType()->isPointerType()
                           ? onlyPointerNamed(Argument)
                           : nullptr);
    if (!Pointers.back() && holdsPointers(Parameter->getType()))
      return;
  }
  llvm::SaveAndRestore Inactive(Skipped, std::optional(Found.Where));
  perhaps([&] {
    Registers Operands = {functionAddress(Kernel), NoRegister, NoRegister};
    for (const VarDecl *Pointer : Pointers)
      Operands.push_back(Pointer ? variableAddress(*Pointer) : NoRegister);
    emit(Op::Launch, Operands).OfOtherBuild = true;
  });
  Builder.FollowedLaunches.insert(Found.Where);
}

} // namespace cuahead
