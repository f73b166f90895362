// Finds the loads of a counted loop that can run ahead, and spells them.
#ifndef CUAHEAD_RULES_PREFETCH_STREAMS_H
#define CUAHEAD_RULES_PREFETCH_STREAMS_H

#include "Rules/Loops/Elements.h"
#include "Rules/Loops/Names.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

/// Sets the streams, locals and walkers of `Drafted`, whose other parts are
/// set. Returns each stream's first load.
Expressions findStreams(const LoopContext &Context,
                        llvm::ArrayRef<Touch> Touches, LoopDraft &Drafted);

/// Sets its stores, once it has its streams (Stores.cpp).
void findStores(const LoopContext &Context, llvm::ArrayRef<Touch> Touches,
                const Expressions &Loads, LoopDraft &Drafted);
/// The arguments of `cuahead::loads` or `stores`, or nothing.
Text spellMotion(const LoopContext &Context, const clang::Expr *Access);
/// The array that it subscripts, if that is one for the whole block and loop.
Text spellArray(const LoopContext &Context, const clang::Expr *Access);

} // namespace cuahead

#endif
