// The names and types that a rewritten loop gives to what it loads.
#ifndef CUAHEAD_RULES_LOOPS_NAMES_H
#define CUAHEAD_RULES_LOOPS_NAMES_H

#include "Rules/Loops/Context.h"

namespace cuahead {

/// As its declaration writes it, so that it holds under any macro or template
/// argument. "auto" where nothing does.
std::string spellType(const SourceText &Source, const clang::Expr *Load);
std::string spellType(const SourceText &Source, const clang::VarDecl &Variable);

/// For an array of its values, declared at the top of the body. Nothing if it
/// cannot be named there, or if making such an array does anything.
Text spellElementType(const LoopContext &Context, const clang::Expr *Load,
                      const Span &Written);

/// The array's own name, with the member that is accessed.
std::string stemOf(const clang::Expr *Access);

/// Gives names that neither the function nor an earlier call has.
class Namer {
public:
  /// `Accesses` are all that will be named, so that each can be told from the
  /// others of its array.
  Namer(const LoopContext &Context,
        llvm::ArrayRef<const clang::Expr *> Accesses);

  /// `a_batch` for `a[i]`, and `a_next_batch` for an `a[i + 1]` beside it. With
  /// no suffix, `a_i` and `a_next`.
  std::string name(const clang::Expr *Access, llvm::StringRef Suffix);

private:
  std::string detailOf(const clang::Expr *Access) const;

  const LoopContext &Context;
  /// By array: its accesses, and how many of them name each variable.
  llvm::StringMap<unsigned> Siblings;
  std::map<std::pair<std::string, const clang::VarDecl *>, unsigned> Naming;
  llvm::StringSet<> Given;
  /// For each stem, how many numbers have been tried after it.
  llvm::StringMap<int> Tries;
};

} // namespace cuahead

#endif
