// One thread reads what another wrote, through a pointer whose restrict lets
// nvcc move the read, or the write, across what orders them:
//   x[t] = v; __syncthreads(); v = x[t ^ 1];
//   x[r] = v; __threadfence(); atomicExch(&ready[r], 1);
#include "Rules/Warnings/Promises.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {
namespace {

/// Stands for the width of a block that is not known. It is enough for two
/// rounds of a reduction, and less than any tile.
constexpr int64_t TrialWidth = 4;
constexpr int64_t MaxThreadsPerBlock = 1024;

/// How a write reaches a read in another thread.
struct Route {
  unsigned Write, Read;
  bool ByFlag, AcrossBlocks;
  SmallVector<PromiseId, 4> Broken;
};

/// Those of the access that are in force at the step `Meeting` too.
SmallVector<PromiseId, 4> spanning(const Trace &Traced, unsigned Access,
                                   unsigned Meeting) {
  SmallVector<PromiseId, 4> Found = Traced.promisesOf(Traced.Steps[Access]);
  erase_if(Found, [&](PromiseId Id) {
    const Promise &Made = Traced.Promises[Id];
    return !Made.covers(Access) || !Made.covers(Meeting);
  });
  return Found;
}

/// A barrier outside a pointer's life orders its accesses all the same.
void addBarrierRoutes(const Trace &Traced, unsigned Write,
                      std::vector<Route> &Routes) {
  std::optional<unsigned> First, Last;
  bool AcrossBlocks = false;
  for (auto [Position, Each] : drop_begin(enumerate(Traced.Steps), Write)) {
    if (Each.Does == Step::Kind::Barrier ||
        Each.Does == Step::Kind::GridBarrier) {
      First = First.value_or(Position);
      Last = Position;
      AcrossBlocks |= Each.Does == Step::Kind::GridBarrier;
    }
    if (!First || Each.Does != Step::Kind::Read ||
        Each.Into != Traced.Steps[Write].Into)
      continue;
    SmallVector<PromiseId, 4> Broken = spanning(Traced, Position, *First);
    append_range(Broken, spanning(Traced, Write, *Last));
    if (!Broken.empty())
      Routes.push_back(
          {Write, unsigned(Position), false, AcrossBlocks, Broken});
  }
}

/// The writer passes a fence and then raises a flag. The reader has looked at
/// one, anywhere in the text before its read.
void addFlagRoutes(const Trace &Traced, unsigned Write,
                   std::vector<Route> &Routes) {
  auto Next = [&](unsigned From, Step::Kind Sought) -> unsigned {
    return find_if(drop_begin(Traced.Steps, From),
                   [&](const Step &Each) { return Each.Does == Sought; }) -
           Traced.Steps.begin();
  };
  if (Next(Next(Write, Step::Kind::Fence), Step::Kind::Signal) ==
      Traced.Steps.size())
    return;
  std::optional<unsigned> Look;
  for (auto [Position, Each] : enumerate(Traced.Steps)) {
    if (Each.Does == Step::Kind::Observe && !Traced.Buffers[Each.Into].Shared)
      Look = Position;
    if (!Look || Each.Does != Step::Kind::Read ||
        Each.Into != Traced.Steps[Write].Into)
      continue;
    if (auto Broken = spanning(Traced, Position, *Look); !Broken.empty())
      Routes.push_back({Write, unsigned(Position), true, true, Broken});
  }
}

/// All of the first block, and the first threads of the second.
std::vector<Thread> threadsOf(Setting Launch, bool AcrossBlocks) {
  Indices3 Sizes;
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Launch.Block[Axis] = Sizes[Axis] = std::clamp<int64_t>(
        Launch.Block[Axis].value_or(Axis == 0 ? TrialWidth : 1), 0,
        MaxThreadsPerBlock);
  std::vector<Thread> All;
  const int64_t Count =
      std::min(Sizes[0] * Sizes[1] * Sizes[2], MaxThreadsPerBlock);
  for (int64_t Rank = 0; Rank < Count; ++Rank)
    All.emplace_back(Launch,
                     Indices3{Rank % Sizes[0], Rank / Sizes[0] % Sizes[1],
                              Rank / Sizes[0] / Sizes[1]},
                     Indices3{});
  if (AcrossBlocks && Launch.Grid[0].value_or(2) > 1)
    for (int64_t X = 0; X < std::min(Sizes[0], TrialWidth); ++X)
      All.emplace_back(Launch, Indices3{X, 0, 0}, Indices3{1, 0, 0});
  return All;
}

class Exchange {
public:
  Exchange(const Trace &Traced, std::vector<Thread> Threads)
      : Traced(Traced), Threads(std::move(Threads)) {}

