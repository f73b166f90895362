// The registers and the memory of a set of runs, at one point in the code.
#ifndef CUAHEAD_PROOF_STATE_H
#define CUAHEAD_PROOF_STATE_H

#include "Proof/Contents.h"
#include <array>
#include <memory>

namespace cuahead {

/// Copies share their parts until one of them changes.
class State {
public:
  using Frame = std::vector<Value>;

  const Frame &frame() const { return *Frames.back(); }
  Frame &mutableFrame();
  void enter(Frame Registers);
  /// Drops the frame and its objects.
  void leave(llvm::ArrayRef<ObjectId> Locals);

  const Contents *find(ObjectId Object) const;
  Contents &modify(ObjectId Object);

  /// Whether it changed.
  bool join(const State &Other);
  /// Whether joining would lose what keeps two pointers apart, as it would
  /// before and after a swap. Selectors count if they differ in parity or,
  /// when `Exactly`, in value.
  bool clashesWith(const State &Other, bool Exactly) const;

  /// What the last call returned.
  Value Returned;
  /// Every run took a branch that this build's constants rule out.
  bool Unexpected = false;

private:
  using Entry = std::pair<ObjectId, std::shared_ptr<Contents>>;
  /// Sorted. An object that is missing has not been written.
  using Shelf = std::vector<Entry>;
  static constexpr size_t ShelfCount = 16;

  static bool join(Shelf &Mine, const Shelf &Theirs);

  std::vector<std::shared_ptr<Frame>> Frames;
  /// Objects are spread by their ids, so that a change copies few of them.
  std::array<std::shared_ptr<Shelf>, ShelfCount> Shelves;
};

/// A few states that are kept apart.
using States = std::vector<State>;

/// Adds `New` to the set, and returns the member that now covers it, or null
/// if the set covered it already.
const State *absorb(States &Set, State New);

} // namespace cuahead

#endif
