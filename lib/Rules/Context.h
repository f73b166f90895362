// What the half of a rule that reads the AST works with.
#ifndef CUAHEAD_RULES_CONTEXT_H
#define CUAHEAD_RULES_CONTEXT_H

#include "Analysis/Body.h"
#include "Analysis/Callers.h"
#include "Model/Summary.h"
#include <deque>

namespace cuahead {

/// One pass over a translation unit, as one rule sees it.
struct UnitContext {
  void remark(const clang::FunctionDecl &Declaration, Draft Content) const;

  RuleId Origin;
  const SourceText &Source;
  const UserDeclarations &Declared;
  unsigned LowestArchitecture;
  /// Tests of the validator clear this, to skip the checks that it repeats.
  bool Guarded;
  std::vector<Remark> &Remarks;
};

/// One instance of one function. A template's instances must propose the same
/// edits, or the proposal is refused.
struct RuleContext : UnitContext {
  /// Adds a proposal, whose `Content` the caller sets. `Subject` tells it from
  /// the rule's others in the function. `Governed` starts the statement whose
  /// `// cuahead:` comments apply, besides the function's.
  Proposal &propose(clang::SourceLocation Where, clang::SourceRange Range,
                    std::string Subject, const clang::Stmt *Governed = nullptr);
  /// `Wanted`, or it with a number, so that the function's text lacks it.
  std::string unusedName(llvm::StringRef Wanted) const;

  const Body &Code;
  const Callers &Called;
  std::deque<Proposal> Proposals;
  /// The names that the function has, once one was asked for.
  mutable llvm::StringSet<> Taken;
};

/// How much further the block's statements are indented than its brace.
std::string indentStepOf(const clang::Stmt *Block, const SourceText &Source);

/// A digest of the tokens, but for the qualifiers that other edits add.
std::string fingerprint(const SourceText &Source, const Span &Range);

} // namespace cuahead

#endif
