// The types of PyTorch's that kernels are written with. Their headers have
// other text for many builds, and all of it is known to mean the same.
#ifndef CUAHEAD_ANALYSIS_TORCH_H
#define CUAHEAD_ANALYSIS_TORCH_H

#include "clang/AST/ExprCXX.h"

namespace cuahead {

/// `PackedTensorAccessor32` and its kin, which only subscript. So the instance
/// that is seen stands for the others.
bool isTensorAccessor(const clang::DeclContext *Class);
/// Whether it calls a method of one in every instance: the object's type is no
/// bare parameter of a template.
bool isOnTensorAccessor(const clang::CallExpr *Call);

/// `c10::Half` or `c10::BFloat16`.
bool isTorchNumber(clang::QualType Type);
/// A constructor, conversion or operator of one, which touches nothing but its
/// operands.
bool isTorchArithmetic(const clang::FunctionDecl &Callee);

} // namespace cuahead

#endif
