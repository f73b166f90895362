// The ways to start a kernel.
#include "Analysis/Constants.h"
#include "Analysis/Slices.h"
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {

void Lowering::lowerLaunch(const CUDAKernelCallExpr &Launch) {
  Registers Operands = {evaluate(Launch.getCallee())};
  Registers Configuration;
  for (const Expr *Argument : Launch.getConfig()->arguments()) {
    Register Value = evaluate(Argument);
    if (Argument->getType()->isRecordType())
      Configuration.push_back(Value);
  }
  Configuration.resize(2, NoRegister);
  llvm::append_range(Operands, Configuration);
  ArrayRef<const Expr *> Arguments(Launch.getArgs(), Launch.getNumArgs());
  Registers Values = evaluateUnordered(
      Arguments, [&](const Expr *Each) { return evaluate(Each); });
  for (auto [Argument, Value] : llvm::zip(Arguments, Values)) {
    bool IsObject = Argument->isPRValue() && isAggregate(Argument->getType());
    Operands.push_back(IsObject ? Value : newLocal());
    if (!IsObject)
      emit(Op::Store, {Operands.back(), Value},
           Argument->isGLValue() ? PointerSize : size(Argument->getType()));
  }
  if (!Trusted && !FromDevice && Current)
    for (auto [First, Second] : apartSlices(Launch, code(), Builder.Indexed))
      Output.Slices.push_back({static_cast<unsigned>(Output.Body.size()),
                               FirstParameterRegister + First,
                               FirstParameterRegister + Second});
  emit(Op::Launch, Operands);
}

void Lowering::launchWithConfiguration(const Call &Made, bool Array) {
  // A cudaLaunchConfig_t starts with the grid and the block.
  constexpr int64_t BlockOffset = 12;
  Registers Operands = {Made.Values[1], Made.Values[0],
                        offset(Made.Values[0], BlockOffset)};
  if (Array) {
    Operands.push_back(Made.Values[2]);
    emit(Op::Launch, Operands).ArgumentsInArray = true;
    return;
  }
  const auto *Kernel = Made.Arguments[1]
                           ->getType()
                           ->getPointeeType()
                           ->getAs<FunctionProtoType>();
  // A handle to a kernel has no parameters to convert the arguments to.
  if (!Kernel) {
    llvm::append_range(Operands, llvm::drop_begin(Made.Values, 2));
    emit(Op::Launch, Operands);
    return;
  }
  for (auto [Expected, Argument, Value] :
       llvm::zip(Kernel->param_types(), llvm::drop_begin(Made.Arguments, 2),
                 llvm::drop_begin(Made.Values, 2))) {
    QualType Given = Argument->getType();
    bool Plain = (Context.hasSameUnqualifiedType(Expected, Given) &&
                  isPlainData(Given)) ||
                 (Expected->isScalarType() && Given->isScalarType() &&
                  size(Expected) == size(Given));
    if (!Plain &&
        !(Given->isArithmeticType() && Expected->isArithmeticType())) {
      escape(Value);
      Builder.exposeCallbacks(*Made.Callee);
    }
    Operands.push_back(Plain ? Value : NoRegister);
  }
  emit(Op::Launch, Operands);
}

/// `Packed`, if not null, holds the arguments in a form that is not followed.
void Lowering::launchWithArray(Registers Operands, Register Packed) {
  int Unpacked = newLabel();
  branch(Unpacked, {Packed});
  escape(Operands.front());
  escape(Packed);
  place(Unpacked);
  emit(Op::Launch, std::move(Operands)).ArgumentsInArray = true;
}

bool Lowering::mayCooperate(const Call &Made) const {
  return Made.Callee->getName().contains("Cooperative") ||
         comesFromConfigurableMacro(Made.Site->getBeginLoc(), Source);
}

void Lowering::launchThroughDriver(const Call &Made) {
  constexpr int64_t Dimensions = 6;
  constexpr size_t ArgumentArray = 9, Extra = 10;
  Register Sizes = newLocal();
  for (int64_t Axis = 0; Axis < Dimensions; ++Axis)
    emit(Op::Store,
         {offset(Sizes, Axis * DimensionSize), Made.Values[1 + Axis]},
         DimensionSize);
  launchWithArray({Made.Values[0], Sizes, offset(Sizes, 3 * DimensionSize),
                   Made.Values[ArgumentArray]},
                  Made.Values.size() > Extra ? Made.Values[Extra]
                                             : constant(0));
}

/// A graph copies a node's arguments when it is given them.
void Lowering::launchAsGraphNode(const Call &Made) {
  const RecordDecl *Node =
      Made.Arguments.back()->getType()->getPointeeType()->getAsRecordDecl();
  auto Field = [&](StringRef Spelling) {
    return member(
        Made.Values.back(),
        *Node->lookup(&Context.Idents.get(Spelling)).find_first<FieldDecl>());
  };
  auto Pointer = [&](StringRef Spelling) {
    return produce(Op::Load, {Field(Spelling)}, PointerSize);
  };
  borrow(Made, {Behaviour::Borrow}, /*Skipped=*/Made.Values.size() - 1);
  launchWithArray({Pointer("func"), Field("gridDim"), Field("blockDim"),
                   Pointer("kernelParams")},
                  Pointer("extra"));
}

/// A literal, or those of a local table that is only read. Empty if unknown.
static std::vector<const StringLiteral *> possibleTexts(const Expr *Text,
                                                        const Body *Code) {
  Text = Text->IgnoreParenImpCasts();
  if (const auto *Literal = dyn_cast<StringLiteral>(Text))
    return {Literal};
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Text);
  const VarDecl *Table = Element ? namedVariable(Element->getBase()) : nullptr;
  if (!Table || !Code)
    return {};

  const auto *Rows = dyn_cast_or_null<InitListExpr>(Table->getInit());
  if (!Rows || !Table->getType()->isArrayType() || !Code->neverChanges(Table))
    return {};
  std::vector<const StringLiteral *> Texts;
  for (const Expr *Row : Rows->inits())
    Texts.push_back(dyn_cast<StringLiteral>(Row->IgnoreParenImpCasts()));
  return llvm::is_contained(Texts, nullptr) ? decltype(Texts)() : Texts;
}

/// A name that is not mangled can only be that of an `extern "C"` kernel.
void Lowering::findKernelByName(const Call &Made) {
  auto Texts =
      possibleTexts(Made.Arguments.back(), Current ? &code() : nullptr);
  if (Texts.empty() || llvm::any_of(Texts, [&](const StringLiteral *Text) {
        // As a macro's argument, it is the same whatever the macro does.
        Span Written =
            Source.extent({Source.Sources.getFileLoc(Text->getBeginLoc()),
                           Source.Sources.getFileLoc(Text->getEndLoc())});
        return Text->getString().starts_with("_") ||
               Source.mayDiffer(Written) || Source.holdsDirective(Written);
      })) {
    cause(Event::KernelLookup, Made.Callee->getName());
    borrow(Made, {Behaviour::Borrow});
    return;
  }
  Registers Kernels;
  for (const StringLiteral *Text : Texts) {
    Kernels.push_back(produce(Op::LookUp));
    last().Symbol = symbolInC(Text->getString());
  }
  storeUnlessFailed(Made.Values.front(), produce(Op::Either, Kernels));
}

} // namespace cuahead
