// Lowers one function. What it does not recognise escapes and yields an unknown
// value. The parts are in the files that the comments below name.
#ifndef CUAHEAD_LOWER_LOWERING_H
#define CUAHEAD_LOWER_LOWERING_H

#include "Analysis/Syntax.h"
#include "Lower/ModuleBuilder.h"
#include "Lower/Polling.h"
#include "clang/AST/StmtCXX.h"

namespace cuahead {

inline bool isAggregate(clang::QualType Type) {
  return Type->isRecordType() || Type->isArrayType();
}

/// `NoRegister`, as a value, stands for a number that is not tracked.
class Lowering {
public:
  Lowering(ModuleBuilder &Builder, Function &Output, bool FromDevice)
      : Builder(Builder), Source(Builder.Source), Context(Source.Context),
        Output(Output), FromDevice(FromDevice) {}

  void lowerFunction(const clang::FunctionDecl &Definition);
  void lowerGlobals(llvm::ArrayRef<const clang::VarDecl *> Globals);
  /// Each thread has its own, and initialises it when it first needs it.
  void lowerThreadLocal(const clang::VarDecl &Global);
  /// What runs for `Global` when the program ends.
  void lowerDestruction(const clang::VarDecl &Global);

private:
  using Registers = std::vector<Register>;

  // Instructions (Function.cpp).
  Instruction &emit(Op Kind, Registers Operands = {}, int64_t Bytes = 0);
  Register produce(Op Kind, Registers Operands = {}, int64_t Bytes = 0);
  Instruction &last() { return Output.Body.back(); }
  Register constant(int64_t Value);
  Register vary(Register Value, Certainty Holds);
  Register indexed(Register Address, Register Index, int64_t Scale,
                   int64_t Extent = 0);
  Register localAddress(int Local);
  Register globalIn(Storage Space);
  Register newObject(Storage Space);
  /// For a write that may fail, and leave the old pointer in place.
  void storeUnlessFailed(Register Address, Register Pointer);
  /// For bytes that are no part of any class.
  Register offset(Register Address, int64_t Bytes);
  Register part(Register Object, int Index);
  Register member(Register Object, const clang::FieldDecl &Field) {
    return part(Object, Builder.Layouts.partFor(Field));
  }
  Register vtable(Register Object) {
    return part(Object, Builder.Layouts.vtable());
  }
  Register element(Register Array, int64_t Index, int64_t Stride) {
    return indexed(Array, constant(Index), Stride);
  }
  /// The object as another class, or another element of its array.
  Register recast(Register Object);
  Register newLocal() { return localAddress(Locals++); }
  int newLabel() { return Output.Labels++; }
  void place(int Label);
  void jump(int Label) { emit(Op::Jump).Label = Label; }
  void branch(int Label, Registers Unless = {}) {
    emit(Op::Branch, std::move(Unless)).Label = Label;
  }
  void perhaps(llvm::function_ref<void()> Lower);
  /// Any number of times.
  void repeatedly(llvm::function_ref<void()> Lower);
  void mayThrow() {
    perhaps([&] { emit(Op::Throw); });
  }
  void escape(Register Value, bool ByName = false);
  void cause(Event What, llvm::StringRef Description);
  int64_t size(clang::QualType Type) const { return sizeOf(Type, Context); }

  // Functions and variables (Function.cpp).
  const Body &code() const { return Builder.Indexed.of(*Current); }
  /// Whether a local number may be reached through a pointer or a reference.
  bool isAddressTaken(const clang::VarDecl *Variable) const;
  void findSelectors(const clang::Stmt *Body);
  void lowerInitializers(const clang::CXXConstructorDecl &Constructor);
  void installVtable(const clang::CXXRecordDecl &Class);
  void destroyMembers(const clang::CXXRecordDecl &Class);
  void initializeGlobal(const clang::VarDecl &Global);
  void finish();
  Register thisPointer();
  void checkLinkage(const clang::ValueDecl &Named);
  /// Of a function of the driver's, by its address or by its name as text.
  void noteIndirectUse(llvm::StringRef Function);
  Register functionAddress(const clang::FunctionDecl &Callee);
  Register globalAddress(const clang::VarDecl &Global);
  Register variableAddress(const clang::ValueDecl &Declaration);
  Register baseAddress(Register Object, const clang::CXXRecordDecl &Class,
                       const clang::CXXBaseSpecifier &Base, int Direction = 1);

