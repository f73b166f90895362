// Walks the old and the new text of one function side by side. They must be the
// same tree, apart from the forms that are known to stand for another. It knows
// what the helpers do, and nothing of why a rule made an edit.
#ifndef CUAHEAD_VALIDATE_COMPARISON_H
#define CUAHEAD_VALIDATE_COMPARISON_H

#include "Analysis/Control.h"
#include "Analysis/Induction.h"
#include "Analysis/Pointer.h"
#include "Validate/Version.h"

namespace cuahead {

/// In each pair of arguments the old text comes first. Each check returns false
/// at a difference, and the first one is kept.
class Comparison {
public:
  /// `Where` is blamed for a difference that has no place of its own.
  Comparison(const Version &Old, const Version &New,
             clang::SourceLocation Where)
      : Old(Old), New(New), Where(Where) {}

  // Declarations.cpp
  bool sameFunction(const clang::FunctionDecl &Before,
                    const clang::FunctionDecl &After);
  bool sameVariable(const clang::VarDecl &Before, const clang::VarDecl &After);

  std::optional<Reason> Difference;

private:
  bool sameDeclarations(const clang::DeclStmt &Before,
                        const clang::DeclStmt &After);
  bool mayBeShared(const clang::VarDecl &Before, const clang::VarDecl &After);

  // Parameters.cpp: a pointer as a reference to an array.
  bool becomesArray(const clang::ParmVarDecl &Before,
                    const clang::ParmVarDecl &After);
  std::optional<bool> sameLentArray(const clang::Expr *Before,
                                    const clang::Expr *After);

  // Tables.cpp: a table that is filled at compile time.
  /// Puts each fill back among the new statements, and takes the table's
  /// declaration out of the old.
  void unfoldTables(std::vector<const clang::Stmt *> &Before,
                    std::vector<const clang::Stmt *> &After) const;

  // Expressions.cpp
  bool differ(clang::SourceLocation Place, const llvm::Twine &How);
  /// `How` follows the quoted expression, or "this statement".
  bool differ(const clang::Stmt *Before, const llvm::Twine &How);
  bool sameValue(const clang::Expr *Before, const clang::Expr *After);
  bool sameType(const clang::Expr *Before, clang::QualType After);
  bool sameName(const clang::DeclRefExpr *Before,
                const clang::DeclRefExpr *After);
  bool sameNode(const clang::Expr *Before, const clang::Expr *After);
  /// The name of the helper or of `__ldg`, if an edit added this call to it.
  llvm::StringRef addedCallee(const clang::Stmt *After) const;
  /// Whether a copy can stand for the object, here.
  bool mayBeCopied(const clang::Expr *Before);

  // Statements.cpp
  using Statements = llvm::ArrayRef<const clang::Stmt *>;
  bool sameBlock(const clang::Stmt *Before, const clang::Stmt *After);
  bool sameStatement(const clang::Stmt *Before, const clang::Stmt *After);
  bool sameJump(const clang::Stmt *Before, const clang::Stmt *After);
  std::vector<const clang::Stmt *> listOf(const clang::Stmt *Block,
                                          const Version &In) const;
  bool isDropped(const clang::Stmt *Before, Statements After);
  bool mayBeAdded(const clang::VarDecl &Added, const clang::Stmt *Before);

  // Increments.cpp: `x = *p++;` as `x = *p; ++p;`
  std::optional<bool> sameDeferredStep(const clang::Expr *Before,
                                       const clang::Expr *After);
  /// Takes the statements that make up for them off `Following`.
  bool catchUpOnSteps(const clang::Stmt *Before, Statements &Following);

  // Elements.cpp: `a[j]` as `get(a, j)`.
  /// An address in a variable.
  struct Position {
    Identity Variable = 0;
    int64_t Offset = 0;
    llvm::SmallVector<ScaledTerm, 2> Terms;
    bool operator==(const Position &Other) const {
      return Variable == Other.Variable && Offset == Other.Offset &&
             Terms.empty() && Other.Terms.empty();
    }
  };
  std::optional<bool> sameSelection(const clang::Expr *Before,
                                    const clang::Expr *After);
  bool sameElement(const clang::Expr *Before, const Place &Spelled,
                   const clang::CallExpr &After);
  bool sameStore(const clang::Expr *Before,
                 const clang::CXXOperatorCallExpr &After);
  std::optional<Position> positionOf(const Place &Spelled) const;
  /// Of what `this`, or a parameter that never changes, points to.
  static std::optional<Identity> pointeeOf(const clang::Expr *Pointer,
                                           const Version &In, const Body &Code);
  void addIndex(Position &To, const clang::Expr *After, int64_t Scale) const;
  /// What is left of `Before`, once each of its terms is matched in `After`.
  std::optional<Position> subtract(std::optional<Position> Before,
                                   const Position &After);

