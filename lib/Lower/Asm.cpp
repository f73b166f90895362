// Inline assembly.
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {

namespace {

/// How the text uses each operand, by its number.
struct OperandUses {
  std::set<unsigned> AsAddress, AsValue;
  /// Some brackets hold a register or a symbol of the text's own.
  bool OwnAddress = false;
};

OperandUses findOperandUses(StringRef Ptx) {
  OperandUses Found;
  bool InBrackets = false;
  while (!Ptx.empty()) {
    char Letter = Ptx.front();
    Ptx = Ptx.drop_front();
    unsigned Operand = 0;
    if (Letter == '[' || Letter == ']')
      InBrackets = Letter == '[';
    else if (Letter == '%' && !Ptx.consume_front("%") &&
             !Ptx.consumeInteger(10, Operand))
      (InBrackets ? Found.AsAddress : Found.AsValue).insert(Operand);
    else if (InBrackets && (llvm::isAlpha(Letter) || Letter == '_'))
      Found.OwnAddress = true;
  }
  return Found;
}

} // namespace

void Lowering::lowerAsm(const GCCAsmStmt &Asm) {
  AsmModel Model =
      Trusted ? asmModel(Asm.getAsmString()) : modelOf(Asm, Source);
  OperandUses Used = findOperandUses(Asm.getAsmString());
  bool Unknown = Model.Causes == Event::Unrecognised || !FromDevice;
  // Other text may put a value in memory, or in a register for a later
  // statement.
  bool KeepsValues = Model.Writes || Model.WritesShared || Model.Causes ||
                     Asm.getNumOutputs() == 0 || Model.Instructions > 1 ||
                     (Model.Instructions == 1 && !Used.AsValue.contains(0) &&
                      !Used.AsAddress.contains(0));
  // What the outputs may be made from, and every operand that is read.
  Registers Outputs, Sources, Inputs, Addresses;
  auto Note = [&](unsigned Index, Register Value, bool IsOutputToo) {
    Inputs.push_back(Value);
    if (Used.AsAddress.contains(Index))
      Addresses.push_back(Value);
    if (IsOutputToo || Used.AsValue.contains(Index) ||
        !Used.AsAddress.contains(Index))
      Sources.push_back(Value);
    if (Unknown || (KeepsValues && Used.AsValue.contains(Index)))
      escape(Value);
  };
  for (unsigned Index = 0; Index < Asm.getNumOutputs(); ++Index) {
    const Expr *Object = Asm.getOutputExpr(Index);
    Outputs.push_back(evaluate(Object));
    if (Asm.isOutputPlusConstraint(Index))
      Note(Index, load(Outputs.back(), Object), /*IsOutputToo=*/true);
  }
  for (unsigned Index = 0; Index < Asm.getNumInputs(); ++Index) {
    const Expr *Operand = Asm.getInputExpr(Index);
    Register Value = evaluate(Operand);
    if (Operand->isGLValue())
      escape(Value);
    Note(Asm.getNumOutputs() + Index, Value, /*IsOutputToo=*/false);
    if (unsigned Tied = 0;
        llvm::to_integer(Asm.getInputConstraint(Index), Tied))
      Note(Tied, Value, /*IsOutputToo=*/true);
  }

  // An address that the asm computes itself could come from any operand.
  if (Used.OwnAddress || (Model.Instructions > 1 &&
                          llvm::any_of(Used.AsAddress, [&](unsigned Index) {
                            return Used.AsValue.contains(Index);
                          })))
    Addresses.push_back(produce(Op::Unknown, Inputs));
  for (Register Address : Addresses) {
    if (Model.Reads) {
      Sources.push_back(produce(Op::Load, {produce(Op::Derive, {Address})}, 1));
      last().Volatile = Model.Volatile;
      last().Polled = llvm::any_of(Asm.inputs(), [&](const Expr *Input) {
        return Polled.contains(Input);
      });
      if (KeepsValues)
        escape(Sources.back());
    }
    if (Model.Writes)
      emit(Op::Fill, {produce(Op::Derive, {Address}), NoRegister});
  }
  if (Model.WritesShared)
    emit(Op::Fill, {globalIn(Storage::Shared), NoRegister});
  if (Model.Causes)
    cause(*Model.Causes, "inline asm");

  Register Result = produce(Op::Unknown, Sources);
  for (auto [Index, Address] : llvm::enumerate(Outputs))
    store(Address, Result, Asm.getOutputExpr(Index));
}

} // namespace cuahead
