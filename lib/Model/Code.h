// What functions do with pointers, as instructions for the proof to run.
//
// A function's arguments arrive in its first registers: the address of a
// class-typed result, `this`, then the parameters. References and objects of
// class type travel as addresses.
#ifndef CUAHEAD_MODEL_CODE_H
#define CUAHEAD_MODEL_CODE_H

#include "Model/Location.h"

namespace cuahead {

using Register = int;
inline constexpr Register NoRegister = -1;
inline constexpr Register ResultRegister = 0, ThisRegister = 1,
                          FirstParameterRegister = 2;
inline constexpr int64_t PointerSize = 8;

/// In the comments R is the result, and A and B are the first two operands.
enum class Op : uint8_t {
  Constant,    ///< R = Number.
  Unknown,     ///< R = any value, perhaps made from the operands.
  Derive,      ///< R points somewhere in what the operands point into.
  Copy,        ///< R = A.
  Local,       ///< R = the address of local Number.
  Global,      ///< R = the address of Symbol, which lies in Storage Number.
  Function,    ///< R = the module's function Number, or else Symbol.
  Either,      ///< R = one of the operands.
  Allocate,    ///< R = a new object in Storage Number.
  Offset,      ///< R = A + Number * (B, or 1). Size bounds B, unless 0.
  Compute,     ///< R = A (Operator Number) B, in Size bits.
  Load,        ///< R = Size bytes at A.
  Store,       ///< Size bytes at A = B.
  Fill,        ///< Size bytes at A (to the end, if 0) all come from B.
  CopyMemory,  ///< Size bytes at A (to the end, if 0) = those at B.
  Escape,      ///< Unseen code gets A.
  Leak,        ///< Unseen code gets what Size bytes at A hold (all, if 0).
  Distinguish, ///< Keep runs apart by the integer of Size bytes at A.
  Probe,       ///< Record what A points to: a rule may ask.
  Effect,      ///< The Event Number happens. Symbol describes it.
  Call,        ///< R = A(the other operands), of those in vtable slot Symbol.
  Launch,      ///< Kernel A starts: operands or addresses of grid and block,
               ///< then the address of each argument.
  Label,       ///< Label Number, where Size registers are live.
  Catch,       ///< A Label where handlers start.
  Jump,        ///< Go to label Number.
  Branch,      ///< Go to label Number if A is zero. With no A, perhaps go.
  Return,      ///< Leave, with A if any.
  Throw,       ///< Go to label Unwind, or leave by an exception.
  Halt,        ///< The program or the thread ends.
};

enum class Storage : uint8_t {
  Host,     ///< The proof tracks its contents.
  Device,   ///< Global device memory, or memory that host and device share.
  Shared,   ///< `__shared__`.
  Constant, ///< `__constant__`, or a literal.
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Convert,
  Difference, ///< Of two pointers.
};

/// What device code does besides reading and writing.
enum class Event : uint8_t {
  Barrier,  ///< The threads of a block or a warp meet.
  Exchange, ///< A thread uses the result of an atomic operation.
  Fence,    ///< Writes of other blocks, grids or the host may become visible.
  Wait,     ///< The thread waits for such writes.
  Exit,     ///< The thread may end here.
  Unrecognised, ///< Device code that may do anything.
  Untraceable, ///< Host code whose control flow or launches cannot be followed.
  KernelLookup, ///< The host finds a kernel by its name.
};

struct Instruction {
  Op Kind = Op::Unknown;
  Register Result = NoRegister;
  std::vector<Register> Operands;
  int64_t Number = 0, Size = 0;
  Name Symbol;
  Location Where;
  /// The label that an exception goes to, or -1 for the caller.
  int Unwind = -1;
  /// Equal for accesses whose addresses are spelled alike.
  unsigned Shape = 0;
  bool Signed = false;   ///< Compute.
  bool Pointer = false;  ///< Load, Call, Unknown: the result is an address.
  bool Volatile = false; ///< Load, Store.
  bool Polled = false;   ///< Load: a loop repeats it until its value changes.
  bool Getter = false;   ///< Call: gives the same pointer for the same object.
  bool Indirect = false; ///< Launch: one array holds the arguments' addresses.

  CUAHEAD_FIELDS(Kind, Result, Operands, Number, Size, Symbol, Where, Unwind,
                 Shape, Signed, Pointer, Volatile, Polled, Getter, Indirect)
};

struct Parameter {
  Name Spelling;
  int64_t Size = 0;
  bool ByAddress = false; ///< An object of class type, passed by value.
  bool Pointer = false;   ///< A pointer or a reference.
  CUAHEAD_FIELDS(Spelling, Size, ByAddress, Pointer)
};

/// A pointer that a function receives: a parameter, or a member of one.
struct Root {
  Name Spelling;
  Location Where;
  int Argument = 0; ///< A register.
  int64_t Offset = 0;
  bool Restrict = false;
  CUAHEAD_FIELDS(Spelling, Where, Argument, Offset, Restrict)
};

struct LoopRange {
  Location Where;
  unsigned Begin = 0, End = 0;
  CUAHEAD_FIELDS(Where, Begin, End)
};

/// Who could name a function or a variable.
enum class Reach : uint8_t {
  Internal, ///< Its translation unit alone.
  External, ///< Any, though no header declares it.
  Header,   ///< Any that includes its header.
};

struct Function {
  Name Spelling;   ///< Qualified, without template arguments.
  Name Identifier; ///< Unqualified.
  Name Symbol;     ///< Empty without external linkage.
  Name Instance;   ///< The same in the passes of one translation unit.
  Name Slot;       ///< Shared by the overriders of a virtual method.
  Location Where;
  Reach Visibility = Reach::Internal;
  bool Kernel = false, OnHost = false, OnDevice = false, System = false;
  /// Code that the summary leaves out refers to it.
  bool Exposed = false;
  std::vector<Parameter> Parameters;
  std::vector<Root> Roots;
  std::vector<LoopRange> Loops;
  std::vector<Instruction> Body;
  int Registers = 0, Labels = 0;

  CUAHEAD_FIELDS(Spelling, Identifier, Symbol, Instance, Slot, Where,
                 Visibility, Kernel, OnHost, OnDevice, System, Exposed,
                 Parameters, Roots, Loops, Body, Registers, Labels)
};

struct Variable {
  Name Symbol, Identifier;
  Reach Visibility = Reach::Internal;
  CUAHEAD_FIELDS(Symbol, Identifier, Visibility)
};

/// One pass over a translation unit.
struct Module {
  /// The first one initialises the globals.
  std::vector<Function> Functions;
  std::vector<Variable> Globals;
  bool ForDevice = false;
  CUAHEAD_FIELDS(Functions, Globals, ForDevice)
};

} // namespace cuahead

#endif