  // Cursors.cpp: a pointer into a variable as an index.
  /// The address that `Index` counts from, if it stands for `Pointer`.
  std::optional<Position> startOf(const clang::Expr *Pointer,
                                  const clang::Expr *Index);
  bool pointCursor(const clang::VarDecl *Cursor, const clang::Expr *Pointer,
                   const clang::Expr *Index);
  bool sameCursor(const clang::Expr *Before, const clang::Expr *After);
  std::optional<bool> sameUseOfCursors(const clang::Expr *Before,
                                       const clang::Expr *After);

  // Bounds.cpp: a loop with one more test.
  bool gainsBound(const clang::Stmt *Before, const clang::Stmt *After) const;
  bool sameBoundedLoop(const clang::Stmt *Before, const clang::Stmt *After);
  bool isLengthTest(const clang::Stmt *Loop, const clang::Expr *Added);

  // Ranges.cpp: a counted loop's header as `from(0).below(n).by(2)`.
  /// Null at a difference, and otherwise the call to `from` or `resume`.
  const clang::CallExpr *sameRange(const CountedLoop &Before,
                                   const clang::Expr *After);
  bool sameStep(const CountedLoop &Before, const clang::Expr *After,
                clang::QualType Computed);
  bool sameStart(const CountedLoop &Before, const clang::Stmt *Preamble,
                 const clang::CallExpr &After);

  // Loads.cpp: a load through a cache, or with a hint.
  /// What a call to `__ldg` or `read_only` loads, or else `After`.
  const clang::Expr *loadedBy(const clang::Expr *After) const;
  std::optional<bool> sameLoad(const clang::Expr *Before,
                               const clang::Expr *After);
  bool sameLookahead(const clang::Stmt *Before,
                     const clang::CXXMemberCallExpr &After);
  bool isHintFor(const clang::Expr *Before, const clang::Expr *Address);

  // Lookahead.cpp: a load that is made ahead of its iteration.
  class Lookahead;
  /// A load of the old loop that is made ahead, and when.
  struct EarlyLoad {
    const clang::Expr *Original;
    Guard Conditions;
    const clang::Stmt *Loop = nullptr;
    /// Its variable is assigned in its stead, and stored afterwards.
    bool StoredBack = false;
  };
  /// The part of `Before` that `After` is a copy of, or null.
  const clang::Expr *originalIn(const clang::Stmt *Before,
                                const clang::Expr *After) const;
  bool standsFor(const clang::Expr *Before, const EarlyLoad &Loaded);
  std::optional<bool> sameEarlyValue(const clang::Expr *Before,
                                     const clang::Expr *After);

  // Pipelines.cpp: a loop as a call to `prefetch`.
  class Pipelining;
  const clang::CallExpr *pipedLoop(const clang::Stmt *After) const;
  bool samePipedLoop(const clang::Stmt *Before, const clang::Stmt *After);

  // Batches.cpp: a loop as two loops within one.
  class Batching;
  bool isBatchedLoop(const clang::Stmt *After) const;
  bool sameBatchedLoop(const clang::Stmt *Before, const clang::Stmt *After);

  // Passes.cpp: a loop within an unrolled one, which resumes it.
  const clang::ForStmt *passesIn(const clang::Stmt *After) const;
  bool sameLoopInPasses(const clang::Stmt *Before, const clang::Stmt *After);
  bool mayBeTested(const clang::Stmt *Loop, const clang::Expr *Added);

  // Invariants.cpp: a load that is made once, before its loop.
  class Hoisting;
  std::optional<bool> hoistsLoad(const clang::Stmt *Before,
                                 const clang::VarDecl &Added);

  // Joins.cpp: neighbouring elements as one group.
  const clang::CallExpr *groupDeclaredBy(const clang::VarDecl *After) const;
  bool storesGroup(const clang::Stmt *After);
  bool sameJoinedLoop(const clang::Stmt *Before, const clang::Stmt *After,
                      const clang::VarDecl &Joined);
  std::optional<bool> sameNeighbour(const clang::Expr *Before,
                                    const clang::Expr *After);

  // Packs.cpp: a loop as passes over packs, and its arrays as views.
  const clang::CallExpr *viewDeclaredBy(const clang::VarDecl *After) const;
  const clang::CXXForRangeStmt *packedLoop(const clang::Stmt *After) const;
  bool samePackedLoop(const clang::Stmt *Before,
                      const clang::CXXForRangeStmt &Passes);
  bool hasOffsetOf(const clang::Expr *Index, const clang::CallExpr &View);
  std::optional<bool> sameViewElement(const clang::Expr *Before,
                                      const clang::Expr *After);