  // Statements and scopes (Statement.cpp).
  void statement(const clang::Stmt *Node);
  void lowerStatement(const clang::Stmt *Node);
  void lowerBlock(llvm::ArrayRef<const clang::Stmt *> Children);
  void lowerParallel(const clang::Stmt *Node);
  /// Lowers the first three statements, if they swap two pointers.
  bool lowerSwap(llvm::ArrayRef<const clang::Stmt *> Statements);
  std::optional<Register> compileTimeValue(const clang::VarDecl &Variable);
  void declare(const clang::VarDecl &Variable);
  void lowerIf(const clang::IfStmt &If);
  void lowerLoop(const clang::Stmt &Loop, const clang::Expr *Step,
                 const clang::Stmt *EachIteration);
  void lowerSwitch(const clang::SwitchStmt &Switch);
  void lowerTry(const clang::CXXTryStmt &Try);
  /// The compiler may make a local the result itself, and not copy or destroy
  /// it.
  void lowerElidedReturn(const clang::ReturnStmt &Return);
  void lowerReturn(const clang::Expr *Value);
  void branchUnless(const clang::Expr *Condition, int Label);
  int labelOf(const void *Target);
  void destroyLater(int Local, clang::QualType Type, bool Temporary);
  void runCleanups(size_t Depth, bool Certain = true);
  void leaveScope(size_t Depth);
  void endFullExpression(size_t Depth);

  // Expressions (Expression.cpp).
  /// The value of a scalar, or else the address of the object.
  Register evaluate(const clang::Expr *Value);
  Register lowerExpression(const clang::Expr *Value);
  /// Nothing unless the value is a constant in this build.
  std::optional<Register> constantOf(const clang::Expr *Value);
  void discard(const clang::Expr *Value);
  Register load(Register Address, const clang::Expr *Object);
  void store(Register Address, Register Value, const clang::Expr *Object);
  Register lowerCast(const clang::CastExpr &Cast);
  Register lowerUnary(const clang::UnaryOperator &Unary);
  Register lowerBinary(const clang::BinaryOperator &Binary);
  Register lowerAssignment(const clang::BinaryOperator &Assignment);
  Register lowerSubscript(const clang::ArraySubscriptExpr &Subscript,
                          bool MayPassEnd = false);
  Register lowerMember(const clang::MemberExpr &Member);
  Register lowerConditional(const clang::AbstractConditionalOperator &Choice,
                            Register Into);
  Register arithmetic(clang::BinaryOperatorKind Kind, Register Left,
                      clang::QualType LeftType, Register Right,
                      clang::QualType RightType, clang::QualType Type);
  Register compute(Operator Kind, Register Left, Register Right,
                   clang::QualType Type);
  Register selector(const clang::Expr *Value, bool Selects);
  /// For an address that is cast to another type.
  Register forgetClass(Register Address, clang::QualType Type);
  Register probe(Register Address, const clang::Expr *Access);
  Register unrecognised(const clang::Expr *Value);
  unsigned addressTextOf(const clang::Expr *Object) const;

  // Objects (Object.cpp).
  Register temporary(const clang::Expr *Value, bool Extended = false);
  void initialize(Register Address, const clang::Expr *Value,
                  clang::QualType Type);
  void initializeAggregate(Register Address, const clang::Expr *Value);
  void initializeList(Register Address, clang::QualType Type,
                      llvm::ArrayRef<const clang::Expr *> Elements,
                      const clang::FieldDecl *UnionField,
                      const clang::Expr *Filler);
  void construct(Register Address, const clang::CXXConstructExpr &Construct);
  void destroy(Register Address, clang::QualType Type, bool Virtual = false);
  void copyObject(Register To, Register From, const clang::Expr *Original,
                  clang::QualType Type);
  /// An unknown address stands for an owner's objects only as that class.
  void copyOwnersWithin(Register To, Register From, const clang::Expr *Original,
                        const clang::CXXRecordDecl &Class);
  void forEachElement(Register Address, clang::QualType Type,
                      llvm::function_ref<void(Register)> Lower,
                      bool Backwards = false);
  /// If making the rest of an object throws, the part that is made is
  /// destroyed.
  void mayAbandon(Register Address, clang::QualType Part);
  Register lowerNew(const clang::CXXNewExpr &New);

