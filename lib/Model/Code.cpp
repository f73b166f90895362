#include "Model/Code.h"

using namespace llvm;

namespace cuahead {

StringRef spelling(Op Kind) {
  switch (Kind) {
  case Op::Constant:
    return "constant";
  case Op::Vary:
    return "vary";
  case Op::Unknown:
    return "unknown";
  case Op::Derive:
    return "derive";
  case Op::Copy:
    return "copy";
  case Op::Local:
    return "local";
  case Op::Global:
    return "global";
  case Op::Function:
    return "function";
  case Op::LookUp:
    return "look-up";
  case Op::Either:
    return "either";
  case Op::Allocate:
    return "allocate";
  case Op::Offset:
    return "offset";
  case Op::Member:
    return "member";
  case Op::Swap:
    return "swap";
  case Op::Compute:
    return "compute";
  case Op::Load:
    return "load";
  case Op::Store:
    return "store";
  case Op::Fill:
    return "fill";
  case Op::CopyMemory:
    return "copy-memory";
  case Op::Escape:
    return "escape";
  case Op::Stray:
    return "stray";
  case Op::Lend:
    return "lend";
  case Op::Leak:
    return "leak";
  case Op::Distinguish:
    return "distinguish";
  case Op::Probe:
    return "probe";
  case Op::Effect:
    return "effect";
  case Op::Call:
    return "call";
  case Op::Launch:
    return "launch";
  case Op::Label:
    return "label";
  case Op::Catch:
    return "catch";
  case Op::Jump:
    return "jump";
  case Op::Branch:
    return "branch";
  case Op::Return:
    return "return";
  case Op::Throw:
    return "throw";
  case Op::Halt:
    return "halt";
  }
  llvm_unreachable("every value has a case");
}

StringRef spelling(Storage Space) {
  switch (Space) {
  case Storage::Host:
    return "host";
  case Storage::Device:
    return "device";
  case Storage::Reserved:
    return "reserved";
  case Storage::Shared:
    return "shared";
  case Storage::Constant:
    return "constant";
  }
  llvm_unreachable("every value has a case");
}

StringRef spelling(Operator Operation) {
  switch (Operation) {
  case Operator::Add:
    return "add";
  case Operator::Subtract:
    return "subtract";
  case Operator::Multiply:
    return "multiply";
  case Operator::Divide:
    return "divide";
  case Operator::Remainder:
    return "remainder";
  case Operator::And:
    return "and";
  case Operator::Or:
    return "or";
  case Operator::Xor:
    return "xor";
  case Operator::ShiftLeft:
    return "shift-left";
  case Operator::ShiftRight:
    return "shift-right";
  case Operator::Equal:
    return "equal";
  case Operator::NotEqual:
    return "not-equal";
  case Operator::Less:
    return "less";
  case Operator::LessEqual:
    return "less-equal";
  case Operator::Convert:
    return "convert";
  case Operator::Difference:
    return "difference";
  }
  llvm_unreachable("every value has a case");
}

StringRef spelling(Event What) {
  switch (What) {
  case Event::Barrier:
    return "barrier";
  case Event::Exchange:
    return "exchange";
  case Event::Fence:
    return "fence";
  case Event::Wait:
    return "wait";
  case Event::DependentLaunch:
    return "dependent-launch";
  case Event::Exit:
    return "exit";
  case Event::Unrecognised:
    return "unrecognised";
  case Event::Untraceable:
    return "untraceable";
  case Event::Callback:
    return "callback";
  case Event::GridBarrier:
    return "grid-barrier";
  case Event::Resumption:
    return "resumption";
  case Event::Remapping:
    return "remapping";
  case Event::Capture:
    return "capture";
  case Event::KernelLookup:
    return "kernel-lookup";
  }
  llvm_unreachable("every value has a case");
}

} // namespace cuahead
