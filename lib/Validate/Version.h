// The old or the new text of a unit, parsed. It gives each declaration and type
// an identity that is equal in both, if it is the same thing in both.
#ifndef CUAHEAD_VALIDATE_VERSION_H
#define CUAHEAD_VALIDATE_VERSION_H

#include "Analysis/Body.h"
#include "Edit/Apply.h"
#include "llvm/ADT/Hashing.h"

namespace cuahead {

using Identity = llvm::hash_code;

/// For each changed file, where each byte of its new text came from.
using Origins = std::map<Name, std::vector<ByteOrigin>>;

class Version {
public:
  /// `Edited` is empty for the old text.
  Version(clang::ASTContext &Context, const PassRecord &Read,
          const Origins &Edited)
      : Source(Context, Read, AllCompiled), Context(Context), Edited(Edited),
        Indexed(Source, /*InstancesKnown=*/true) {}

  /// Whether an edit wrote the token, rather than kept or moved it.
  bool isAdded(clang::SourceLocation Token) const;

  /// The lengths of arrays, that an edit gave the function's template. Its
  /// instances for all lengths are one function.
  size_t addedTemplateParameters(const clang::Decl &Declaration) const;

  Identity identify(clang::SourceLocation Token) const;
  Identity identify(const clang::Decl *Declaration) const;
  Identity identify(clang::QualType Type) const {
    return identifyType(Type, true);
  }
  /// Without `const` and restrict. Where those matter, they choose another
  /// function, instance or conversion, and that shows.
  Identity identifyLoosely(clang::QualType Type) const {
    return identifyType(Type, false);
  }
  /// Must come before anything within `Added` is identified.
  void equate(const clang::Decl *Added, const clang::Decl *Kept) const {
    Identity Same = identify(Kept);
    Declarations[Added->getCanonicalDecl()] = Same;
  }

  const Body &bodyOf(const clang::FunctionDecl &Definition) const {
    return Indexed.of(Definition);
  }

private:
  const InactiveText AllCompiled;

public:
  const SourceText Source;
  const clang::ASTContext &Context;

private:
  struct File {
    Identity Path;
    llvm::ArrayRef<ByteOrigin> Bytes;
  };
  std::pair<Identity, ByteOrigin> originOf(clang::SourceLocation InFile) const;
  Identity identifyType(clang::QualType Type, bool Exactly) const;
  Identity identify(llvm::ArrayRef<clang::TemplateArgument> Arguments) const;
  Identity identifyScope(const clang::DeclContext *Scope) const;
  Identity describe(const clang::Decl &Declaration) const;

  const Origins &Edited;
  mutable Bodies Indexed;
  mutable llvm::DenseMap<clang::FileID, File> Files;
  mutable llvm::DenseMap<const clang::Decl *, Identity> Declarations;
};

/// Whether the function only copies or moves plain data, so that which one of
/// those runs makes no difference.
bool copiesPlainly(const clang::FunctionDecl &Function);

} // namespace cuahead

#endif
