// What functions do with pointers, as instructions for the proof to run.
//
// A function's arguments arrive in its first registers: the address of a
// class-typed result, `this`, then the parameters. References and objects of
// class type travel as addresses.
#ifndef CUAHEAD_MODEL_CODE_H
#define CUAHEAD_MODEL_CODE_H

#include "Model/Certainty.h"
#include "Model/Location.h"
#include <map>

namespace cuahead {

using Register = int;
inline constexpr Register NoRegister = -1;
inline constexpr Register ResultRegister = 0, ThisRegister = 1,
                          FirstParameterRegister = 2;
inline constexpr int64_t PointerSize = 8;
/// Of each member of a `dim3`.
inline constexpr int64_t DimensionSize = 4;

/// In the comments R is the result, A and B are the first two operands, and
/// other capitals are fields of the Instruction.
enum class Op : uint8_t {
  Constant,    ///< R = Literal.
  Vary,        ///< R = A, but only as far as Holds says.
  Unknown,     ///< R = any value, perhaps made from the operands.
  Derive,      ///< R points somewhere in what the operands point into.
  Copy,        ///< R = A.
  Local,       ///< R = the address of Local.
  Global,      ///< R = the address of Symbol, which lies in Space.
  Function,    ///< R = the module's function Callee, or else Symbol.
  LookUp,      ///< R = Symbol, from any program's module.
  Either,      ///< R = one of the operands.
  Allocate,    ///< R = a new object in Space.
  Offset,      ///< R = A + Scale * (B, or 1).
  Member,      ///< R = A + Scale, which is the module's Part.
  Compute,     ///< R = A (Operation) B, in an integer of so many Bytes.
  Load,        ///< R = the Bytes at A.
  Store,       ///< The Bytes at A = B.
  Fill,        ///< The Bytes at A all come from B.
  CopyMemory,  ///< The Bytes at A = those at B.
  Swap,        ///< The pointers at A and at B change places.
  Escape,      ///< Unseen code gets A.
  Lend,        ///< The same, if A is host memory: a later copy will touch it.
  Stray,       ///< If A is of unknown origin, what it points to may be written.
  Leak,        ///< Unseen code gets what the Bytes at A hold.
  Distinguish, ///< Keep runs apart by the integer in the Bytes at A.
  Probe,       ///< Record what A points to: a rule may ask.
  Effect,      ///< What happens.
  Call,        ///< R = A(the other operands), of those in Slot if it is set.
  Launch,      ///< Kernel A starts: the addresses of the grid and the block,
               ///< then the address of each argument.
  Label,       ///< Label is here.
  Catch,       ///< The same, where handlers start.
  Jump,        ///< Go to Label.
  Branch,      ///< Go to Label if A is zero. With no A, perhaps go.
  Return,      ///< Leave, with A if any.
  Throw,       ///< Go to Unwind, or leave by an exception.
  Halt,        ///< The program or the thread ends.
};

enum class Storage : uint8_t {
  Host,     ///< The proof tracks its contents.
  Device,   ///< Global device memory, or memory that host and device share.
  Shared,   ///< `__shared__`.
  Constant, ///< `__constant__`, or a literal.
  Reserved, ///< Addresses that device memory is mapped to later.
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
  DependentLaunch, ///< The same, for the grid that was launched before.
  Exit,            ///< The thread may end here.
  Unrecognised,    ///< Device code that may do anything.
  Untraceable, ///< Host code whose control flow or launches cannot be followed.
  KernelLookup, ///< The host finds a kernel by its name.
  Capture,      ///< The host records copies, to be made whenever a graph runs.
  Callback,    ///< A library may run, or wait for, functions that it was given.
  GridBarrier, ///< A `Barrier` that all the grid's threads meet at.
  Resumption,  ///< A later call may come back here, as to `setjmp`.
  Remapping,   ///< Memory may be mapped that has another address already.
};

/// As dumps print them.
llvm::StringRef spelling(Op Kind);
llvm::StringRef spelling(Storage Space);
llvm::StringRef spelling(Operator Operation);
llvm::StringRef spelling(Event What);

struct Instruction {
  Op Kind = Op::Unknown;
  Register Result = NoRegister;
  std::vector<Register> Operands;
  Location Where;

