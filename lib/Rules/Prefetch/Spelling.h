// The names, types and addresses that a prefetched loop spells out.
#ifndef CUAHEAD_RULES_PREFETCH_SPELLING_H
#define CUAHEAD_RULES_PREFETCH_SPELLING_H

#include "Rules/Prefetch/Streams.h"

namespace cuahead {

/// As its declaration writes it, so that it holds under any macro or template
/// argument. "auto" where nothing does.
std::string spellType(const SourceText &Source, const clang::Expr *Load);
std::string spellType(const SourceText &Source, const clang::VarDecl &Variable);

/// Those that a loop's loads have been given.
struct ValueNames {
  llvm::StringSet<> Names;
  /// For each stem, how many numbers have been tried after it.
  llvm::StringMap<int> Tries;
};

/// `a_i` for `a[i]`: a name that neither the function nor `Given` has yet.
std::string nameValue(const LoopContext &Context, const clang::Expr *Load,
                      const LoopDraft &Drafted, ValueNames &Given);

/// The address of the load, `Drafted.AheadName` iterations on.
std::optional<std::string> spellAhead(const LoopContext &Context,
                                      const clang::Expr *Load,
                                      const Span &Written,
                                      const LoopDraft &Drafted);
/// The declaration of the name that `spellAhead` uses for a walker.
std::string declareAhead(const LoopContext &Context, const Advance &Walk,
                         const LoopDraft &Drafted);

} // namespace cuahead

#endif
