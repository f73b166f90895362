#include "Rules/Occupancy.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cuahead {

static constexpr int64_t Multiprocessors = 132, MostResident = 2048,
                         LargestBlock = 1024, RegisterFile = 65536, Warp = 32;

LaunchSize sizeOf(ArrayRef<const Entry *> Kernels) {
  LaunchSize Size{Fill::Unknown, 0, 0};
  auto Raise = [](std::optional<int64_t> &Most, std::optional<int64_t> Value) {
    Most =
        Most && Value ? std::optional(std::max(*Most, *Value)) : std::nullopt;
  };
  bool AnyFull = false;
  for (const Entry *Kernel : Kernels) {
    Size.Cooperates |=
        Kernel->Touches.Whole.first(
            {Event::Wait, Event::DependentLaunch, Event::Fence}) != nullptr;
    if (Kernel->Launched.Unseen || Kernel->Launched.Shapes.empty())
      Size.Threads = Size.ThreadsPerBlock = std::nullopt;
    for (const LaunchShape &Shape : Kernel->Launched.Shapes) {
      std::optional<int64_t> Block = Shape.threadsPerBlock(),
                             Blocks = Shape.blocks(), Threads;
      if (Block && Blocks)
        Threads = SaturatingMultiply<uint32_t>(
            std::min<int64_t>(*Blocks, INT32_MAX), *Block);
      AnyFull |= Threads > Multiprocessors * MostResident / 2;
      Raise(Size.ThreadsPerBlock, Block);
      Raise(Size.Threads, Threads);
    }
  }
  if (Kernels.empty())
    return {};
  Size.Fills = AnyFull        ? Fill::Full
               : Size.Threads ? Fill::Sparse
                              : Fill::Unknown;
  return Size;
}

/// A warp takes registers in eights, from one of four equal parts of the file.
static int64_t threadsThatFit(unsigned Registers) {
  return RegisterFile / 4 / (alignTo(std::max(Registers, 1U), 8) * Warp) * 4 *
         Warp;
}

int64_t registersAllowed(const LaunchSize &Size) {
  constexpr int64_t MostRegisters = 255;
  return RegisterFile / std::max(Size.ThreadsPerBlock.value_or(LargestBlock),
                                 RegisterFile / MostRegisters);
}

int64_t residentThreads(unsigned Registers, const LaunchSize &Size) {
  int64_t Block =
      alignTo(std::max<int64_t>(Size.ThreadsPerBlock.value_or(Warp), 1), Warp);
  return std::min(threadsThatFit(Registers), MostResident) / Block * Block;
}

int64_t usedThreads(unsigned Registers, const LaunchSize &Size) {
  int64_t Resident = residentThreads(Registers, Size);
  return Size.Threads ? std::min<int64_t>(Resident, divideCeil(*Size.Threads,
                                                               Multiprocessors))
                      : Resident;
}

bool mayFailToLaunch(const Resources &Before, const Resources &After,
                     const LaunchSize &Size) {
  if (Size.Cooperates && residentThreads(After.Registers, Size) <
                             residentThreads(Before.Registers, Size))
    return true;
  int64_t Block = Size.ThreadsPerBlock.value_or(
      After.MaxThreads ? After.MaxThreads : LargestBlock);
  return threadsThatFit(After.Registers) <
         std::min(Block, threadsThatFit(Before.Registers));
}

} // namespace cuahead
