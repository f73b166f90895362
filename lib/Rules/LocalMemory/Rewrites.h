// The ways to take one variable out of local memory.
#ifndef CUAHEAD_RULES_LOCALMEMORY_REWRITES_H
#define CUAHEAD_RULES_LOCALMEMORY_REWRITES_H

#include "Rules/LocalMemory/Address.h"
#include "Rules/LocalMemory/Usage.h"
#include "Rules/Rules.h"

namespace cuahead::local {

/// A variable that may be in local memory.
struct Suspect {
  const RuleContext &Context;
  const SourceText &Source;
  const Body &Code;
  const clang::VarDecl &Variable;
  Usage Uses;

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

struct Rewrite {
  Rewrite() = default;
  Rewrite(Reason Why) : Refusal(std::move(Why)) {}

  std::string Message;
  Edits Changes;
  std::vector<Claim> Claims;
  std::optional<Reason> Refusal;
};

/// Where the function names the variable in text that the AST does not show:
/// an inactive `#if` branch, or `decltype`.
std::optional<Reason> unseenMention(const Suspect &Found,
                                    const clang::VarDecl &Variable);
/// Why the variable cannot be declared `const`.
std::optional<Reason> whyNotConst(const Suspect &Found);

/// These return nothing for a variable of another kind.
std::optional<Rewrite> markGridConstant(const Suspect &Found);
std::optional<Rewrite> makeTableStatic(const Suspect &Found);
std::optional<Rewrite> referToOriginal(const Suspect &Found);

/// Replaces each of `Accesses` with a choice among the elements.
Rewrite selectElements(const Suspect &Found, const Expressions &Accesses);
/// Turns the pointers that move over the variable into integers, apart from the
/// accesses through them.
Rewrite indexCursors(const Suspect &Found);

} // namespace cuahead::local

#endif
