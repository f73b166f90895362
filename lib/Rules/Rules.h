// The rules, and what they share. Each looks at one instance of one function
// that runs on the device.
#ifndef CUAHEAD_RULES_RULES_H
#define CUAHEAD_RULES_RULES_H

#include "Analysis/Functions.h"
#include "Model/Summary.h"
#include "clang/AST/ParentMap.h"

namespace cuahead {

struct RuleContext {
  RuleContext(const SourceText &Source, const UserDeclarations &Declared,
              const clang::FunctionDecl &Function, unsigned LowestArchitecture);

  /// A proposal with everything but its message, edits and claims. `Subject`
  /// tells it from the rule's others in the function. `Governed` starts the
  /// statement whose `// cuahead:` comments apply, besides the function's.
  Proposal propose(Rule Origin, clang::SourceLocation Where,
                   clang::SourceRange Range, std::string Subject,
                   const clang::Stmt *Governed = nullptr) const;
  /// The parent of `Node`, past parentheses and full-expression wrappers.
  const clang::Stmt *parent(const clang::Stmt *Node) const;
  /// `Wanted`, or it with a number, so that the function's text lacks it.
  std::string unusedName(llvm::StringRef Wanted) const;

  const SourceText &Source;
  const UserDeclarations &Declared;
  /// Depends on no template parameter. A template's instances must propose the
  /// same edits, or the proposal is refused.
  const clang::FunctionDecl &Function;
  const clang::ParentMap Parents;
  const unsigned LowestArchitecture;
};

using Proposals = std::vector<Proposal>;

void proposeRestrict(const RuleContext &Context, Proposals &Found);
void proposeReadOnlyLoads(const RuleContext &Context, Proposals &Found);
void proposePrefetch(const RuleContext &Context, Proposals &Found);
void findBadPrefetches(const RuleContext &Context, Proposals &Found);
void proposePostIncrement(const RuleContext &Context, Proposals &Found);
void proposeLocalMemory(const RuleContext &Context, Proposals &Found);

/// The function's own calls that need a stack frame, such as `printf`.
std::vector<Reason> findFrameCalls(const RuleContext &Context);

} // namespace cuahead

#endif
