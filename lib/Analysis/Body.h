// A function's statements, indexed for the other analyses. It knows what
// changes each variable (Changes.cpp), and what text of the function was not
// compiled.
#ifndef CUAHEAD_ANALYSIS_BODY_H
#define CUAHEAD_ANALYSIS_BODY_H

#include "Analysis/SourceText.h"
#include "Analysis/Syntax.h"
#include "Analysis/VaryingTemplates.h"
#include "clang/AST/ParentMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace cuahead {

class Bodies;

struct Changes {
  /// What writes it or a part of it by name. For text that was not compiled,
  /// the statement around that text.
  llvm::SmallVector<const clang::Stmt *, 2> Writes;
  /// A use that lets it change without being named, or that is not recognised.
  const clang::Stmt *Escape = nullptr;
  /// A use whose result may point into it, and so see those writes.
  const clang::Stmt *View = nullptr;
  /// It escapes only in another build or instance.
  bool OnlyElsewhere = false;
  /// A lambda names it.
  bool Captured = false;
};

class Body {
public:
  Body(const clang::FunctionDecl &Function, Bodies &Others);

  /// Past parentheses and full-expression wrappers.
  const clang::Stmt *parent(const clang::Stmt *Node) const;
  const clang::Expr *withParentheses(const clang::Expr *Value) const;
  bool encloses(const clang::Stmt *Outer, const clang::Stmt *Inner) const;
  bool inLambda(const clang::Stmt *Node) const;
  /// Whether nothing uses the value of `Node`.
  bool isDiscarded(const clang::Stmt *Node) const;
  /// The whole of `a[i].x[j]`, given `a[i]`: parts of an object, not what its
  /// pointers point to.
  const clang::Expr *outermostPart(const clang::Expr *Object) const;

  const Expressions &references(const clang::VarDecl *Variable) const;
  const Expressions &thisReferences() const { return references(nullptr); }
  const clang::DeclStmt *declaration(const clang::VarDecl *Variable) const {
    return Declarations.lookup(Variable);
  }
  /// Whether another declaration in its scope could hide `Named`.
  bool mayBeHidden(const clang::NamedDecl *Named) const;

  const Changes &changesOf(const clang::VarDecl *Variable) const;
  /// An automatic variable that only its `Writes` change.
  bool isPlain(const clang::VarDecl *Variable) const;
  bool neverChanges(const clang::VarDecl *Variable) const {
    return isPlain(Variable) && changesOf(Variable).Writes.empty();
  }
  /// The value that a plain scalar is declared with and keeps.
  const clang::Expr *fixedValue(const clang::VarDecl *Variable) const;

  /// A constant that no unseen build or instance changes. Only such a one may
  /// justify an edit.
  std::optional<int64_t> fixedConstant(const clang::Expr *Value) const;
  bool hasContinue() const { return Continues; }
  /// It is declared `constexpr`, which the helpers are not.
  bool mayRunAtCompileTime() const;
  /// Whether a pointer has a template's parameter as its whole type, which an
  /// unseen instance may make an iterator.
  bool mayBeIterator(const clang::Expr *Pointer) const;
  /// Whether an unseen instance may have the member below its type's alignment,
  /// or this one has.
  bool mayBePacked(const clang::Expr *Object) const;
  /// Whether an unseen build or instance may choose another function for this
  /// call or construction.
  bool mayBindOtherwise(const clang::Expr *Call) const;
  /// Whether an unseen build or instance may run other code for this call.
  bool isOpen(const clang::Expr *Call, const clang::FunctionDecl &Callee) const;
  /// What unseen builds and instances may compile within the statement.
  llvm::ArrayRef<Mention> uncompiledIn(const clang::Stmt *Node) const;
  /// Why another build may parse the statement, or the text from `From` to its
  /// end, otherwise.
  std::optional<Reason> findFragment(const clang::Stmt *Node,
                                     clang::SourceLocation From = {}) const;
  /// Why no edit of this function can be shown to suit every build and
  /// instance.
  std::optional<Reason> findUnsettled() const;
  /// The variables and members whose names or storage another build may bind
  /// otherwise, so that anything may change them.
  const llvm::SetVector<const clang::NamedDecl *> &contested() const {
    return Contested;
  }
  /// Those that may mean the variable.
  Mentions uncompiledMentionsOf(const clang::VarDecl *Variable) const;
  /// The variables, of the function or global, that it may mean.
  Variables variablesMeantBy(const Mention &Named) const;
  /// Whether another build may name a variable within the node.
  bool mayNameOtherVariable(const clang::Stmt *Node) const;
  bool mayMeanMember(const Mention &Named) const;

  const clang::FunctionDecl &Function;
  Bodies &Others;
  const SourceText &Source;
  const clang::ASTContext &Context;
  /// Neither another file nor another build makes other instances of it.
  const bool InstancesKnown;

private:
  Span scopeOf(const clang::VarDecl *Variable) const;
  llvm::ArrayRef<Mention> uncompiledIn(const Span &Range) const;
  void findContested();
  void classify(const clang::Expr *Reference, Changes &Found) const;

  clang::ParentMap Parents;
  llvm::MapVector<const clang::VarDecl *, Expressions> References;
  llvm::MapVector<const clang::VarDecl *, const clang::DeclStmt *> Declarations;
  Span Extent;
  bool Continues = false;
  /// In the order in which they would act.
  Mentions Uncompiled;
  clang::SourceLocation Unsettled;
  const clang::Stmt *OpenText = nullptr;
  llvm::DenseSet<const clang::Expr *> OpenCalls;
  llvm::SetVector<const clang::NamedDecl *> Contested;
  mutable std::map<const clang::VarDecl *, Changes> Changed;
};

/// Indexes each function once.
class Bodies {
public:
  /// `InstancesKnown`: no file that was not given makes instances of templates.
  Bodies(const SourceText &Source, bool InstancesKnown,
         VaryingTemplates Varying = {})
      : Source(Source), InstancesKnown(InstancesKnown),
        Varying(std::move(Varying)) {}

  const Body &of(const clang::FunctionDecl &Definition) {
    return Indexed.try_emplace(&Definition, Definition, *this).first->second;
  }

  const SourceText &Source;
  const bool InstancesKnown;
  const VaryingTemplates Varying;

private:
  std::map<const clang::FunctionDecl *, Body> Indexed;
};

} // namespace cuahead

#endif