  // Threads.cpp: a kernel's body in a function that it and its twin call.
  bool sameThread(const clang::CallExpr &Call);
  bool takesIndex(const clang::ParmVarDecl &Index, const clang::Expr *Given);
  bool forwardsToThread(const clang::FunctionDecl &Twin,
                        const clang::CallExpr &Plain);
  std::optional<bool> sameOwnElement(const clang::Expr *Before,
                                     const clang::Expr *After);
  /// Takes the loads that precede `others()`, and that call, off `Following`.
  void startOthers(const clang::Stmt *Before, Statements &Following);
  std::optional<bool> sameStartedLoad(const clang::Expr *Before,
                                      const clang::Expr *After);
  /// Takes the store that completes `a[i] += x` off `Following`.
  bool storeStartedLoad(const clang::Stmt *Before, Statements &Following);

  // Launches.cpp: a launch as a choice between a kernel and its twin.
  const clang::IfStmt *choiceOfLaunch(const clang::Stmt *After) const;
  bool sameLaunches(const clang::Stmt *Before, const clang::IfStmt &After);

  const Version &Old, &New;
  clang::SourceLocation Where;
  /// Null for a global's initialiser.
  const clang::FunctionDecl *OldFunction = nullptr, *NewFunction = nullptr;
  const Body &oldCode() const { return Old.bodyOf(*OldFunction); }
  const Body &newCode() const { return New.bodyOf(*NewFunction); }

  /// The post-increments of the current statement that it no longer makes.
  llvm::MapVector<const clang::VarDecl *,
                  llvm::SmallVector<const clang::UnaryOperator *, 2>>
      Deferred;
  /// The pointers that became references to arrays.
  Variables ArrayParameters;
  /// The pointers that became indices, and the address that each counts from.
  llvm::DenseMap<const clang::VarDecl *, std::optional<Position>> Cursors;
  /// Parameters of the new text, and the arguments or old things they stand
  /// for.
  llvm::DenseMap<const clang::Decl *, const clang::Expr *> Arguments;
  llvm::DenseMap<const clang::Decl *, const clang::VarDecl *> Counters;
  llvm::DenseMap<const clang::Decl *, EarlyLoad> Loaded;
  /// The loop whose body is now a lambda, while that is compared; its updates
  /// that are made elsewhere; and its variables that hold other values there.
  const clang::Stmt *Piped = nullptr;
  llvm::DenseSet<const clang::Stmt *> Moved;
  Variables OutOfStep;
  /// That loop, or one whose loads are batched; the counter within a batch; and
  /// the target of the compound assignment that is being compared.
  const clang::Stmt *Ahead = nullptr;
  const clang::VarDecl *BatchSlot = nullptr;
  const clang::Expr *Updated = nullptr;
  /// The loop that now runs in packs, and the calls that make its views.
  std::optional<CountedLoop> Packed;
  llvm::DenseMap<const clang::VarDecl *, const clang::CallExpr *> Views;
  /// The groups that were assigned to, and those that were stored since.
  Variables Unstored, Stored;
  /// The old body's index, which is now a parameter, and the arrays that are
  /// loaded and stored at it, by their position among the new parameters.
  const clang::VarDecl *ThreadIndex = nullptr;
  std::set<unsigned> LoadedArrays, StoredArrays;
  /// The variables that are loaded before `others()`, each with the old
  /// statement that follows that call, and the update of one that awaits its
  /// store.
  llvm::DenseMap<const clang::VarDecl *, const clang::Stmt *> Started;
  std::pair<const clang::Expr *, const clang::VarDecl *> Unwritten = {};
  /// The old variables that the new text lacks.
  Variables Dropped;
};

/// Without what differs between two spellings of one value: parentheses,
/// temporaries, loads, plain copies and added qualifiers.
const clang::Expr *essenceOf(const clang::Expr *Value);
/// The essence of its initialiser. Null for no variable, or one that has none.
const clang::Expr *initialValueOf(const clang::VarDecl *Variable);
/// The variable, if the statement declares just one.
const clang::VarDecl *declaredBy(const clang::Stmt *Node);
/// Makes the thread function that a new kernel calls stand for that kernel.
void identifyThread(const clang::FunctionDecl &Kernel, const Version &New);
/// Whether evaluating it changes nothing.
bool onlyComputes(const clang::Stmt *Root, const Body &Code);

} // namespace cuahead

#endif