  // Calls (Call.cpp, Library.cpp, Thrust.cpp, Asm.cpp).
  struct Call {
    const clang::FunctionDecl *Callee = nullptr;
    /// Null for a destructor.
    const clang::Expr *Site = nullptr;
    Register Into = NoRegister, This = NoRegister;
    std::vector<const clang::Expr *> Arguments;
    Registers Values;
    bool Virtual = false;
  };
  /// For operands whose order the compiler chooses.
  Registers
  evaluateUnordered(llvm::ArrayRef<const clang::Expr *> Operands,
                    llvm::function_ref<Register(const clang::Expr *)> Lower);
  bool orderMatters(llvm::ArrayRef<const clang::Expr *> Operands) const;
  Register lowerCall(const clang::CallExpr &Site, Register Into);
  Register invoke(const Call &Made, Register Target = NoRegister);
  Register lowerApi(const Call &Made, const ApiModel &Model);
  Register lowerTorchArithmetic(const Call &Made);
  Register borrow(const Call &Made, const ApiModel &Model,
                  std::optional<size_t> Skipped = std::nullopt);
  void borrowArgument(const Call &Made, const ApiModel &Model, size_t Index,
                      Register ByteCount);
  Register byteCountOf(const Call &Made, const ApiModel &Model);
  /// On the device it counts as a write, so that no read moves past it.
  void release(Register Address);
  void relink(const Call &Made);
  bool mapsNewMemory(const Call &Made) const;
  void lowerAtomic(const Call &Made);
  /// libcu++'s `fetch_add` and its kin, where they are as `atomicAdd`.
  bool lowerRelaxedUpdate(const Call &Made);
  Register allocate(const Call &Made, Storage Kind,
                    std::optional<unsigned> Argument);
  Register unknownResult(const Call &Made, Registers From);
  std::optional<Register> lowerThrust(const Call &Made);
  void lowerAsm(const clang::GCCAsmStmt &Asm);

  // Launches (Launch.cpp).
  void lowerLaunch(const clang::CUDAKernelCallExpr &Launch);
  void launchWithConfiguration(const Call &Made, bool Array);
  void launchWithArray(Registers Operands, Register Packed);
  bool mayCooperate(const Call &Made) const;
  void launchThroughDriver(const Call &Made);
  void launchAsGraphNode(const Call &Made);
  void findKernelByName(const Call &Made);

  // What other builds and instances compile (Inactive.cpp).
  /// Lowers the mentions before `Place`; whether any named a variable.
  bool lowerMentions(clang::SourceLocation Place);
  bool lowerMention(const Mention &Found);
  void lowerMentionedCall(const Mention &Found);
  bool lowerMentionedVariable(const Mention &Found,
                              const clang::VarDecl &Variable);
  /// Perhaps goes to each place in the function's skipped text that matches.
  void branchToSkipped(llvm::function_ref<bool(const Mention &)> Matches);
  void lowerDiscarded(const Span &Text, Certainty Holds);
  /// What runs only in the builds or instances for which such a fact fails.
  void perhapsUnless(Certainty Holds, llvm::function_ref<void()> Lower);
  /// The overloads and specialisations that another build may choose instead.
  void exposeNamesakes(const clang::FunctionDecl &Callee);
  void lowerOpenCall(const Call &Made, Certainty Closed);
  /// Whether another build may put something else in a part of the text.
  bool mayBeOtherText(clang::SourceRange Tokens) const;
  /// Whether another build may have other operators in the statement.
  bool mayOperateOtherwise(const clang::Stmt *Node);
  /// Whether another build may run the statement any number of times.
  bool isGoverned(const clang::Stmt *Node) const;
  /// Whether another build may leave the statement out.
  bool isOptional(const clang::Stmt *Node) const;
  bool startsParallelRegion(const clang::Stmt *Node);
  void distrustVariablesOf(const clang::Stmt *Node);
  void lowerOpenText();
  void distrustContested();
  /// What stands for an expression that another build may read otherwise.
  Register distrustValue(const clang::Expr *Value, Register Result);
  /// Adds the objects that the same text means in other builds and instances.
  Register widenChoice(const clang::Expr *Value, Register Address);
  void distrustVariable(const clang::VarDecl &Variable);
  /// For an object of a class that may behave otherwise in another build.
  void distrustObject(Register Address, clang::QualType Type);
  /// For callers in other files, which do not see the text that may replace it.
  void lowerReplacement(const clang::FunctionDecl &Definition);
  void distrustDefault(const clang::CXXDefaultInitExpr &Default);
  void distrustIfMentioned(const clang::VarDecl &Variable);

