// The addresses that a cache hint spells out.
#ifndef CUAHEAD_RULES_PREFETCH_SPELLING_H
#define CUAHEAD_RULES_PREFETCH_SPELLING_H

#include "Rules/Loops/Names.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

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
