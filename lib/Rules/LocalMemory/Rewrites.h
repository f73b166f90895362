// The ways to take one variable out of local memory.
#ifndef CUAHEAD_RULES_LOCALMEMORY_REWRITES_H
#define CUAHEAD_RULES_LOCALMEMORY_REWRITES_H

#include "Analysis/Flow.h"
#include "Rules/Context.h"
#include "Rules/LocalMemory/Address.h"

namespace cuahead::local {

/// A variable that may be in local memory.
struct Suspect {
  const RuleContext &Context;
  const SourceText &Source;
  const Body &Code;
  const clang::VarDecl &Variable;
  Flow Uses;

  Reason reason(const clang::Stmt *Node, const llvm::Twine &Text) const {
    return Source.reason(Node->getBeginLoc(), Text);
  }
  Reason reason(const llvm::Twine &Text) const {
    return Source.reason(Variable.getLocation(), Text);
  }
  std::string quote(const clang::Stmt *Node) const {
    return "'" + Source.quote(Node) + "'";
  }
};

struct Remedy {
  Remedy() = default;
  Remedy(Reason Why) : Refusal(std::move(Why)) {}

  std::string Message;
  Edits Changes;
  std::vector<Claim> Claims;
  Name Redeclared;
  std::optional<Reason> Refusal;
};

/// Where the function names the variable in text that the AST does not show:
/// an inactive `#if` branch or macro, or `decltype`.
std::optional<Reason> unseenMention(const Suspect &Found,
                                    const clang::VarDecl &Variable);
/// Why the variable cannot be declared `const`.
std::optional<Reason> whyNotConst(const Suspect &Found);

/// These return nothing for a variable of another kind.
std::optional<Remedy> markGridConstant(const Suspect &Found);
std::optional<Remedy> makeTableStatic(const Suspect &Found);
std::optional<Remedy> referToOriginal(const Suspect &Found);

/// The function's own calls that need a stack frame, such as `printf`.
std::vector<Reason> findFrameCalls(const RuleContext &Context);

/// Replaces each of `Accesses` with a choice among the elements.
Remedy selectElements(const Suspect &Found, const Expressions &Accesses);
/// Turns the pointers that move over the variable into integers, apart from the
/// accesses through them.
Remedy indexCursors(const Suspect &Found);

} // namespace cuahead::local

#endif
