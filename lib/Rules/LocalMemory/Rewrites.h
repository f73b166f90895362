// The ways to take one variable out of local memory.
#ifndef CUAHEAD_RULES_LOCALMEMORY_REWRITES_H
#define CUAHEAD_RULES_LOCALMEMORY_REWRITES_H

#include "Analysis/Flow.h"
#include "Rules/Context.h"
#include "Rules/LocalMemory/Address.h"

namespace cuahead::local {

/// 64 registers, a quarter of what a thread can have.
inline constexpr int64_t MaxRegisterBytes = 256;
/// Each access costs a select for every word, so larger objects stay.
inline constexpr int64_t MaxSelected = 16, MaxSelectedBytes = 128;

/// An object that may be in local memory, as one function sees it.
struct Subscripted {
  Subscripted(const RuleContext &Context, const OwnMemory &Own,
              const clang::VarDecl *Root, Flow Uses)
      : Context(Context), Source(Own.Code.Source), Code(Own.Code), Own(Own),
        Root(Root), Uses(std::move(Uses)) {}

  const RuleContext &Context;
  const SourceText &Source;
  const Body &Code;
  const OwnMemory &Own;
  /// As `Address::Root`.
  const clang::VarDecl *Root;
  Flow Uses;

  Reason reason(const clang::Stmt *Node, const llvm::Twine &Text) const {
    return Source.reason(Node->getBeginLoc(), Text);
  }
  std::string quote(const clang::Stmt *Node) const {
    return "'" + Source.quote(Node) + "'";
  }
};

/// One that is the function's own variable.
struct Suspect : Subscripted {
  Suspect(const RuleContext &Context, const OwnMemory &Own,
          const clang::VarDecl &Variable)
      : Subscripted(Context, Own, &Variable, flowOf(Variable, Own.Code)),
        Variable(Variable) {}

  const clang::VarDecl &Variable;

  using Subscripted::reason;
  Reason reason(const llvm::Twine &Text) const {
    return Source.reason(Variable.getLocation(), Text);
  }
};

struct Remedy : Rewrite {
  Remedy() = default;
  Remedy(Reason Why) : Refusal(std::move(Why)) {}

  std::optional<Reason> Refusal;
};

/// With each edit once, and what nvcc must show for them.
Rewrite finished(Rewrite Ready);

/// Where the function names the variable in text that the AST does not show:
/// an inactive `#if` branch or macro, or `decltype`.
std::optional<Reason> unseenMention(const Subscripted &Found,
                                    const clang::VarDecl &Variable);
/// As Parse/nvcc-dialect.cuh spells it.
bool isGridConstant(const clang::VarDecl &Variable);
/// One that is only `const` may take a run-time value in another build.
bool staysConstant(const clang::VarDecl &Named, const Body &Code);
/// In every build.
bool isInConstantMemory(const clang::Expr *Object, const SourceText &Source);
/// Why the variable cannot be declared `const`.
std::optional<Reason> whyNotConst(const Suspect &Found);

/// These return nothing for a variable of another kind.
std::optional<Remedy> markGridConstant(const Suspect &Found);
std::optional<Remedy> makeTableStatic(const Suspect &Found);
std::optional<Remedy> referToOriginal(const Suspect &Found);
std::optional<Remedy> referToArgument(const Suspect &Found);
/// Tries those in turn.
std::optional<Remedy> shareVariable(const Suspect &Found);
/// The same for a table that statements fill.
std::optional<Remedy> computeTable(const Suspect &Found);

/// Adds the proposal for what the function's callers lend it, if it needs one.
void proposeHelper(RuleContext &Context);

/// An access that is certain to pass the end of a local array, in the function
/// or in one that it calls.
std::optional<Reason> findOverrun(const Body &Code);
/// The function's own calls that need a stack frame, such as `printf`.
std::vector<Reason> findFrameCalls(const RuleContext &Context);

/// Replaces each of `Accesses` with a choice among the elements.
Remedy selectElements(const Subscripted &Found, const Expressions &Accesses);
/// Turns the pointers that move over the variable into integers, apart from the
/// accesses through them.
Remedy indexCursors(const Subscripted &Found);

} // namespace cuahead::local

#endif
