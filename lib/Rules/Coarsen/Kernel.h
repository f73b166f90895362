// A short kernel and its launches, with the text needed to coarsen
// them.
#ifndef CUAHEAD_RULES_COARSEN_KERNEL_H
#define CUAHEAD_RULES_COARSEN_KERNEL_H

#include "Model/Code.h"
#include "Model/Edit.h"

namespace cuahead {

/// One declaration of a kernel, up to its body or its semicolon.
struct Head {
  /// From its first token to the closing parenthesis.
  Span Whole;
  /// From `template` up to the `>`, if it has those.
  std::optional<Span> Template;
  /// Past an `extern "C"`, and whether a block of that kind is around it. The
  /// twin has C++ linkage, so that no other file's symbol can clash with it.
  unsigned PastLinkage = 0;
  bool InBlockForC = false;
  Span Identifier;
  /// Within the parentheses, without white space in front.
  Span Parameters;
  /// Each with its comma.
  std::vector<Span> EachParameter;
  /// The white space before it, and before its last parameter if they take
  /// several lines.
  std::string Indent;
  std::optional<std::string> ParameterIndent;
  /// The columns up to its name, or 0 if that starts a line, and the file's.
  unsigned NameColumn = 0, Columns = 0;

  auto operator<=>(const Head &) const = default;
  CUAHEAD_FIELDS(Whole, Template, PastLinkage, InBlockForC, Identifier,
                 Parameters, EachParameter, Indent, ParameterIndent, NameColumn,
                 Columns)
};

/// Replaces a part of the body, which may be empty.
struct Patch {
  Span Part;
  Text Replacement;
  auto operator<=>(const Patch &) const = default;
  CUAHEAD_FIELDS(Part, Replacement)
};

/// A pointer parameter that is subscripted by the thread's index alone.
struct OwnElements {
  std::string Parameter, View, ElementType;
  Span Declaration;
  std::vector<Span> Uses;
  bool Reads = false, Writes = false;
  auto operator<=>(const OwnElements &) const = default;
  CUAHEAD_FIELDS(Parameter, View, ElementType, Declaration, Uses, Reads, Writes)
};

struct PackPlan {
  /// The statement that declares the index, and its value.
  Span IndexStatement, IndexValue;
  /// `const int i`, and `i`.
  Text IndexDeclaration;
  std::string Index;
  std::optional<Span> Bound;
  /// In the order in which they may be accessed.
  std::vector<OwnElements> Arrays;
  auto operator<=>(const PackPlan &) const = default;
  CUAHEAD_FIELDS(IndexStatement, IndexValue, IndexDeclaration, Index, Bound,
                 Arrays)
};

/// The patches that start the other threads once this one's loads are made.
using LoadPlan = std::vector<Patch>;

/// What a thread does. It only guides choices.
struct Weight {
  /// Of the accesses that differ from thread to thread. The bytes are those of
  /// one element of each array.
  int64_t Loads = 0, Stores = 0, LoadedBytes = 0, Widest = 0;
  int64_t Operations = 0, Divisions = 0;
  bool HasAtomics = false, HasLoop = false, CallsLoop = false;
  auto operator<=>(const Weight &) const = default;
  CUAHEAD_FIELDS(Loads, Stores, LoadedBytes, Widest, Operations, Divisions,
                 HasAtomics, HasLoop, CallsLoop)
};

struct KernelDraft {
  std::string Identifier;
  Head Declared;
  Span Body;
  std::string IndentStep;
  /// `<T, N>` or nothing, and each parameter, as a call passes them on.
  std::string TemplateArguments;
  std::vector<std::string> Arguments;
  /// Names that its text lacks.
  std::string LaunchName, BlockName, OthersName, OthersType;
  /// It is declared static, and its thread function must be.
  bool IsStatic = false, NeedsStatic = false;

  /// Its declaration limits its registers.
  bool HasLimit = false;

  bool ReadsGridSize = false;
  /// Its threads meet, or have shared memory.
  bool Synced = false;
  /// Along which neighbouring blocks are joined.
  char Axis = 'x';

  std::variant<Reason, PackPlan> Packs;
  std::variant<Reason, LoadPlan> LoadsFirst;
  Weight Does;

  auto operator<=>(const KernelDraft &) const = default;
  CUAHEAD_FIELDS(Identifier, Declared, Body, IndentStep, TemplateArguments,
                 Arguments, LaunchName, BlockName, OthersName, OthersType,
                 IsStatic, NeedsStatic, HasLimit, ReadsGridSize, Synced, Axis,
                 Packs, LoadsFirst, Does)
};

/// A statement `kernel<<<grid, block, ...>>>(arguments);`.
struct LaunchText {
  Span Statement, Identifier;
  /// The grid and the block.
  Span Sizes;
  /// Just past the parenthesis before the arguments, and what joins a new one
  /// to them.
  unsigned Arguments = 0;
  std::string Comma;
  /// How many columns its first line may grow by, once it starts at `Indent`.
  int Room = 0;
  std::string Variable, Indent, IndentStep;
  /// Where a brace must open, if it is a branch or a loop's body, and the white
  /// space before the one that closes.
  std::optional<unsigned> Opening;
  std::string OuterIndent;
  /// A declaration that comes before it where the definition does not.
  std::optional<Head> Prototype;
  /// Just past that one's semicolon.
  unsigned PrototypeEnd = 0;

  auto operator<=>(const LaunchText &) const = default;
  CUAHEAD_FIELDS(Statement, Identifier, Sizes, Arguments, Comma, Room, Variable,
                 Indent, IndentStep, Opening, OuterIndent, Prototype,
                 PrototypeEnd)
};

/// The rule's remark on a place that names a kernel.
struct KernelUse {
  Location Where;
  /// The definition that its unit has, if any.
  Location Definition;
  /// It is no launch, but takes the kernel's address.
  bool TakesAddress = false;
  bool AsksForSharedMemory = false;
  /// Who could make more instances of the function around it.
  Reach Instantiators = Reach::Internal;
  /// Or why it cannot be edited.
  std::variant<Reason, LaunchText> Launch;
  CUAHEAD_FIELDS(Where, Definition, TakesAddress, AsksForSharedMemory,
                 Instantiators, Launch)
};

} // namespace cuahead

#endif