  /// 0 for all to the end of the object.
  int64_t Bytes = 0;
  /// If set, it holds the number of bytes instead.
  Register ByteCount = NoRegister;
  int64_t Literal = 0, Scale = 0;
  /// An index is below this, unless it is 0.
  int64_t Extent = 0;
  int Local = 0, Callee = -1, Label = -1, Part = -1;
  /// The label that an exception goes to, or -1 for the caller.
  int Unwind = -1;
  /// At a label, how many registers are in use.
  int Live = 0;
  Storage Space = Storage::Host;
  Operator Operation = Operator::Add;
  Event What = Event::Unrecognised;
  Certainty Holds = Certainty::Fixed;
  Name Symbol, Slot;
  /// Of the object that is copied, or whose address is cast, as `Class::Key`.
  Name Class;
  /// A variable or the cause of an event, for messages.
  Name Spelling;
  /// Equal for accesses whose addresses are spelled alike, or else 0.
  unsigned AddressText = 0;

  bool Signed = false;
  bool Boolean = false;
  bool YieldsAddress = false;
  bool Volatile = false;
  /// A loop repeats this load until its value changes.
  bool Polled = false;
  /// This call gives the same pointer for the same object.
  bool Getter = false;
  /// One array holds the addresses of this launch's arguments.
  bool ArgumentsInArray = false;
  /// This launch may be one that fails unless all its blocks are resident.
  bool Cooperative = false;
  /// What is lent holds only numbers, which matter if a graph captures the
  /// copy.
  bool OnlyIfCaptured = false;
  /// What gets the address reaches a member only by its name.
  bool ByName = false;
  /// What is derived is the same object as another class, or another element.
  bool KeepsObject = false;
  /// This branch may go either way, but A says which it is expected to.
  bool Advisory = false;
  /// This launch is in skipped text.
  bool OfOtherBuild = false;

  CUAHEAD_FIELDS(Kind, Result, Operands, Where, Bytes, ByteCount, Literal,
                 Scale, Extent, Local, Callee, Label, Part, Unwind, Live, Space,
                 Operation, What, Holds, Symbol, Slot, Class, Spelling,
                 AddressText, Signed, Boolean, YieldsAddress, Volatile, Polled,
                 Getter, ArgumentsInArray, Cooperative, OnlyIfCaptured, ByName,
                 KeepsObject, Advisory, OfOtherBuild)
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
  /// The pointers of a long array are not told apart.
  int64_t Count = 1;
  bool Restrict = false;
  /// It is a whole parameter, and restrict in every build.
  bool Promised = false;
  CUAHEAD_FIELDS(Spelling, Where, Argument, Offset, Count, Restrict, Promised)
};

/// The instructions of one statement.
struct CodeRange {
  Location Where;
  unsigned Begin = 0, End = 0;

  bool contains(size_t Position) const {
    return Begin <= Position && Position < End;
  }
  CUAHEAD_FIELDS(Where, Begin, End)
};

/// Who could name a function or a variable.
enum class Reach : uint8_t {
  Internal, ///< Its translation unit alone.
  /// Each that includes its header has a copy of its own.
  StaticInHeader,
  External, ///< Any, though no header declares it.
  Header,   ///< Any that includes its header.
};

/// Two parameters of a launch, whose arguments are slices of one buffer that
/// the kernel stays within.
struct ApartSlices {
  /// Of the launch, in its function.
  unsigned Position = 0;
  /// Registers of the kernel, the lesser first.
  int First = 0, Second = 0;
  bool operator==(const ApartSlices &) const = default;
  CUAHEAD_FIELDS(Position, First, Second)
};

/// How many arguments a call may have.
struct Arity {
  unsigned Least = 0, Most = ~0U;