  bool takes(const Route &Way) {
    const Step &Write = Traced.Steps[Way.Write], &Read = Traced.Steps[Way.Read];
    const Writers &Wrote = writersOf(Way.Write);
    return any_of(Threads, [&](const Thread &Reader) {
      if (Reader[Read.Guard].isZero())
        return false;
      if (gathers(Way, Reader))
        return any_of(make_second_range(Wrote), [&](const Thread *Writer) {
          return passes(Way, *Writer, Reader) &&
                 (*Writer)[Write.Address].key() !=
                     Reader[Write.Address].key() &&
                 (Way.ByFlag || !(*Writer)[Write.Address].Gathered);
        });
      auto [Begin, End] = Wrote.equal_range(Reader[Read.Address].key());
      return std::any_of(Begin, End,
                         [&](const auto &Entry) {
                           return passes(Way, *Entry.second, Reader);
                         }) &&
             !readsOwnWrite(Way, Reader);
    });
  }

private:
  using Writers = std::multimap<std::pair<uint64_t, int64_t>, const Thread *>;

  const Writers &writersOf(unsigned Position) {
    auto [Entry, New] = ByStep.try_emplace(Position);
    if (const Step &Write = Traced.Steps[Position]; New)
      for (const Thread &Each : Threads)
        if (!Each[Write.Guard].isZero())
          Entry->second.emplace(Each[Write.Address].key(), &Each);
    return Entry->second;
  }

  bool passes(const Route &Way, const Thread &Writer,
              const Thread &Reader) const {
    if (&Writer == &Reader ||
        (!Way.AcrossBlocks && Writer.Block != Reader.Block))
      return false;
    // What a flag says is never known, so neither are the guards behind one.
    const Number &Wrote = Writer[Traced.Steps[Way.Write].Guard],
                 &Reads = Reader[Traced.Steps[Way.Read].Guard];
    return Way.ByFlag || (Wrote.canBeEnabled() && Reads.canBeEnabled() &&
                          holdTogether(Wrote, Reads));
  }

  /// Whether data says which element the thread reads, as in `x[parent[i]]`,
  /// and says nothing of the kind about those that it writes.
  bool gathers(const Route &Way, const Thread &Reader) const {
    const Number &Address = Reader[Traced.Steps[Way.Read].Address];
    return Address.Gathered && none_of(Traced.Steps, [&](const Step &Each) {
             return Each.writes() && Each.Into == Traced.Steps[Way.Read].Into &&
                    Reader[Each.Address].Symbol == Address.Symbol;
           });
  }

  bool readsOwnWrite(const Route &Way, const Thread &Reader) const {
    const Number &Address = Reader[Traced.Steps[Way.Read].Address];
    for (unsigned Position = Way.Write; Position < Way.Read; ++Position)
      if (const Step &Each = Traced.Steps[Position];
          Each.writes() && !Reader[Each.Guard].isZero() &&
          Reader[Each.Address].key() == Address.key())
        return true;
    return false;
  }

  const Trace &Traced;
  const std::vector<Thread> Threads;
  std::map<unsigned, Writers> ByStep;
};

} // namespace

void findHandOffs(const TracedKernel &Each, Breaches &Found) {
  const Trace &Traced = Each.Traced;
  std::vector<Route> Routes;
  for (auto [Position, Write] : enumerate(Traced.Steps))
    if (Write.writes() && Write.Into) {
      addBarrierRoutes(Traced, Position, Routes);
      if (Write.Does == Step::Kind::Write)
        addFlagRoutes(Traced, Position, Routes);
    }
  auto IsKnown = [&](const Route &Way) {
    return all_of(Way.Broken, [&](PromiseId Id) { return Found.contains(Id); });
  };
  for (const Setting &Launch : Each.launches()) {
    if (all_of(Routes, IsKnown))
      return;
    Exchange Threads(
        Traced,
        threadsOf(Launch, any_of(Routes, std::mem_fn(&Route::AcrossBlocks))));
    for (const Route &Way : Routes) {
      if (IsKnown(Way) || !Threads.takes(Way))
        continue;
      for (PromiseId Id : Way.Broken)
        Found.insert(
            {Id,
             {{Traced.Steps[Way.Read].Where,
               formatv("threads read here what others wrote, and {0} lets nvcc "
                       "move the access across their {1}",
                       wordFor(Traced.Promises[Id]),
                       Way.ByFlag ? "flag and fence" : "barrier")},
              {Traced.Steps[Way.Write].Where, "it is written here"}}});
    }
  }
}

} // namespace cuahead::warnings
