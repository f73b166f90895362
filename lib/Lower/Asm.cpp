// Inline assembly.
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {

void Lowering::lowerAsm(const GCCAsmStmt &Asm) {
  std::string Ptx = Asm.getAsmString();
  AsmModel Model = asmModel(Ptx);
  Registers Inputs, Addresses, Outputs;
  // An operand is an address where it stands inside brackets.
  auto IsAddress = [&](unsigned Index) {
    std::string Operand = "%" + std::to_string(Index);
    for (StringRef Part : llvm::drop_begin(llvm::split(Ptx, '[')))
      if (Part.split(']').first.contains(Operand))
        return true;
    return false;
  };
  auto Note = [&](unsigned Index, Register Value) {
    Inputs.push_back(Value);
    if (IsAddress(Index))
      Addresses.push_back(Value);
    // With no output, it can only be kept in a register for a later statement.
    else if (Model.Writes || Model.Causes || Asm.getNumOutputs() == 0)
      escape(Value);
  };
  for (unsigned Index = 0; Index < Asm.getNumOutputs(); ++Index) {
    const Expr *Object = Asm.getOutputExpr(Index);
    Outputs.push_back(evaluate(Object));
    if (Asm.isOutputPlusConstraint(Index))
      Note(Index, load(Outputs.back(), Object));
  }
  for (unsigned Index = 0; Index < Asm.getNumInputs(); ++Index) {
    const Expr *Operand = Asm.getInputExpr(Index);
    Register Value = evaluate(Operand);
    if (Operand->isGLValue())
      escape(Value);
    Note(Asm.getNumOutputs() + Index, Value);
  }

  bool Unknown = Model.Causes == Event::Unrecognised || !FromDevice;
  // An address that the asm computes itself could come from any operand.
  if (llvm::count(Ptx, '[') > static_cast<int64_t>(Addresses.size()))
    Addresses.push_back(produce(Op::Unknown, Inputs));
  for (Register Address : Addresses) {
    if (Model.Reads) {
      Inputs.push_back(
          produce(Op::Load, {produce(Op::Derive, {Address})}, 0, 1));
      Output.Body.back().Volatile = Model.Volatile;
      Output.Body.back().Polled =
          llvm::any_of(Asm.inputs(), [&](const Expr *Input) {
            return Polled.contains(Input);
          });
    }
    if (Model.Writes)
      emit(Op::Fill, {Address, NoRegister});
  }
  if (Unknown)
    for (Register Value : Inputs)
      escape(Value);
  if (Model.Causes)
    cause(*Model.Causes, "inline asm");

  // A load's or a prefetch's result is not made from its address.
  llvm::erase_if(Inputs, [&](Register Value) {
    return llvm::is_contained(Addresses, Value) && llvm::count(Ptx, ';') <= 1;
  });
  Register Result = produce(Op::Unknown, Inputs);
  for (auto [Index, Address] : llvm::enumerate(Outputs))
    store(Address, Result, Asm.getOutputExpr(Index));
}

} // namespace cuahead
