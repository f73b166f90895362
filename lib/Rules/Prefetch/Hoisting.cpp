#include "Rules/Prefetch/Hoisting.h"

using namespace llvm;

namespace cuahead {

bool advancesInLoad(const LoopDraft &Drafted, const Walker &Walking) {
  return !Walking.Removal && Drafted.Body.contains(Walking.Update);
}

static Text valueOf(const LoopDraft &Drafted, const Stream &Load, Form Way) {
  if (Way == Form::Pipeline)
    return Load.Variable;
  return Load.isLoadedOnce()
             ? Load.BatchVariable
             : Load.BatchVariable + "[" + Drafted.SlotName + "]";
}

Hoisting::Hoisting(const LoopDraft &Drafted, Form Way,
                   const std::set<unsigned> &Moved,
                   const std::set<unsigned> &Repeated) {
  Cuts Later;
  for (unsigned Index : Moved) {
    const Stream &Load = Drafted.Streams[Index];
    Locals.insert(Load.Locals.begin(), Load.Locals.end());
    Walkers.insert(Load.Walkers.begin(), Load.Walkers.end());
    bool Stays = Repeated.contains(Index);
    for (const Span &Use : Load.Uses) {
      Text Value = valueOf(Drafted, Load, Way);
      if (Stays)
        Value = "(" + Drafted.BatchName + " > 1 ? " + Value + " : " + Use + ")";
      if (Load.Update)
        Later[*Load.Update] = "= " + Value + " " + *Load.Update;
      else
        (Stays ? Later : Made)[Use] = Value;
    }
  }
  if (Way == Form::Pipeline) {
    for (unsigned Index : Walkers)
      if (const std::optional<Span> &Removal = Drafted.Walkers[Index].Removal)
        Made[*Removal] = "";
    if (Drafted.CounterUpdate)
      Made[*Drafted.CounterUpdate] = "";
  }
  // Locals come after those that they need.
  for (unsigned Index : reverse(Locals))
    if (const IndexLocal &Local = Drafted.Locals[Index];
        all_of(Local.Uses, [&](const Span &Use) { return covers(Made, Use); }))
      for (const Span &Removal : Local.Removals)
        Made[Removal] = "";
  Made.merge(Later);
}

/// The body must not see a walker that has run ahead.
static bool isHidden(const LoopDraft &Drafted, Form Way, const Cuts &Made,
                     const Walker &Walking) {
  bool InLoad = advancesInLoad(Drafted, Walking);
  if (Way == Form::Batch && !InLoad)
    return true;
  auto After = [&](const Span &Use) { return Use.Begin >= Walking.Update.End; };
  auto Others = make_filter_range(Walking.Uses, [&](const Span &Use) {
    return !Walking.Update.contains(Use);
  });
  return all_of(Walking.Uses,
                [&](const Span &Use) { return covers(Made, Use); }) &&
         (InLoad ? Others.empty()
                 : all_of(Others, After) || none_of(Others, After));
}

std::set<unsigned> streamsToMove(const LoopDraft &Drafted, Form Way,
                                 std::set<unsigned> Allowed) {
  constexpr size_t MostValues = 12, MostConsidered = 8 * MostValues;
  // They go one at a time below, since each may free others.
  while (Allowed.size() > MostConsidered)
    Allowed.erase(std::prev(Allowed.end()));

  for (;;) {
    Hoisting Hoisted(Drafted, Way, Allowed);
    auto Hidden = [&](unsigned Index) {
      return isHidden(Drafted, Way, Hoisted.Made, Drafted.Walkers[Index]);
    };
    if (std::erase_if(Allowed, [&](unsigned Index) {
          return !all_of(Drafted.Streams[Index].Walkers, Hidden);
        }))
      continue;
    if (std::erase_if(Allowed, [&](unsigned Index) {
          return all_of(Drafted.Streams[Index].Uses, [&](const Span &Use) {
            return liesInside(Hoisted.Made, Use);
          });
        }))
      continue;
    if (Allowed.size() > MostValues) {
      Allowed.erase(std::prev(Allowed.end()));
      continue;
    }
    // The header's other updates have nowhere to go but the load function.
    for (auto [Index, Walking] : enumerate(Drafted.Walkers))
      if (Way == Form::Pipeline && Drafted.Header.contains(Walking.Update) &&
          !Hoisted.Walkers.contains(Index))
        return {};
    return Allowed;
  }
}

} // namespace cuahead
