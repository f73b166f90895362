// Calls that give a kernel a stack frame, whatever its variables are.

#include "Rules/LocalMemory/Rewrites.h"

using namespace clang;

namespace cuahead::local {

/// These reduce a large argument with the help of a small array.
static bool reducesArgument(StringRef Called) {
  static constexpr std::array Routines = {"sin", "cos", "tan", "sincos", "j0",
                                          "j1",  "jn",  "y0",  "y1",     "yn"};
  Called.consume_back("f");
  return llvm::is_contained(Routines, Called);
}

static std::string frameCause(const RuleContext &Context,
                              const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (isa<CUDAKernelCallExpr>(Call))
    return "a launch from the device builds its arguments in local memory";
  if (!Callee)
    return isa<CXXPseudoDestructorExpr>(Call.getCallee()) ||
                   Call.isTypeDependent()
               ? ""
               : "a call through a pointer saves registers on the stack";
  std::string Called = Callee->getNameAsString();
  if (Callee->isVariadic() && Call.getNumArgs() > Callee->getNumParams())
    return "'" + Called + "' passes its arguments in local memory";
  if (Callee->getCanonicalDecl() == Context.Code.Function.getCanonicalDecl())
    return "'" + Called + "' is recursive";
  if (!Context.Source.isSystem(*Callee) && !Callee->getBuiltinID())
    return "";
  if (StringRef(Called).ends_with("alloca"))
    return "'alloca' takes stack memory";
  return reducesArgument(Called)
             ? "math routine '" + Called +
                   "' keeps a small array for large arguments"
             : "";
}

std::vector<Reason> findFrameCalls(const RuleContext &Context) {
  std::vector<Reason> Found;
  std::set<std::string> Told;
  forEach<CallExpr>(Context.Code.Function.getBody(), [&](const CallExpr *Call) {
    std::string Cause = frameCause(Context, *Call);
    if (!Cause.empty() && Told.insert(Cause).second)
      Found.push_back(Context.Source.reason(Call->getBeginLoc(), Cause));
  });
  return Found;
}

} // namespace cuahead::local
