// What device code does to memory, in terms of the pointers that it is given.
#ifndef CUAHEAD_PROOF_EFFECTS_H
#define CUAHEAD_PROOF_EFFECTS_H

#include "Proof/Linker.h"

namespace cuahead {

struct Region {
  enum class Kind : uint8_t {
    Root,      ///< What root number `Index` points into.
    Variable,  ///< The `__device__` variable `Symbol`.
    Elsewhere, ///< Whatever a pointer of unknown origin points to.
    Shared,
    Exposed, ///< A local variable whose address has escaped.
    Private, ///< Other local memory, or constant memory.
  };
  Kind Where = Kind::Elsewhere;
  unsigned Index = 0;
  Name Symbol, Spelling;

  static Region root(size_t Index) {
    return {Kind::Root, static_cast<unsigned>(Index)};
  }
  bool isGlobal() const {
    return Where == Kind::Root || Where == Kind::Variable ||
           Where == Kind::Elsewhere;
  }
  auto operator<=>(const Region &) const = default;
};

using Regions = std::set<Region>;

struct Use {
  /// The first of each. An escape counts as a write.
  Location Read, Write, Escape, Polled;
  /// Accessed at an index that varies.
  bool Indexed = false;
  /// A write that is followed, once threads have met, by a read at another
  /// address.
  Location Sent;
  /// How often the run met each. A loop has all of them, or some lie outside
  /// it.
  unsigned Reads = 0, Writes = 0;
  /// Every write, but only for a loop.
  std::set<Location> Writers;

  Location written() const { return Write ? Write : Escape; }
};

struct Activity {
  std::map<Region, Use> Uses;
  std::map<Event, Reason> Events;
  /// Threads meet at something other than `__syncthreads`.
  bool HasOtherBarrier = false;

  const Reason *first(std::initializer_list<Event> Kinds) const {
    for (Event Kind : Kinds)
      if (auto Found = Events.find(Kind); Found != Events.end())
        return &Found->second;
    return nullptr;
  }
  /// Why memory could change under a thread, by the hand of another grid.
  const Reason *communication() const {
    return first({Event::Wait, Event::DependentLaunch, Event::Fence,
                  Event::Unrecognised});
  }
  const Reason *synchronisation() const {
    return first({Event::Barrier, Event::Exchange});
  }
};

struct ChildLaunch {
  const Function *Kernel;
  Location Where;
  /// For each root of the child, what of the parent's it may point into.
  std::vector<Regions> Arguments;
  auto operator<=>(const ChildLaunch &) const = default;
};

struct Effects {
  Activity Whole;
  std::map<Location, Activity> Loops;
  std::map<Location, Regions> Sites;
  /// The user's functions that run, and those whose addresses escape.
  std::set<Location> Functions;
  std::set<const Function *> Escaped;
  std::set<ChildLaunch> Children;
  /// The first function to run that has `HasOtherRestrict`.
  Location OtherRestrict;
};

/// The effects of a kernel or a device function, in every pass that compiles
/// it.
Effects effectsOf(const Function &Entry, const Linker &Links);

} // namespace cuahead

#endif