  // Accesses in skipped device text (SkippedAccesses.cpp).
  /// Before the variables that it may mean escape.
  void lowerSkippedAccess(const Mention &Found, const Variables &Meant);
  void mayWriteThrough(Register Address, clang::QualType Type);

  // Calls in skipped text (SkippedCalls.cpp).
  /// On the device; whether the call is known to be of functions that take only
  /// values.
  bool followSkippedCall(const Mention &Found);
  /// After every other mention of its text, as a loop there may put those
  /// first.
  void followSkippedLaunch(const Mention &Found);
  /// Null unless the name can mean only that variable.
  const clang::VarDecl *onlyPointerNamed(Name Identifier) const;

  ModuleBuilder &Builder;
  const SourceText &Source;
  clang::ASTContext &Context;
  Function &Output;
  bool FromDevice;
  const clang::FunctionDecl *Current = nullptr;

  Register NextRegister = 0;
  int Locals = 0;
  clang::SourceLocation Here;
  llvm::MapVector<const clang::ValueDecl *, int> Slots;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> Captures;
  clang::FieldDecl *CapturedThis = nullptr;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Register> Bound;
  llvm::DenseMap<const void *, int> NamedLabels;
  /// What `this` means in a default member initialiser of an aggregate.
  Register Initialized = NoRegister, InitializedThis = NoRegister;

  struct Cleanup {
    /// Unless it is `Member` of `this`.
    int Local;
    clang::QualType Type;
    bool Temporary;
    int Pad, OuterUnwind;
    const clang::FieldDecl *Member = nullptr;
    /// The local is not the object, but points to it.
    bool HoldsAddress = false;
    /// Another build lacks it.
    bool Optional = false;
  };
  std::vector<Cleanup> Cleanups, Pads;
  struct Exit {
    int Label = -1;
    size_t Depth = 0;
  };
  Exit Break, Continue;
  int Unwind = -1;

  /// Integers that choose among pointers.
  Variables Selectors;
  bool Selecting = false, Polling = false;
  /// Set while one of the two orders of operands is lowered.
  std::optional<bool> RightToLeft;
  llvm::DenseSet<const clang::Expr *> Polled;
  const clang::Expr *Discarded = nullptr, *CallArgument = nullptr;

  /// It is the platform's, and does the same in every build.
  bool Trusted = false;
  /// Another build may make other instances of the function.
  bool InstancesVary = false;
  /// Where the statement around the current one starts.
  clang::SourceLocation Enclosing;
  llvm::DenseSet<const clang::Expr *> OpenCalls;
  std::vector<ParallelMark> Marks;
  std::vector<Fragment> Fragments;
  bool InParallelRegion = false;
  /// All the function's, and those that are yet to be lowered.
  llvm::ArrayRef<Mention> Uncompiled, Pending;
  std::map<Name, Location> MentionedEarly;
  /// While set, instructions stand for this skipped token.
  std::optional<Location> Skipped;
  Location LastSkipped;
  /// The token is of a discarded branch, whose names no summary lists.
  bool InDiscarded = false;
};

} // namespace cuahead

#endif
