// Finds the loads of a counted loop that can run ahead, and spells them.
#ifndef CUAHEAD_RULES_PREFETCH_STREAMS_H
#define CUAHEAD_RULES_PREFETCH_STREAMS_H

#include "Analysis/Formulas.h"
#include "Model/Loop.h"
#include "Rules/Rules.h"

namespace cuahead {

struct LoopContext {
  const RuleContext &Rule;
  const VariableUses &Uses;
  const CountedLoop &Counted;
  const LoopValues &Values;
  const Formulas &Shapes;

  /// The tokens of the body, and the uses of macros, that name the variable.
  std::vector<Span> mentions(const clang::VarDecl *Variable) const;
};

/// Sets the streams, locals and walkers of `Shape`, whose other parts are set.
void findStreams(const LoopContext &Context, Loop &Shape);

/// Whether the statement reads, through a pointer, memory that may be global.
bool loadsThroughPointer(const clang::Stmt *Body, const VariableUses &Uses);

} // namespace cuahead

#endif
