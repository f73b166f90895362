#include "Analysis/Torch.h"
#include "Analysis/SourceText.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

bool isTensorAccessor(const DeclContext *Class) {
  const auto *Instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  if (!Instance)
    return false;
  std::string Whole = plainName(*Instance->getSpecializedTemplate());
  StringRef Own = Whole;
  if (!Own.consume_front("at::") &&
      !Own.consume_front("torch::headeronly::detail::"))
    return false;
  Own.consume_front("GenericPacked");
  return Own == "TensorAccessor" || Own == "TensorAccessorBase";
}

bool isOnTensorAccessor(const CallExpr *Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee());
  if (!Method || !Method->isInstance() ||
      !isTensorAccessor(Method->getParent()))
    return false;
  const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
  const Expr *Object =
      (Member ? Member->getImplicitObjectArgument() : Call->getArg(0))
          ->IgnoreImplicit();
  const auto *Row = dyn_cast<CallExpr>(Object);
  return Row ? isOnTensorAccessor(Row)
             : !Object->getType()->getAs<SubstTemplateTypeParmType>();
}

bool isTorchNumber(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() &&
         llvm::is_contained({"Half", "BFloat16"}, Class->getName()) &&
         plainName(*Class) == "c10::" + Class->getName().str();
}

bool isTorchArithmetic(const FunctionDecl &Callee) {
  if (Callee.getIdentifier() ||
      !StringRef(plainName(Callee)).starts_with("c10::"))
    return false;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee))
    return Method->isInstance() &&
           isTorchNumber(Method->getFunctionObjectParameterType());
  auto Types =
      llvm::map_range(Callee.parameters(), std::mem_fn(&ValueDecl::getType));
  return llvm::any_of(Types, isTorchNumber) &&
         llvm::all_of(Types, [](QualType Each) {
           return isTorchNumber(Each) ||
                  Each.getNonReferenceType()->isArithmeticType();
         });
}

} // namespace cuahead
