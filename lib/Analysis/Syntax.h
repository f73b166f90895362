// Small questions about statements that several analyses ask.
#ifndef CUAHEAD_ANALYSIS_SYNTAX_H
#define CUAHEAD_ANALYSIS_SYNTAX_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

namespace cuahead {

using Variables = llvm::SmallSetVector<const clang::VarDecl *, 8>;

/// Visits `Root` and everything in it, lambda bodies included, in source order.
template <class Node = clang::Stmt, class Visit>
void forEach(const clang::Stmt *Root, Visit &&Action) {
  if (!Root)
    return;
  if (const auto *Match = llvm::dyn_cast<Node>(Root))
    Action(Match);
  for (const clang::Stmt *Child : Root->children())
    forEach<Node>(Child, Action);
}

/// As forEach. A lambda is a function of its own.
template <class Node = clang::Stmt, class Visit>
void forEachOutsideLambdas(const clang::Stmt *Root, Visit &&Action) {
  if (!Root || llvm::isa<clang::LambdaExpr>(Root))
    return;
  if (const auto *Match = llvm::dyn_cast<Node>(Root))
    Action(Match);
  for (const clang::Stmt *Child : Root->children())
    forEachOutsideLambdas<Node>(Child, Action);
}

template <class Node = clang::Stmt, class Test>
const Node *findFirst(const clang::Stmt *Root, Test &&Accepts) {
  const Node *Found = nullptr;
  forEach<Node>(Root, [&](const Node *Candidate) {
    if (!Found && Accepts(Candidate))
      Found = Candidate;
  });
  return Found;
}

/// The variable that `Value` names, past parentheses and implicit casts.
const clang::VarDecl *namedVariable(const clang::Expr *Value);
Variables namedVariables(const clang::Stmt *Root);
/// What an assignment, `++` or `--` modifies.
const clang::Expr *assignedBy(const clang::Stmt *Node);
/// The pointer of `p[i]`, `*p` or `p->x`.
const clang::Expr *accessedPointer(const clang::Stmt *Node);
/// The token by which rules and the proof both know such an access.
clang::SourceLocation accessSite(const clang::Expr *Access);
/// The body of any kind of loop.
const clang::Stmt *loopBody(const clang::Stmt *Node);
const clang::Expr *loopCondition(const clang::Stmt *Node);
std::optional<int64_t> constantValue(const clang::Expr *Value,
                                     const clang::ASTContext &Context);
/// 0 for a type of no fixed size.
int64_t sizeOf(clang::QualType Type, const clang::ASTContext &Context);
/// Whether the object may lie below its type's alignment.
bool isPackedMember(const clang::Expr *Object);
bool holdsPointers(clang::QualType Type);
bool runsOnDevice(const clang::FunctionDecl &Function);
bool runsOnHost(const clang::FunctionDecl &Function);

/// The expressions that `Loop` repeats until another thread changes the memory
/// that they read.
std::vector<const clang::Expr *> polledExpressions(const clang::Stmt *Loop);

} // namespace cuahead

#endif
