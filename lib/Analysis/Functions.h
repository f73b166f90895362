// Finds the functions and variables of a translation unit, and names them.
#ifndef CUAHEAD_ANALYSIS_FUNCTIONS_H
#define CUAHEAD_ANALYSIS_FUNCTIONS_H

#include "Analysis/SourceText.h"
#include "Model/Code.h"

namespace cuahead {

/// What the user's files declare, with every template instantiation.
struct UserDeclarations {
  /// Definitions that depend on no template parameter. Lambdas are included.
  std::vector<const clang::FunctionDecl *> Functions;
  /// The definitions of function templates, as written.
  std::vector<const clang::FunctionDecl *> Templates;
  /// Those, and all others that depend on a template's parameter.
  std::vector<const clang::FunctionDecl *> Patterns;
  /// Every declaration of a kernel, or of a kernel template, as written. In C
  /// and C++, each that could be one.
  std::vector<const clang::FunctionDecl *> Kernels;
  std::vector<const clang::VarDecl *> Globals;
  /// The same by identifier, with those that are defined elsewhere.
  std::multimap<Name, const clang::VarDecl *> GlobalsNamed;
  /// All that has an identifier, in templates and in their instances.
  std::vector<const clang::NamedDecl *> Named;
  /// Functions as written, and where one's address is kept with its type.
  llvm::DenseMap<const clang::Decl *, clang::SourceLocation> TypedAddresses;
  /// Other translation units may call its device functions.
  bool Relocatable = false;
};

UserDeclarations findUserDeclarations(const SourceText &Source);

/// The same in every translation unit that could link to the declaration.
Name linkageSymbol(const clang::NamedDecl &Declaration);
/// The `linkageSymbol` of an `extern "C"` function.
Name symbolInC(llvm::StringRef Function);
Reach reachOf(const clang::Decl &Declaration, const SourceText &Source);
/// As `DeviceFunction::Signature`.
Name signatureOf(const clang::FunctionDecl &Written);
/// With the arguments of its templates, and of those around it.
std::string instanceName(const clang::FunctionDecl &Function);
/// The function as written: itself, or the template that it comes from.
const clang::FunctionDecl &writtenFunction(const clang::FunctionDecl &Function);

} // namespace cuahead

#endif
