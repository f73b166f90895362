#include "Proof/Dump.h"

using namespace llvm;

namespace cuahead {

static std::string registerName(Register Held) {
  return Held == NoRegister ? "any" : "r" + std::to_string(Held);
}

/// The fields that belong to the instruction's kind.
static std::string detailOf(const Instruction &Step, const Module &Pass) {
  switch (Step.Kind) {
  case Op::Constant:
    return formatv(" {0}", Step.Literal);
  case Op::Vary:
    return Step.Holds == Certainty::PerBuild ? " per-build" : " per-instance";
  case Op::Local:
    return formatv(" {0}", Step.Local);
  case Op::Global:
    return formatv(" {0} '{1}'", spelling(Step.Space), Step.Spelling.text());
  case Op::Function:
  case Op::LookUp:
    return formatv(" '{0}'", Step.Callee < 0
                                 ? Step.Symbol.text()
                                 : Pass.Functions[Step.Callee].Spelling.text());
  case Op::Allocate:
    return formatv(" {0}", spelling(Step.Space));
  case Op::Offset:
    return formatv(" scale={0}", Step.Scale);
  case Op::Member:
    return formatv(" '{0}' at={1}", Pass.Parts[Step.Part].Spelling.text(),
                   Step.Scale);
  case Op::Compute:
    return formatv(" {0}", spelling(Step.Operation));
  case Op::Effect:
    return formatv(" {0} '{1}'", spelling(Step.What), Step.Spelling.text());
  case Op::Label:
  case Op::Catch:
  case Op::Jump:
  case Op::Branch:
    return formatv(" L{0}", Step.Label);
  default:
    return "";
  }
}

static void dump(const Instruction &Step, const Module &Pass,
                 raw_ostream &Out) {
  Out << "  ";
  if (Step.Result != NoRegister)
    Out << registerName(Step.Result) << " = ";
  Out << spelling(Step.Kind) << detailOf(Step, Pass);
  for (Register Operand : Step.Operands)
    Out << ' ' << registerName(Operand);
  if (Step.ByteCount != NoRegister)
    Out << " bytes=" << registerName(Step.ByteCount);
  else if (Step.Bytes)
    Out << " bytes=" << Step.Bytes;
  if (Step.Volatile)
    Out << " volatile";
  if (Step.Polled)
    Out << " polled";
  if (Step.Where)
    Out << " ; line " << Step.Where.Line;
  Out << '\n';
}

void dumpInstructions(const Module &Pass, raw_ostream &Out) {
  for (const Function &Code : Pass.Functions) {
    if (Code.System)
      continue;
    if (!Code.Where)
      Out << "globals\n";
    else
      Out << (Code.Kernel ? "kernel " : "function ") << Code.Spelling.text()
          << '\n';
    for (const Instruction &Step : Code.Body)
      dump(Step, Pass, Out);
  }
}

static void dump(const Activity &During, const Entry &Kernel, StringRef Indent,
                 raw_ostream &Out) {
  for (const auto &[Place, Used] : During.Uses)
    for (auto [Verb, Where] :
         {std::pair("reads", Used.Read), std::pair("writes", Used.Write),
          std::pair("leaks", Used.Escape)})
      if (Where)
        Out << formatv("{0}{1} {2} ; line {3}\n", Indent, Verb,
                       Kernel.describe(Place), Where.Line);
  for (const auto &[What, Why] : During.Events)
    Out << formatv("{0}{1}: {2} ; line {3}\n", Indent, spelling(What), Why.Text,
                   Why.Where.Line);
}

void dumpEffects(const Proof &Prover, raw_ostream &Out) {
  auto InOrder = to_vector(make_pointer_range(Prover.entries()));
  sort(InOrder, [](const Entry *Left, const Entry *Right) {
    return std::tie(Left->Code->Where, Left->Code->Instance) <
           std::tie(Right->Code->Where, Right->Code->Instance);
  });
  for (const Entry *Kernel : InOrder) {
    Out << (Kernel->Code->Kernel ? "kernel " : "function ")
        << Kernel->Code->Spelling.text() << '\n';
    dump(Kernel->Touches.Whole, *Kernel, "  ", Out);
    for (const auto &[Where, During] : Kernel->Touches.Loops) {
      Out << "  loop ; line " << Where.Line << '\n';
      dump(During, *Kernel, "    ", Out);
    }
    for (const auto &[Pair, Found] : Kernel->Launched.Overlaps)
      Out << formatv("  overlap {0} {1}: {2}\n", Kernel->describe(Pair.first),
                     Kernel->describe(Pair.second), Found.Reasons.front().Text);
    if (Kernel->Launched.Unseen)
      Out << "  unseen: " << Kernel->Launched.Unseen->Text << '\n';
  }
}

} // namespace cuahead
