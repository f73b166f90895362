#include "Rules/Occupancy.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cuahead {

static constexpr int64_t RegisterFile = 65536;

/// The limits are those of the CUDA Programming Guide's table of compute
/// capabilities. One that is missing is taken to be like the one before it.
static Gpu gpuOf(unsigned Architecture) {
  static constexpr Gpu Table[] = {
      {50, 24, 2048, 32, 96},    {60, 56, 2048, 32, 64},
      {61, 30, 2048, 32, 96},    {70, 80, 2048, 32, 96},
      {75, 72, 1024, 16, 64},    {80, 108, 2048, 32, 164},
      {86, 84, 1536, 16, 100},   {87, 16, 1536, 16, 164},
      {89, 142, 1536, 24, 100},  {90, 132, 2048, 32, 228},
      {100, 148, 2048, 32, 228}, {101, 20, 1536, 24, 228},
      {103, 160, 2048, 32, 228}, {110, 20, 1536, 24, 228},
      {120, 188, 1536, 24, 100}, {121, 48, 1536, 24, 100}};
  return *std::prev(partition_point(drop_begin(Table), [&](const Gpu &Row) {
    return Row.Architecture <= Architecture;
  }));
}

LaunchSize sizeOf(ArrayRef<LaunchShape> Shapes, bool Complete, Gpu On) {
  LaunchSize Size{On};
  if (Complete)
    Size.Threads = Size.ThreadsPerBlock = 0;
  const int64_t Enough = On.sparseLimit();
  auto Raise = [](std::optional<int64_t> &Most, std::optional<int64_t> Value) {
    Most =
        Most && Value ? std::optional(std::max(*Most, *Value)) : std::nullopt;
  };
  bool AnyFull = false, AnySparse = false;
  for (const LaunchShape &Shape : Shapes) {
    std::optional<int64_t> Block = Shape.threadsPerBlock(),
                           Blocks = Shape.blocks(), Threads;
    if (Block && Blocks)
      Threads = SaturatingMultiply<uint32_t>(
          std::min<int64_t>(*Blocks, INT32_MAX), *Block);
    AnyFull |= Threads > Enough;
    AnySparse |= Threads && Threads <= Enough;
    Raise(Size.ThreadsPerBlock, Block);
    Raise(Size.Threads, Threads);
  }
  Size.Fills = AnyFull        ? (AnySparse ? Fill::Mixed : Fill::Full)
               : Size.Threads ? Fill::Sparse
                              : Fill::Unknown;
  return Size;
}

LaunchSize sizeOf(ArrayRef<const Entry *> Kernels, unsigned Architecture) {
  std::vector<LaunchShape> Shapes;
  bool Complete = !Kernels.empty(), Cooperates = false;
  for (const Entry *Kernel : Kernels) {
    Cooperates |=
        Kernel->Touches.Whole.first(
            {Event::Wait, Event::DependentLaunch, Event::Fence}) != nullptr;
    Complete &= !Kernel->Launched.Unseen && !Kernel->Launched.Shapes.empty();
    append_range(Shapes, Kernel->Launched.Shapes);
  }
  LaunchSize Size = sizeOf(Shapes, Complete, gpuOf(Architecture));
  Size.Cooperates = Cooperates;
  return Size;
}

/// A warp takes registers in eights, from one of four equal parts of the file.
int64_t threadsThatFit(unsigned Registers) {
  return RegisterFile / 4 / (alignTo(std::max(Registers, 1U), 8) * Warp) * 4 *
         Warp;
}

int64_t registersAllowed(const LaunchSize &Size) {
  constexpr int64_t MostRegisters = 255;
  return RegisterFile / std::max(Size.ThreadsPerBlock.value_or(LargestBlock),
                                 RegisterFile / MostRegisters);
}

int64_t residentThreads(const Resources &Kernel, const LaunchSize &Size) {
  int64_t Room = std::min(threadsThatFit(Kernel.Registers), Size.On.Threads);
  int64_t Blocks = Size.On.Blocks;
  if (Kernel.Shared)
    Blocks = std::clamp<int64_t>(Size.On.SharedKibibytes * 1024 / Kernel.Shared,
                                 1, Blocks);
  if (!Size.ThreadsPerBlock)
    return std::min(
        Room, Blocks * (Kernel.MaxThreads ? Kernel.MaxThreads : LargestBlock));
  int64_t Block = alignTo(std::max<int64_t>(*Size.ThreadsPerBlock, 1), Warp);
  return std::min(Room / Block, Blocks) * Block;
}

int64_t usedThreads(const Resources &Kernel, const LaunchSize &Size) {
  int64_t Resident = residentThreads(Kernel, Size);
  return Size.Threads
             ? std::min<int64_t>(
                   Resident, divideCeil(*Size.Threads, Size.On.Multiprocessors))
             : Resident;
}

bool mayFailToLaunch(const Resources &Before, const Resources &After,
                     const LaunchSize &Size) {
  if (Size.Cooperates &&
      residentThreads(After, Size) < residentThreads(Before, Size))
    return true;
  int64_t Block = Size.ThreadsPerBlock.value_or(
      After.MaxThreads ? After.MaxThreads : LargestBlock);
  return threadsThatFit(After.Registers) <
         std::min(Block, threadsThatFit(Before.Registers));
}

} // namespace cuahead
