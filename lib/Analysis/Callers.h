// Every call of each of the user's functions that one translation unit
// compiles. Namings.h has those that it does not.
#ifndef CUAHEAD_ANALYSIS_CALLERS_H
#define CUAHEAD_ANALYSIS_CALLERS_H

#include "Analysis/Functions.h"
#include "Analysis/Syntax.h"

namespace cuahead {

struct CallSite {
  const clang::CallExpr *Call;
  const clang::FunctionDecl *Within;

  /// That of a parameter, or the object for nothing.
  const clang::Expr *argument(std::optional<unsigned> Position) const;
};

/// Of all the instances of a function as written.
struct Calls {
  std::vector<CallSite> Sites;
  /// A use that is no call in the user's code.
  std::optional<Reason> Other;
};

/// Reads the unit when it is first asked.
class Callers {
public:
  Callers(const UserDeclarations &Declared, const SourceText &Source)
      : Declared(Declared), Source(Source) {}

  const Calls &of(const clang::FunctionDecl &Definition) const;

private:
  class Reader;
  /// By the name of the definition, as written.
  using Index = llvm::DenseMap<clang::SourceLocation, Calls>;
  const Index &index() const;

  const UserDeclarations &Declared;
  const SourceText &Source;
  mutable std::optional<Index> Read;
};

} // namespace cuahead

#endif
