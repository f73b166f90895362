// Describes the classes that a unit's code uses, and their parts.
#ifndef CUAHEAD_LOWER_LAYOUTS_H
#define CUAHEAD_LOWER_LAYOUTS_H

#include "Analysis/SourceText.h"
#include "Model/Code.h"
#include "llvm/ADT/DenseSet.h"

namespace cuahead {

inline int64_t fieldOffset(const clang::ValueDecl &Field) {
  return static_cast<int64_t>(Field.getASTContext().getFieldOffset(&Field) / 8);
}

bool pointsToNumbers(clang::QualType Type, const clang::ASTContext &Context);

class ClassLayouts {
public:
  explicit ClassLayouts(const SourceText &Source);

  /// These give indices into `Parts`.
  int partFor(const clang::FieldDecl &Field);
  int partFor(const clang::CXXRecordDecl &Derived,
              const clang::CXXRecordDecl &Base, int64_t Offset);
  /// It is the first in every module.
  static int vtable() { return 0; }

  /// Empty for a library's class, a lambda and a class that holds no pointers.
  Name keyOf(const clang::RecordDecl &Record);
  /// Whoever defines the function knows the classes in its type.
  void noteUndefined(const clang::FunctionDecl &Callee);
  /// For a class whose members are reached in a way that names none of them.
  void disown(const clang::RecordDecl &Record);
  /// The same, for the classes within a library's that is copied as bytes.
  void disownWithin(const clang::CXXRecordDecl &Wrapper);
  /// The same, for those that a kernel's parameter points to.
  void disownTargets(clang::QualType Parameter);

  std::vector<Part> Parts;
  std::map<Name, Class> Classes;

private:
  void addClassesIn(clang::QualType Type, std::vector<Name> &Found);

  const SourceText &Source;
  llvm::DenseMap<std::pair<const clang::Decl *, const clang::Decl *>, int>
      Indices;
  llvm::DenseMap<const clang::Decl *, Name> Keys;
  llvm::DenseSet<const clang::Decl *> Undefined;
};

} // namespace cuahead

#endif
