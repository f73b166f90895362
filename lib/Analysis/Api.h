// What the functions of CUDA and of the standard libraries do with pointers.
#ifndef CUAHEAD_ANALYSIS_API_H
#define CUAHEAD_ANALYSIS_API_H

#include "Model/Code.h"
#include "llvm/ADT/SmallVector.h"

namespace cuahead {

enum class Behaviour : uint8_t {
  Pure,      ///< Touches no memory that the program can see.
  Release,   ///< Frees its first argument.
  ReadsText, ///< As Pure, but for reading the strings that it is given.
  Borrow,    ///< Reads its pointers, may write the non-const ones, keeps none.
  Container, ///< As Borrow, for a class that owns memory of its own.
  Opaque,    ///< May do anything with its arguments.
  Identity,  ///< Returns its first argument.
  DeviceOut, ///< Stores a new buffer through its first argument.
  DeviceResult, ///< Returns a new buffer.
  ReservedOut,  ///< As DeviceOut, for addresses that have no memory yet.
  Map,          ///< As `cuMemMap`.
  Relink,       ///< Changes only the links between the nodes that it can reach.
  HostOut,
  HostResult,
  ZeroedResult,
  AliasOut, ///< Stores its second argument through its first.
  /// Stores through its first argument a pointer into what a graphics API
  /// owns. Any two of those may overlap.
  GraphicsOut,
  CopyBytes, ///< `memcpy`.
  SetBytes,  ///< `memset`.
  Read,      ///< Returns what its first argument points to.
  VolatileRead,
  Write, ///< Stores its second argument at its first.
  Atomic,
  LaunchArray,  ///< (kernel, grid, block, arguments)
  LaunchConfig, ///< (configuration, kernel, arguments...)
  LaunchConfigArray,
  LaunchDriver, ///< As `cuLaunchKernel`.
  LaunchNode,   ///< Its last argument describes a graph's kernel node.
  NamesKernel,  ///< Looks a kernel up by a string.
  Unfollowable, ///< Changes control flow or launches in ways not modelled.
};

struct ApiModel {
  Behaviour Effect = Behaviour::Pure;
  std::optional<Event> Causes;
  /// The arguments whose product is the number of bytes that it reaches through
  /// a `void *`. With none, it may reach to the end of the object.
  llvm::SmallVector<unsigned, 2> Extent;
  /// It computes a value from values, the same each time.
  bool Arithmetic = false;
  /// It may touch the memory after it returns: in a stream, or whenever a graph
  /// that captured it runs.
  bool Deferred = false;
  /// It turns its arguments into text, which an address could be read back
  /// from.
  bool Formats = false;
  /// A typed pointer that it takes is to an array, not to one object.
  bool TakesArrays = false;
  /// The driver's copies take any address as an integer.
  bool TakesDriverAddresses = false;
  /// It only asks about the kernel that it is given. Other functions escape.
  std::optional<unsigned> KernelArgument;
  /// An overload with more is another function.
  std::optional<unsigned> MaxParameters;
};

/// The model of a function of a system header, by its plain qualified name.
std::optional<ApiModel> apiModel(llvm::StringRef Function);
/// The same for libcu++'s barriers and pipelines, if they stay within a block.
std::optional<ApiModel> blockScopedModel(llvm::StringRef Function);
/// The same for one of a compiler's own that has no body.
std::optional<ApiModel> intrinsicModel(llvm::StringRef Function);

bool isArithmetic(llvm::StringRef Function);
/// Whether it keeps no address, and changes nothing that could hold one.
bool keepsNothing(llvm::StringRef Function);
/// Whether a host function in a stream may have run by the time that it
/// returns.
bool mayAwaitCallbacks(llvm::StringRef Function);
/// A group, a barrier or a pipeline, whose pointers lead to none of the user's
/// data.
bool isSynchronizer(llvm::StringRef Class);
/// Whether it gives a size or a rank in a group whose members are fixed.
bool isGroupQuery(llvm::StringRef Function);
/// Whether a function of the platform's that takes only numbers belongs to a
/// part of it that keeps no state, and knows nothing of threads.
bool isArithmeticLibrary(llvm::StringRef Function);
/// Whether its host half is deep, and only starts kernels of its own.
bool isAlgorithmLibrary(llvm::StringRef Function);
/// Whether the class holds no pointers of the program's if its elements don't.
bool isOwningContainer(llvm::StringRef Class);
Part::InList roleInList(llvm::StringRef Member);
/// Whether the name is of a C library's, so that it takes no reference.
bool isOfCLibrary(llvm::StringRef Function);
/// Whether it leaves a handle to physical memory as it was, and keeps no copy.
bool onlyUsesHandle(llvm::StringRef Function);
/// Whether it only makes a stated set of a block's threads meet.
bool isCollective(llvm::StringRef Function);
/// Whether it tells a thread which block it is in, or where or when that runs.
bool tellsOfLaunch(llvm::StringRef Function);
bool asmTellsOfLaunch(llvm::StringRef Ptx);
/// Whether it shows the host which kernel a graph launches, and how.
bool readsGraphNode(llvm::StringRef Function);
/// Whether the member gives device code a way to change a graph's launches.
bool exposesGraphNode(llvm::StringRef Member);
/// Roughly, the instructions that a math function comes to.
int64_t instructionsOf(llvm::StringRef Function);

struct AsmModel {
  bool Reads = false, Writes = false, Volatile = false;
  /// Its addresses are not generic ones, so they say nothing of what it writes.
  bool WritesShared = false;
  std::optional<Event> Causes;
  unsigned Instructions = 0;
};

AsmModel asmModel(llvm::StringRef Ptx);

} // namespace cuahead

#endif
