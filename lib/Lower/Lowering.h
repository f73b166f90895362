// Lowers one function. What it does not recognise escapes and yields an unknown
// value. The parts are in Lower*.cpp.
#ifndef CUAHEAD_LOWER_LOWERING_H
#define CUAHEAD_LOWER_LOWERING_H

#include "Analysis/Syntax.h"
#include "Lower/ModuleBuilder.h"
#include "clang/AST/StmtCXX.h"

namespace cuahead {

inline bool isAggregate(clang::QualType Type) {
  return Type->isRecordType() || Type->isArrayType();
}

inline int64_t fieldOffset(const clang::ValueDecl &Field) {
  return static_cast<int64_t>(Field.getASTContext().getFieldOffset(&Field) / 8);
}

/// `NoRegister`, as a value, stands for a number that is not tracked.
class Lowering {
public:
  Lowering(ModuleBuilder &Builder, Function &Output, bool FromDevice)
      : Builder(Builder), Source(Builder.Source), Context(Source.Context),
        Output(Output), FromDevice(FromDevice) {}

  void lowerFunction(const clang::FunctionDecl &Definition);
  void lowerGlobals(llvm::ArrayRef<const clang::VarDecl *> Globals);
  /// What runs for `Global` when the program ends.
  void lowerDestruction(const clang::VarDecl &Global);

private:
  using Registers = std::vector<Register>;

  // Instructions (LowerFunction.cpp).
  Instruction &emit(Op Kind, Registers Operands = {}, int64_t Number = 0,
                    int64_t Size = 0);
  Register produce(Op Kind, Registers Operands = {}, int64_t Number = 0,
                   int64_t Size = 0);
  Register constant(int64_t Value) { return produce(Op::Constant, {}, Value); }
  Register offset(Register Address, int64_t Bytes);
  Register newLocal() { return produce(Op::Local, {}, Locals++); }
  int newLabel() { return Output.Labels++; }
  void place(int Label) { emit(Op::Label, {}, Label, NextRegister); }
  void jump(int Label) { emit(Op::Jump, {}, Label); }
  void perhaps(llvm::function_ref<void()> Lower);
  void escape(Register Value);
  void cause(Event What, llvm::StringRef Description);
  int64_t size(clang::QualType Type) const { return sizeOf(Type, Context); }

  // Functions and variables (LowerFunction.cpp).
  void findSelectors(const clang::Stmt *Body);
  void lowerInitializers(const clang::CXXConstructorDecl &Constructor);
  void installVtable(const clang::CXXRecordDecl &Class);
  void destroyMembers(const clang::CXXRecordDecl &Class);
  void finish();
  Register thisPointer();
  Register functionAddress(const clang::FunctionDecl &Callee);
  Register globalAddress(const clang::VarDecl &Global);
  Register variableAddress(const clang::ValueDecl &Declaration);
  Register baseAddress(Register Object, const clang::CXXRecordDecl &Class,
                       const clang::CXXBaseSpecifier &Base, int Direction = 1);

  // Statements and scopes (LowerStatement.cpp).
  void statement(const clang::Stmt *Node);
  void lowerStatement(const clang::Stmt *Node);
  void declare(const clang::VarDecl &Variable);
  void lowerIf(const clang::IfStmt &If);
  void lowerLoop(const clang::Stmt &Loop, const clang::Expr *Step,
                 const clang::Stmt *EachIteration);
  void lowerSwitch(const clang::SwitchStmt &Switch);
  void lowerTry(const clang::CXXTryStmt &Try);
  void lowerReturn(const clang::Expr *Value);
  void branchUnless(const clang::Expr *Condition, int Label);
  int labelOf(const void *Target);
  void destroyLater(int Local, clang::QualType Type, bool Temporary);
  void runCleanups(size_t Depth, bool Certain = true);
  void leaveScope(size_t Depth);
  void endFullExpression(size_t Depth);

  // Expressions (LowerExpression.cpp).
  /// The value of a scalar, or else the address of the object.
  Register evaluate(const clang::Expr *Value);
  Register lowerExpression(const clang::Expr *Value);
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
  Register probe(Register Address, const clang::Expr *Access);
  Register unrecognised(const clang::Expr *Value);
  unsigned shapeOf(const clang::Expr *Object) const;

  // Objects (LowerObject.cpp).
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
  void forEachElement(Register Address, clang::QualType Type,
                      llvm::function_ref<void(Register)> Lower);
  Register lowerNew(const clang::CXXNewExpr &New);

  // Calls (LowerCall.cpp, LowerApi.cpp, LowerThrust.cpp, LowerAsm.cpp).
  struct Call {
    const clang::FunctionDecl *Callee = nullptr;
    /// Null for a destructor.
    const clang::Expr *Site = nullptr;
    Register Into = NoRegister, This = NoRegister;
    std::vector<const clang::Expr *> Arguments;
    Registers Values;
    bool Virtual = false;
  };
  Register lowerCall(const clang::CallExpr &Site, Register Into);
  Register invoke(const Call &Made, Register Target = NoRegister);
  Register lowerApi(const Call &Made, ApiModel Model);
  Register borrow(const Call &Made, bool Owning);
  void lowerAtomic(const Call &Made);
  Register allocate(const Call &Made, Storage Kind,
                    std::optional<unsigned> Argument);
  Register unknownResult(const Call &Made, Registers From);
  std::optional<Register> lowerThrust(const Call &Made);
  void lowerAsm(const clang::GCCAsmStmt &Asm);

  // Launches (LowerLaunch.cpp).
  void lowerLaunch(const clang::CUDAKernelCallExpr &Launch);
  void launchWithConfiguration(const Call &Made, bool Array);
  void launchWithArray(Registers Operands, Register Packed);
  void launchThroughDriver(const Call &Made);
  void launchAsGraphNode(const Call &Made);
  void findKernelByName(const Call &Made);

  // Skipped `#if` branches (LowerInactive.cpp).
  /// Lowers the mentions before `Place`; whether any named a variable.
  bool lowerMentions(clang::SourceLocation Place);
  bool lowerMention(const Mention &Found);
  void distrustVariablesOf(const clang::Stmt *Node);
  void distrustIfMentioned(const clang::VarDecl &Variable);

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
    /// -1 for the part of `this` at `Offset`.
    int Local;
    clang::QualType Type;
    bool Temporary;
    int Pad, OuterUnwind;
    int64_t Offset = 0;
  };
  std::vector<Cleanup> Cleanups, Pads;
  struct Exit {
    int Label = -1;
    size_t Depth = 0;
  };
  Exit Break, Continue;
  int Unwind = -1;

  /// Integers that choose among pointers, and what any assignment changes.
  Variables Selectors, Modified;
  Variables AddressTaken;
  bool Selecting = false, Polling = false;
  llvm::DenseSet<const clang::Expr *> Polled;
  const clang::Expr *Discarded = nullptr, *CallArgument = nullptr;

  std::deque<std::pair<unsigned, Mention>> Mentions;
  std::map<Name, Location> MentionedEarly;
  /// While set, instructions stand for this skipped token.
  std::optional<Location> Skipped;
  Location LastSkipped;
};

} // namespace cuahead

#endif
