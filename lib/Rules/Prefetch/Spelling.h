// The names, types and addresses that a prefetched loop spells out.
#ifndef CUAHEAD_RULES_PREFETCH_SPELLING_H
#define CUAHEAD_RULES_PREFETCH_SPELLING_H

#include "Rules/Prefetch/Streams.h"

namespace cuahead {

/// As its declaration writes it, so that it holds under any macro or template
/// argument. "auto" where nothing does.
std::string spellType(const SourceText &Source, const clang::Expr *Load);
std::string spellType(const SourceText &Source, const clang::VarDecl &Variable);

/// `a_i` for `a[i]`: a name that neither the function nor `Shape` has yet.
std::string nameValue(const LoopContext &Context, const clang::Expr *Load,
                      const Loop &Shape);

/// The address of the load, `Shape.AheadName` iterations on. If `Exact`, it
/// must be computed just as that iteration will compute it.
std::optional<std::string> spellAhead(const LoopContext &Context,
                                      const clang::Expr *Load,
                                      const Span &Written, const Loop &Shape,
                                      bool Exact);
/// The declaration of the name that `spellAhead` uses for a walker.
std::string declareAhead(const LoopContext &Context, const Advance &Walk,
                         const Loop &Shape);

} // namespace cuahead

#endif