  bool admits(const Arity &Other) const {
    return Least <= Other.Most && Other.Least <= Most;
  }
  auto operator<=>(const Arity &) const = default;
  CUAHEAD_FIELDS(Least, Most)
};

enum class Role : uint8_t {
  Plain,
  Constructor,
  CopyConstructor,
  MoveConstructor,
  CopyAssignment,
  MoveAssignment,
  Destructor
};

struct Function {
  Name Spelling;   ///< Qualified, without template arguments.
  Name Identifier; ///< Unqualified.
  Name Symbol;     ///< Empty without external linkage.
  Name Instance;   ///< The same in the passes of one translation unit.
  Name Slot;       ///< Shared by the overriders of a virtual method.
  /// Of a method, as `Class::Key`.
  Name Class;
  Role Serves = Role::Plain;
  Arity Takes;
  Location Where;
  Reach Visibility = Reach::Internal;
  /// Who could make more instances of it.
  Reach Instantiators = Reach::Internal;
  bool Kernel = false, OnHost = false, OnDevice = false, System = false;
  /// Code that the summary leaves out refers to it.
  bool Exposed = false;
  /// It destroys a global when the program ends.
  bool AtExit = false;
  /// Another build may lack this definition.
  bool Optional = false;
  /// It may write through a restrict pointer that is no kernel's own parameter,
  /// or that only another build qualifies.
  bool HasOtherRestrict = false;
  /// It tests whether two pointers are equal.
  bool ComparesPointers = false;
  /// It overrides a virtual method of a library's class.
  bool OverridesLibrary = false;
  /// It gives memory back to an allocator.
  bool Frees = false;
  /// The compiler wrote it.
  bool Defaulted = false;
  std::vector<Parameter> Parameters;
  std::vector<Root> Roots;
  std::vector<CodeRange> Loops;
  /// What several host threads may run at once.
  std::vector<CodeRange> Parallel;
  std::vector<ApartSlices> Slices;
  std::vector<Instruction> Body;
  int Registers = 0, Labels = 0;

  CUAHEAD_FIELDS(Spelling, Identifier, Symbol, Instance, Slot, Class, Serves,
                 Takes, Where, Visibility, Instantiators, Kernel, OnHost,
                 OnDevice, System, Exposed, AtExit, Optional, HasOtherRestrict,
                 ComparesPointers, OverridesLibrary, Frees, Defaulted,
                 Parameters, Roots, Loops, Parallel, Slices, Body, Registers,
                 Labels)
};

struct Variable {
  Name Symbol, Identifier;
  Reach Visibility = Reach::Internal;
  /// It points to numbers, none of which could be an address.
  bool PointsToNumbers = false;
  CUAHEAD_FIELDS(Symbol, Identifier, Visibility, PointsToNumbers)
};

/// A member, a base or the vtable pointer of an object.
struct Part {
  enum class Kind : uint8_t { Member, Array, Base, Vtable };
  Kind Is = Kind::Member;
  /// As `Class::Key`. Empty for a library's classes and for lambdas.
  Name Class;
  Name Spelling;
  int64_t Offset = 0, Size = 0, ElementSize = 0;
  bool HoldsPointers = false;
  /// As `Variable::PointsToNumbers`.
  bool PointsToNumbers = false;
  /// A list's own head is linked among its nodes, and lacks their element.
  enum class InList : uint8_t { No, Head, Element };
  InList Listed = InList::No;
  /// A cast may lead from its address to the whole object.
  bool LeadsToWhole = false;
  CUAHEAD_FIELDS(Is, Class, Spelling, Offset, Size, ElementSize, HoldsPointers,
                 PointsToNumbers, Listed, LeadsToWhole)
};

/// One of the user's classes.
struct Class {
  /// The same in every unit.
  Name Key;
  Name Identifier;
  Reach Visibility = Reach::Internal;
  /// It has a destructor or a vtable, so a copy of its bytes makes no other.
  bool Owns = false;
  /// Some code reaches its members in a way that names none of them.
  bool Disowned = false;
  /// It can be copied member by member, and the copy then has the same
  /// pointers.
  bool CopiesPointers = false;
  /// The keys of the classes that its bases and members are, hold or point to.
  std::vector<Name> Parts;
  /// The functions that have it in their types, and no body in the unit.
  std::set<Name> KnownTo;
  /// By symbol, the identifiers of methods that may redirect its pointers and
  /// that the unit has no code for.
  std::map<Name, Name> MissingMethods;
  CUAHEAD_FIELDS(Key, Identifier, Visibility, Owns, Disowned, CopiesPointers,
                 Parts, KnownTo, MissingMethods)
};

/// One pass over a translation unit.
struct Module {
  /// The first two initialise the globals.
  std::vector<Function> Functions;
  std::vector<Variable> Globals;
  std::vector<Part> Parts;
  std::vector<Class> Classes;
  /// The identifiers of the classes with virtual methods that device code
  /// makes.
  std::set<Name> DeviceClasses;
  /// A virtual call on one of those may run a method that its slot does not
  /// show.
  bool HidesOverriders = false;
  bool ForDevice = false;
  /// Those of every unit run before any dynamic one does.
  const Function &constantInitializer() const { return Functions[0]; }
  const Function &dynamicInitializer() const { return Functions[1]; }
  CUAHEAD_FIELDS(Functions, Globals, Parts, Classes, DeviceClasses,
                 HidesOverriders, ForDevice)
};

} // namespace cuahead

#endif
