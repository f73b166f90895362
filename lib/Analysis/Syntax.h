// Small questions about statements that several analyses ask.
#ifndef CUAHEAD_ANALYSIS_SYNTAX_H
#define CUAHEAD_ANALYSIS_SYNTAX_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

namespace cuahead {

using Expressions = llvm::SmallVector<const clang::Expr *, 4>;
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

/// What runs with the node and is no child of it: a default argument or member
/// initialiser, the rest of an array, or what a structured binding calls.
Expressions hiddenPartsOf(const clang::Stmt *Node);

/// As forEach, with those parts.
template <class Visit>
void forEachEvaluated(const clang::Stmt *Root, Visit &&Action) {
  forEach(Root, [&](const clang::Stmt *Node) {
    Action(Node);
    for (const clang::Stmt *Hidden : hiddenPartsOf(Node))
      forEachEvaluated<Visit &>(Hidden, Action);
  });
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

template <class Node> const Node *findFirst(const clang::Stmt *Root) {
  return findFirst<Node>(Root, [](const Node *) { return true; });
}

/// `Node` without parentheses and full-expression wrappers.
const clang::Stmt *bare(const clang::Stmt *Node);
/// The statements of a block, or else `Node` alone.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt *Node);
/// The operands of `a && b && c`, or of `a, b, c`.
Expressions operandsOf(const clang::Expr *Chain,
                       clang::BinaryOperatorKind Operator);

/// The variable that `Value` names, past parentheses and implicit casts.
const clang::VarDecl *namedVariable(const clang::Expr *Value);
Variables namedVariables(const clang::Stmt *Root);
/// What an assignment, `++` or `--` modifies.
const clang::Expr *assignedBy(const clang::Stmt *Node);
/// What `Node` writes, overloaded operators, asm and declarations included.
struct Write {
  const clang::VarDecl *Variable;
  /// Null for a declaration.
  const clang::Expr *Target;
  /// What the new value is made from; null for an update in place.
  const clang::Expr *Source;
};
llvm::SmallVector<Write, 1> writesOf(const clang::Stmt *Node);
/// The pointer of `p[i]`, `*p` or `p->x`.
const clang::Expr *accessedPointer(const clang::Stmt *Node);
/// `p->*member` or `s.*member`, which no rule takes for an access.
bool followsMemberPointer(const clang::Stmt *Node);
/// The object that `Part` is directly a member or an element of, or null.
const clang::Expr *enclosingObject(const clang::Expr *Part);
/// The variable, or the access through a pointer, that `Object` is a part of.
const clang::Expr *wholeObject(const clang::Expr *Object);
/// The token by which rules and the proof both know such an access.
clang::SourceLocation accessSite(const clang::Expr *Access);
/// The body of any kind of loop.
const clang::Stmt *loopBody(const clang::Stmt *Node);
const clang::Expr *loopCondition(const clang::Stmt *Node);
/// In this build and this instance. Constants.h says whether it is so in all.
std::optional<int64_t> constantValue(const clang::Expr *Value,
                                     const clang::ASTContext &Context);
/// 0 for a type of no fixed size.
int64_t sizeOf(clang::QualType Type, const clang::ASTContext &Context);
/// Compilers disagree on whether `b.low++` or `(c ? b.low : b.high)` is still a
/// bit-field, and so on whether it promotes to `int`.
bool mayPromoteAsBitField(const clang::Expr *Value);
/// Whether the object may lie below its type's alignment.
bool isPackedMember(const clang::Expr *Object);
bool holdsPointers(clang::QualType Type);
/// The same, or integers or bytes that an address fits in.
bool mayHoldAddresses(clang::QualType Type, const clang::ASTContext &Context);
/// Whether nothing may change an object of the type, once it is made.
bool isImmutable(clang::QualType Type, const clang::ASTContext &Context);
/// Whether it has no initialiser, or one of literal zeros.
bool startsBlank(const clang::VarDecl &Variable);
/// Whether it can be copied without anyone noticing.
bool isPlainData(clang::QualType Type);
bool runsOnDevice(const clang::FunctionDecl &Function);
bool runsOnHost(const clang::FunctionDecl &Function);

} // namespace cuahead

#endif
