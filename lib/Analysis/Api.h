// What the functions of CUDA and of the standard libraries do with pointers.
#ifndef CUAHEAD_ANALYSIS_API_H
#define CUAHEAD_ANALYSIS_API_H

#include "Model/Code.h"

namespace cuahead {

enum class Behaviour : uint8_t {
  Pure,         ///< Touches no memory that the program can see.
  Borrow,       ///< Reads its pointers, writes the non-const ones, keeps none.
  Container,    ///< As Borrow, for a class that owns memory of its own.
  Opaque,       ///< May do anything with its arguments.
  Identity,     ///< Returns its first argument.
  DeviceOut,    ///< Stores a new buffer through its first argument.
  DeviceResult, ///< Returns a new buffer.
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
  Behaviour Does = Behaviour::Pure;
  std::optional<Event> Causes;
};

/// The model of a function of a system header, by its plain qualified name.
std::optional<ApiModel> apiModel(llvm::StringRef Function);
/// The same for libcu++'s barriers and pipelines, if they stay within a block.
std::optional<ApiModel> blockScopedModel(llvm::StringRef Function);
/// Whether the class holds no pointers of the program's if its elements don't.
bool isOwningContainer(llvm::StringRef Class);

struct AsmModel {
  bool Reads = false, Writes = false, Volatile = false;
  std::optional<Event> Causes;
};

AsmModel asmModel(llvm::StringRef Ptx);

} // namespace cuahead

#endif
