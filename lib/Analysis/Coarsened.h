// Recognises the functions that the coarsen rule wrote.
#ifndef CUAHEAD_ANALYSIS_COARSENED_H
#define CUAHEAD_ANALYSIS_COARSENED_H

#include "Analysis/Functions.h"
#include "Analysis/Syntax.h"

namespace cuahead {

/// Whether it is the instance of the twin that stands for that of the kernel.
bool isTwinOf(const clang::FunctionDecl &Twin,
              const clang::FunctionDecl &Kernel);

/// The call, if all that the kernel does is call its thread function.
const clang::CallExpr *threadCallOf(const clang::FunctionDecl &Kernel);

/// The grid, the block, the shared memory and the stream.
llvm::ArrayRef<const clang::Expr *>
configurationOf(const clang::CUDAKernelCallExpr &Launch);

/// The declarations of a name in the scope of the kernel.
clang::DeclContextLookupResult lookUpBeside(const clang::FunctionDecl &Kernel,
                                            llvm::StringRef Identifier);

/// The twins, the kernels that they stand for, and their thread functions.
class CoarsenedCode {
public:
  explicit CoarsenedCode(const UserDeclarations &Declared);
  /// Whether it is one of those, or lies in one.
  bool contains(const clang::FunctionDecl &Function) const;

private:
  llvm::StringSet<> Names;
};

} // namespace cuahead

#endif
