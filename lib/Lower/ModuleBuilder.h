// Lowers a translation unit to the instructions of Model/Code.h.
#ifndef CUAHEAD_LOWER_MODULEBUILDER_H
#define CUAHEAD_LOWER_MODULEBUILDER_H

#include "Analysis/Callees.h"
#include "Analysis/Functions.h"
#include "Analysis/Inactive.h"
#include "Analysis/SkippedCallees.h"
#include "Lower/Layouts.h"
#include "Model/Policy.h"
#include <deque>

namespace cuahead {

class ModuleBuilder {
public:
  ModuleBuilder(const SourceText &Source, const Allocators &UserAllocators,
                const VaryingTemplates &Varying, const SkippedCallees &Callees,
                Name Unit)
      : Source(Source), UserAllocators(UserAllocators), Callees(Callees),
        Indexed(Source, /*InstancesKnown=*/true, Varying), Layouts(Source),
        Unit(Unit) {}

  Module build(const UserDeclarations &Declared);

  /// The index of the function, which is lowered in its turn, or -1 if its
  /// body is missing or is a library's host algorithm.
  int follow(const clang::FunctionDecl &Callee, bool FromDevice);
  /// Marks the user's functions that an unfollowed one may call.
  void exposeCallbacks(const clang::FunctionDecl &Callee);
  std::optional<ApiModel> modelOf(const clang::FunctionDecl &Callee);
  bool isModelled(const clang::CallExpr &Call) {
    return Call.getDirectCallee() && modelOf(*Call.getDirectCallee());
  }
  bool mayBehaveOtherwise(clang::QualType Type);
  Name symbolOf(const clang::VarDecl &Global);

  const SourceText &Source;
  const Allocators &UserAllocators;
  const SkippedCallees &Callees;
  Bodies Indexed;
  ClassLayouts Layouts;
  /// The user's functions, by identifier.
  std::multimap<Name, const clang::FunctionDecl *> Named;
  std::multimap<Name, const clang::VarDecl *> GlobalsNamed;
  /// The launches in skipped text that the module has as instructions.
  std::set<Location> FollowedLaunches;
  /// The functions that compiled text calls only in another build.
  std::set<Name> CalledElsewhere;
  /// As in `Module`.
  std::set<Name> DeviceClasses;
  bool HidesOverriders = false;

private:
  Function describe(const clang::FunctionDecl &Definition);

  int enqueue(const clang::FunctionDecl &Definition, bool FromDevice);
  void lowerQueued();
  void lowerGlobals(llvm::ArrayRef<const clang::VarDecl *> Globals);

  Name Unit;
  std::deque<Function> Functions;
  std::deque<std::pair<const clang::FunctionDecl *, bool>> Queue;
  llvm::DenseMap<const clang::Decl *, int> Indices;
  llvm::DenseMap<const clang::Decl *, std::optional<ApiModel>> Models;
  llvm::DenseMap<const clang::Decl *, Name> Symbols;
  llvm::DenseMap<const clang::Decl *, bool> Unsettled;
  llvm::DenseSet<const clang::Decl *> Searched;
};

/// What the overriders of a virtual method have in common.
Name vtableSlot(const clang::CXXMethodDecl &Method);

} // namespace cuahead

#endif
