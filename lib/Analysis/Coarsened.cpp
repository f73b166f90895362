#include "Analysis/Coarsened.h"
#include "Model/Twin.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

static bool isTwin(const FunctionDecl &Kernel) {
  const CXXRecordDecl *Class =
      Kernel.hasAttr<CUDAGlobalAttr>() && !Kernel.param_empty()
          ? Kernel.getParamDecl(0)->getType()->getAsCXXRecordDecl()
          : nullptr;
  return Class && SourceText::isHelper(*Class);
}

bool isTwinOf(const FunctionDecl &Twin, const FunctionDecl &Kernel) {
  const TemplateArgumentList *Mine = Twin.getTemplateSpecializationArgs(),
                             *Theirs = Kernel.getTemplateSpecializationArgs();
  return isTwin(Twin) && plainName(Twin) == twinOf(plainName(Kernel)) &&
         Twin.getNumParams() == Kernel.getNumParams() + 1 &&
         (Mine && Theirs
              ? llvm::equal(Mine->asArray(), Theirs->asArray(),
                            std::mem_fn(&TemplateArgument::structurallyEquals))
              : Mine == Theirs);
}

const CallExpr *threadCallOf(const FunctionDecl &Kernel) {
  if (!Kernel.hasAttr<CUDAGlobalAttr>() || !Kernel.getBody())
    return nullptr;
  std::vector<const Stmt *> Statements = statementsOf(Kernel.getBody());
  const auto *Call = Statements.size() == 1
                         ? dyn_cast<CallExpr>(bare(Statements.front()))
                         : nullptr;
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getBody() &&
                 plainName(*Callee) == threadFunctionOf(plainName(Kernel))
             ? Call
             : nullptr;
}

ArrayRef<const Expr *> configurationOf(const CUDAKernelCallExpr &Launch) {
  // In a lambda, Clang puts the arguments of a device's launch before them.
  const CallExpr &Call = *Launch.getConfig();
  return ArrayRef(Call.getArgs(), Call.getNumArgs())
      .drop_until(
          [](const Expr *Each) { return Each->getType()->isRecordType(); });
}

DeclContextLookupResult lookUpBeside(const FunctionDecl &Kernel,
                                     StringRef Identifier) {
  return Kernel.getDeclContext()->getRedeclContext()->lookup(
      &Kernel.getASTContext().Idents.get(Identifier));
}

CoarsenedCode::CoarsenedCode(const UserDeclarations &Declared) {
  for (const FunctionDecl *Kernel : Declared.Kernels)
    if (isTwin(*Kernel))
      Names.insert(plainName(*Kernel));
  for (const FunctionDecl *Kernel : Declared.Kernels)
    if (std::string Own = plainName(*Kernel); Names.contains(twinOf(Own)))
      Names.insert_range(std::array{Own, threadFunctionOf(Own)});
}

bool CoarsenedCode::contains(const FunctionDecl &Function) const {
  const Decl *Outermost = &Function;
  while (const DeclContext *Around = Outermost->getParentFunctionOrMethod())
    Outermost = cast<Decl>(Around);
  return !Names.empty() &&
         Names.contains(plainName(*cast<NamedDecl>(Outermost)));
}

} // namespace cuahead
