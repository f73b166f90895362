// Finds the loads of a counted loop that can run ahead, and spells them.
#ifndef CUAHEAD_RULES_PREFETCH_STREAMS_H
#define CUAHEAD_RULES_PREFETCH_STREAMS_H

#include "Analysis/Access.h"
#include "Rules/Context.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

struct LoopContext {
  const RuleContext &Rule;
  const Body &Code;
  const CountedLoop &Counted;
  const LoopValues &Values;
  const Indices &Formulas;

  /// The tokens of the body, and the uses of macros, that name the variable.
  std::vector<Span> mentions(const clang::VarDecl *Variable) const;
};

/// Sets the streams, locals and walkers of `Drafted`, whose other parts are
/// set.
void findStreams(const LoopContext &Context, LoopDraft &Drafted);

/// Whether the statement reads, through a pointer, memory that may be global.
bool loadsThroughPointer(const clang::Stmt *Root, const Body &Code);

} // namespace cuahead

#endif
