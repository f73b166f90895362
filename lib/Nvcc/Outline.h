// Splits preprocessed text into the declarations of its namespaces, by tokens
// alone. Where tokens cannot tell what one declares, it names too much.
#ifndef CUAHEAD_NVCC_OUTLINE_H
#define CUAHEAD_NVCC_OUTLINE_H

#include "Nvcc/Preprocessed.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include <deque>

namespace cuahead {

using Identifiers = llvm::SmallVector<const clang::IdentifierInfo *, 1>;

/// Inline and unnamed ones count as their parent.
struct Namespace {
  Namespace *Parent = nullptr;
  /// Those that a `using namespace` in it names.
  llvm::SmallSetVector<Namespace *, 2> Used;
  /// Aliases too.
  llvm::DenseMap<const clang::IdentifierInfo *, Namespace *> Inner;
};

/// The namespaces that start a name.
struct Qualifier {
  /// Null if none do.
  const Namespace *Names = nullptr;
  /// The index of what follows them.
  size_t End;
};

/// For the name at `Index`, which stands in `Scope`.
Qualifier qualifierAt(Lexemes Text, size_t Index, const Namespace &Scope);
/// The namespace that the whole name there means, or null.
Namespace *namespaceAt(Lexemes Text, size_t Index, const Namespace &Scope);

struct Declaration {
  enum class Kind : uint8_t {
    Opening,   ///< A namespace's first.
    Reopening, ///< A later one, or `extern "C" {`.
    Closing,
    Directive, ///< `using namespace`, or an alias of one.
    Class,     ///< Or a union or an enumeration.
    Alias,
    Function,
    Operator,
    Other,
  };
  Kind Is = Kind::Other;
  Lexemes Text;
  const Namespace *Scope = nullptr;
  /// A member that is defined outside its class has the class's name.
  Identifiers Names;
  /// Its own template's, what it specialises that for, and a function's.
  Lexemes TemplateParameters, TemplateArguments, Parameters;
  /// It starts with the type that an alias stands for.
  Lexemes Aliased;
  bool IsMember = false;
};

struct Outline {
  explicit Outline(Lexemes Text);
  Outline(const Outline &) = delete;

  /// The global one comes first.
  std::deque<Namespace> Namespaces;
  /// They cover the text, in order.
  std::vector<Declaration> Declarations;
};

} // namespace cuahead

#endif
