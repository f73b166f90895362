// Makes the trace of a kernel by running it once on terms. Both sides of a
// branch are taken. What it does not recognise becomes unknown, and an unknown
// never leads to a warning.
#ifndef CUAHEAD_RULES_WARNINGS_TRACER_H
#define CUAHEAD_RULES_WARNINGS_TRACER_H

#include "Analysis/Api.h"
#include "Analysis/SourceText.h"
#include "Analysis/Syntax.h"
#include "Rules/Warnings/Locals.h"
#include <deque>

namespace cuahead::warnings {

class Tracer {
public:
  Tracer(const clang::FunctionDecl &Kernel, const SourceText &Source)
      : Kernel(Kernel), Source(Source), Context(Source.Context) {}

  Trace run() &&;

private:
  /// The paths that have left a loop or a `switch`.
  struct Jumps {
    const clang::Stmt *Of;
    std::vector<Path> Breaks, Continues;
  };

  struct Frame {
    const clang::FunctionDecl *Function;
    bool IsUsers;
    /// Null for the kernel.
    const clang::Expr *Call;
    Held This, Result;
    /// The address of each variable, or of what it refers to.
    std::unordered_map<const clang::ValueDecl *, Held> Variables;
    std::vector<Path> Returns;
    std::deque<Jumps> Around;
    const clang::Stmt *Statement = nullptr;
  };

  /// What one trip of a loop did.
  struct Trip {
    size_t FirstStep;
    /// What held if the thread went on to the next.
    std::vector<TermId> Tests;
    std::vector<Cell> Cells;
  };

  struct Call {
    const clang::Expr *Site;
    const clang::FunctionDecl *Callee;
    std::optional<Held> This;
    llvm::ArrayRef<const clang::Expr *> Arguments;
    llvm::SmallVector<Held, 4> Values;
  };

  // TraceMemory.cpp
  using LeafVisitor = llvm::function_ref<void(int64_t Offset, clang::QualType,
                                              const clang::FieldDecl *)>;
  /// Visits the scalars in an object. False if there are too many, or a union.
  bool forEachLeaf(clang::QualType Type, LeafVisitor Visit, int64_t Offset = 0,
                   const clang::FieldDecl *Field = nullptr) const;
  int64_t offsetOf(const clang::FieldDecl &Field) const;
  Held unknown() { return {Numbers.unknown()}; }
  Held moved(Held Address, TermId Index, int64_t Scale);
  Held moved(Held Address, int64_t Bytes) { return moved(Address, One, Bytes); }
  Held addBuffer(Buffer Described);
  void bindParameters();
  Held addressOfGlobal(const clang::VarDecl &Variable);
  Held load(const Held &Address, clang::QualType Type, const clang::Expr *At);
  void store(const Held &Address, clang::QualType Type, const Held &Value,
             const clang::Expr *At);
  /// Gives a variable or a member its value, of any type.
  void initialize(const Held &Address, clang::QualType Type, Held Value,
                  const clang::ValueDecl *Holder, const clang::Expr *At);
  void copy(const Held &To, const Held &From, clang::QualType Type,
            const clang::Expr *Target, const clang::Expr *Origin);
  void clobber(const Held &Address);
  Held promised(const Held &Address, Held Pointer,
                const clang::ValueDecl &Holder);
  void release(LocalId First);
  Step &emit(Step::Kind Does, const clang::Stmt *At);
  Step &access(Step::Kind Does, const Held &Address, clang::QualType Type,
               const clang::Expr *At);
  void markUpdate(const clang::Expr *At, std::optional<TermId> Mask = {});
  bool isMadeFromLoad(TermId Value, TermId Address, unsigned Depth) const;
  /// The node, or else the user's call that led to it.
  const clang::Stmt *inUsersCode(const clang::Stmt *Node) const;
  const Frame &usersFrame() const;
  SiteId siteOf(const clang::Expr *Node);
  SiteId siteOf(const clang::ValueDecl &Holder);
  SiteId addSite(const void *Key, llvm::function_ref<Site()> Describe,
                 const Frame &Owner);

  // TraceStatements.cpp
  void execute(const clang::Stmt *Node);
  void declare(const clang::VarDecl &Variable);
  void bind(const clang::VarDecl &Variable, const Held &Value);
  void executeSwitch(const clang::SwitchStmt &Switch);
  void executeLoop(const clang::Stmt &Loop);
  void testLoop(const clang::Stmt &Loop);
  Trip makeTrip(const clang::Stmt &Loop);
  void makeLaterTrips(const clang::Stmt &Loop);
  /// Counts the paths that have left and not yet been joined.
  size_t pendingJumps() const;
  /// Joins paths that began at `Tests`. Unless one has jumped further since
  /// there were `Pending` jumps, they are all the paths that began there.
  void rejoin(std::vector<Path> Others, std::vector<TermId> Tests,
              size_t Pending);
  void executeAsm(const clang::GCCAsmStmt &Asm);

