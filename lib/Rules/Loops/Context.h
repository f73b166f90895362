// The part of reading a loop that its rules have in common.
#ifndef CUAHEAD_RULES_LOOPS_CONTEXT_H
#define CUAHEAD_RULES_LOOPS_CONTEXT_H

#include "Analysis/Access.h"
#include "Rules/Context.h"
#include "Rules/Loops/LoopText.h"

namespace cuahead {

struct LoopContext {
  LoopContext(const RuleContext &Rule, const CountedLoop &Counted)
      : Rule(Rule), Code(Rule.Code), Counted(Counted),
        Values(Code, Counted.Node, Counted.Counter.Variable),
        Formulas(Code, &Values) {}
  LoopContext(const LoopContext &) = delete;

  const RuleContext &Rule;
  const Body &Code;
  const CountedLoop &Counted;
  const LoopValues Values;
  const Indices Formulas;

  /// The tokens of the body, and the uses of macros, that name the variable.
  std::vector<Span> mentions(const clang::VarDecl *Variable) const;
};

/// Whether it is a block in which no jump would pass a new declaration.
bool takesDeclarations(const clang::Stmt *Block, const Body &Code);

/// Such as a type or an enumerator, whose name text must not be moved past.
bool declaresNonVariable(const clang::Stmt *Root);

/// Whether it is, or holds, a loop that a rule wrote.
bool isRewritten(const clang::Stmt *Loop);

/// Calls `Visit` with each loop of the function and its subject, such as
/// `loop 2`, but for those that hold or lie in one that was rewritten.
void forEachLoop(
    const Body &Code,
    llvm::function_ref<void(const clang::Stmt *, std::string)> Visit);

/// Sets `Written`, or says why the loop cannot be rewritten in any way.
std::optional<Reason> describeLoop(const LoopContext &Context,
                                   LoopText &Written);

} // namespace cuahead

#endif
