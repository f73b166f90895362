#include "Proof/Modular/Sketch.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cuahead::modular {

Sketch::Sketch(const Function &Code)
    : Labels(Code.Labels, Code.Body.size()),
      FrameSize(std::max<int>(Code.Registers, FirstParameterRegister +
                                                  Code.Parameters.size())) {
  for (auto [Position, Step] : enumerate(Code.Body)) {
    if (Step.Kind == Op::Label || Step.Kind == Op::Catch)
      Labels[Step.Label] = Position;
    if (Step.Kind != Op::Allocate || Step.Space == Storage::Host)
      continue;
    // A failed call keeps the old pointer, which the place holds already.
    size_t Next = Position + 1 + (Code.Body[Position + 1].Kind == Op::Either);
    const Instruction &Before = Code.Body[Next - 1], &Store = Code.Body[Next];
    if (Store.Kind == Op::Store && Store.Operands[1] == Before.Result &&
        (&Before == &Step ||
         (Before.Operands.size() == 2 && Before.Operands[1] == Step.Result)))
      FreshBuffers[Next] = Step.Result;
  }
  findVariables(Code);
  findConstants(Code);
}

/// Whether the instruction only reads or writes what its operand points to.
static bool dereferences(const Instruction &Step, size_t Operand) {
  if (Step.Kind == Op::Launch)
    return Operand > 0 && !Step.ArgumentsInArray;
  return Step.Kind == Op::Swap ||
         (Operand == 0 &&
          is_contained({Op::Load, Op::Store, Op::Distinguish, Op::Probe},
                       Step.Kind));
}

void Sketch::findVariables(const Function &Code) {
  bool IsOrderly =
      Code.Parallel.empty() && none_of(Code.Body, [](const Instruction &Step) {
        return Step.Kind == Op::Effect && Step.What == Event::Resumption;
      });
  // A register is written before it is read, in the order of the code.
  std::vector<int> Holds(FrameSize, -1);
  std::vector<int64_t> Sizes;
  DenseMap<std::pair<size_t, size_t>, int> Uses;
  for (auto [Position, Step] : enumerate(Code.Body)) {
    for (auto [Operand, Held] : enumerate(Step.Operands)) {
      int Local = Held == NoRegister ? -1 : Holds[Held];
      if (Local < 0)
        continue;
      Uses[{Position, Operand}] = Local;
      int64_t Size = Step.Kind == Op::Swap ? PointerSize : Step.Bytes;
      if (!dereferences(Step, Operand) ||
          (Size && Sizes[Local] && Sizes[Local] != Size))
        IsVariable[Local] = false;
      Sizes[Local] = std::max(Sizes[Local], Size);
    }
    if (Step.Result != NoRegister)
      Holds[Step.Result] = Step.Kind == Op::Local ? Step.Local : -1;
    if (Step.Kind == Op::Local && Step.Local >= std::ssize(Sizes)) {
      Sizes.resize(Step.Local + 1);
      IsVariable.resize(Step.Local + 1, IsOrderly);
    }
  }
  // A variable is swapped only with another.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const auto &[Use, Local] : Uses)
      if (Code.Body[Use.first].Kind == Op::Swap && IsVariable[Local])
        if (int Other = Uses.lookup_or({Use.first, 1 - Use.second}, -1);
            Other < 0 || !IsVariable[Other]) {
          IsVariable[Local] = false;
          Changed = true;
        }
  std::vector<Register> Registers;
  for (bool Each : IsVariable)
    Registers.push_back(Each ? FrameSize++ : NoRegister);
  for (const auto &[Use, Local] : Uses)
    if (IsVariable[Local])
      Variables[Use] = Registers[Local];
}

void Sketch::findConstants(const Function &Code) {
  std::vector<std::optional<Constant>> Known(FrameSize);
  auto At = [&](Register Held) {
    return Held == NoRegister ? std::nullopt : Known[Held];
  };
  for (auto [Position, Step] : enumerate(Code.Body)) {
    auto Operand = [&](size_t Index) {
      return At(Index < Step.Operands.size() ? Step.Operands[Index]
                                             : NoRegister);
    };
    std::optional<Constant> First = Operand(0), Second = Operand(1), Result;
    if (std::optional<Constant> Sought =
            Step.Kind == Op::Offset || Step.Kind == Op::Compute ? Second
            : Step.Kind == Op::Branch ? First
                                      : At(Step.ByteCount))
      Constants[Position] = *Sought;
    bool Computes =
        Step.Kind == Op::Compute && First && Step.Bytes == PointerSize;
    int64_t Product = 0;
    if (Step.Kind == Op::Constant)
      Result = {Step.Literal, Certainty::Fixed};
    else if (Step.Kind == Op::Vary && First)
      Result = {First->Number, First->Holds | Step.Holds};
    else if (Computes && Step.Operation == Operator::Convert)
      Result = First;
    else if (Computes && Step.Operation == Operator::Multiply && Second &&
             !MulOverflow(First->Number, Second->Number, Product))
      Result = {Product, First->Holds | Second->Holds};
    if (Step.Result != NoRegister)
      Known[Step.Result] = Result;
  }
}

} // namespace cuahead::modular