  // TracePolls.cpp
  /// The step of the second trip that waits for memory to change, if one does.
  std::optional<size_t> findPoll(const clang::Stmt &Loop, const Trip &First,
                                 const Trip &Second) const;

  // TraceExpressions.cpp
  Held evaluate(const clang::Expr *Node);
  void discard(const clang::Expr *Node);
  TermId truthOf(const Held &Value);
  TermId test(const clang::Expr *Node) { return truthOf(evaluate(Node)); }
  Held evaluateName(const clang::DeclRefExpr &Named);
  Held evaluateMember(const clang::MemberExpr &Member);
  Held read(const clang::Expr *Object);
  Held evaluateCast(const clang::CastExpr &Cast);
  Held evaluateUnary(const clang::UnaryOperator &Unary);
  Held evaluateBinary(const clang::BinaryOperator &Binary);
  Held evaluateAssignment(const clang::BinaryOperator &Assignment);
  Held choose(TermId Test, llvm::function_ref<Held()> Then,
              llvm::function_ref<Held()> Else);
  Held convert(const Held &Value, clang::QualType From, clang::QualType To);
  Held operate(clang::BinaryOperatorKind Operator, const Held &Left,
               const Held &Right, clang::QualType LeftType,
               clang::QualType RightType);
  TermId compare(clang::BinaryOperatorKind Operator, const Held &Left,
                 const Held &Right, clang::QualType Type);
  TermId integer(Term::Kind Is, TermId Left, TermId Right,
                 clang::QualType Type);
  Held aggregate(clang::QualType Type, llvm::ArrayRef<clang::Expr *> Parts);
  Held opaque(const clang::Expr *Node);

  // TraceCalls.cpp
  Held evaluateCall(const clang::CallExpr &Site);
  Held construct(const clang::CXXConstructExpr &Site, const Held &Object);
  Held invoke(Call Given);
  Held follow(const Call &Given, const clang::FunctionDecl &Definition);
  void bindCaptures(const clang::CXXRecordDecl &Closure);
  void initializeMembers(const clang::CXXConstructorDecl &Constructor);
  std::optional<Held> callPlatform(const Call &Given);
  std::optional<Held> callArithmetic(const Call &Given, llvm::StringRef Plain);
  Held callAtomicMethod(const Call &Given);
  Held callModelled(const Call &Given, const ApiModel &Model,
                    llvm::StringRef Plain);
  Held callUnseen(const Call &Given);
  void lend(const Call &Given);
  Held resultOf(const Call &Given);

  static bool isObject(clang::QualType Type) {
    return Type->isRecordType() || Type->isArrayType();
  }
  bool isUsers(const clang::Decl &Declared) const {
    return !Source.isSystem(Declared) && !SourceText::isHelper(Declared);
  }
  /// Whether the run goes on here. It ends for good past the limits on work.
  bool isRunning();
  Frame &frame() { return Frames.back(); }

  const clang::FunctionDecl &Kernel;
  const SourceText &Source;
  clang::ASTContext &Context;

  Trace Made;
  Terms Numbers;
  Locals Memory{Numbers};
  std::deque<Frame> Frames;
  llvm::DenseMap<const clang::VarDecl *, Held> Globals;
  /// `threadIdx` and its kin, which are locals that no cell holds.
  llvm::DenseMap<LocalId, Term::Kind> BuiltIns;
  /// By buffer, the writes so far.
  std::vector<int64_t> Writes{0};
  /// The latest step that read each `Load` term.
  llvm::DenseMap<TermId, size_t> Reads;
  /// The steps up to the latest barrier.
  size_t BeforeBarrier = 0;
  /// By the place of the pointer that makes it.
  std::map<std::pair<LocalId, TermId>, PromiseId> Holders;
  /// Those that last as long as their variable.
  std::vector<std::pair<LocalId, PromiseId>> Scoped;
  /// Those that last until their last use, since an object's end is not traced.
  llvm::DenseSet<PromiseId> OfMembers;
  llvm::DenseMap<const void *, SiteId> Sites;

  const clang::Expr *Discarded = nullptr;
  unsigned Work = 0, LoopDepth = 0, Exits = 0;
  bool InLoopTest = false, InLaterTrip = false, Stopped = false;
};

} // namespace cuahead::warnings

#endif
