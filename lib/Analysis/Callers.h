// Every call of each of the user's functions, within one translation unit.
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
  /// `Files` are the user's.
  Callers(const UserDeclarations &Declared, const SourceText &Source,
          std::vector<Name> Files)
      : Declared(Declared), Source(Source), Files(std::move(Files)) {}

  const Calls &of(const clang::FunctionDecl &Definition) const;

  struct Spellings {
    std::set<Location> Compiled, Uncompiled;
  };
  /// The words that could name it, or for an operator its objects, by whether
  /// this unit gives them a meaning.
  Spellings spellingsOf(const clang::FunctionDecl &Definition) const;

private:
  class Reader;
  struct Index {
    /// By the name of the definition, as written.
    llvm::DenseMap<clang::SourceLocation, Calls> ByCallee;
    /// The names of functions that run on the device, wherever they stand.
    llvm::StringMap<std::vector<Location>> Words;
    /// Those of variables and members, by where their class is written.
    llvm::DenseMap<clang::SourceLocation, std::set<llvm::StringRef>> Objects;
    /// Those of the words that the AST accounts for.
    std::set<Location> Understood;
  };
  const Index &index() const;

  const UserDeclarations &Declared;
  const SourceText &Source;
  const std::vector<Name> Files;
  mutable std::optional<Index> Read;
};

} // namespace cuahead

#endif
