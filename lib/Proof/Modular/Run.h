// Finds what launches pass by summarising each host function once for each kind
// of call, over one heap. It scales to whole applications, but knows the order
// of events only within a function's own variables. The parts are in the files
// that the comments below name.
#ifndef CUAHEAD_PROOF_MODULAR_RUN_H
#define CUAHEAD_PROOF_MODULAR_RUN_H

#include "Proof/Launches.h"
#include "Proof/Modular/Heap.h"
#include "Proof/Modular/Sketch.h"
#include "Proof/Outline.h"

namespace cuahead::modular {

/// What one launch may pass.
struct Binding {
  const Function *Kernel;
  Location Where;
  size_t Position;
  /// By root.
  std::vector<SetId> Pointers;
};

/// A function for one set of arguments, and what is known to come of it.
struct Task {
  const Function *Code = nullptr;
  std::vector<SetId> Arguments;
  /// As `Interpreter::InstancesKnown`.
  bool InstancesKnown = true;
  /// It only calls `Code` from outside, once for each object.
  bool Enters = false;
  /// It is called only on objects that have escaped.
  bool OnEscaped = false;
  /// It stands for the calls that are past the limit.
  bool Merged = false;
  /// No run of the program gets here.
  bool Dead = false;
  /// The task that first called it.
  const Task *Creator = nullptr;
  /// Why there are such calls, if seen code does not make them.
  std::optional<Reason> Origin;
  unsigned CallSites = 0;
  /// The nearest of the user's functions among it and its creators.
  const Function *Owner = nullptr;

  SetId Result = Nothing;
  /// A pointer's owner may change during it.
  bool Swaps = false;
  /// By position, kernel and which swaps have run an odd number of times.
  std::map<std::tuple<size_t, PlaceId, unsigned>, Binding> Launches;
  Readers Callers;
  bool Queued = false, Running = false;
};

/// What one attempt leaves to the next. They share the limit on work.
struct Attempts {
  /// These are summarised once, apart from their callers.
  llvm::SetVector<const Function *> Costly;
  uint64_t Work = 0;
};

Reason setApart(const Function &Costly);

class Run {
public:
  Run(const ProgramOutline &Outline, const Linker &Links, Entries &Kernels,
      Attempts &Earlier);
  /// Nothing if it is to be tried again.
  std::optional<LaunchesByKernel> start() &&;

private:
  using Frame = std::vector<SetId>;
  class Flow;

  // Tasks (Run.cpp).
  ReaderId addTask(Task New);
  void wake(ReaderId Id);
  void perform(ReaderId Id);
  /// With any arguments that unseen code could have.
  void enter(const Function &Code, std::optional<Reason> Origin,
             SetId This = OnlyUnknown);
  void enterDead(const Function &Code, const Reason &Origin);
  void performEntry(ReaderId Id);
  void escaped(const Function &Code);
  void giveUp(const Reason &Why);
  /// Counts one step; whether to give up.
  bool spend();
  void charge(const Function &Owner);
  const Sketch &sketchOf(const Function &Code);
  Location here() const;

  // Calls (Calls.cpp).
  struct Outcome {
    llvm::SmallVector<SetId, 2> Results;
    bool Swaps = false;
  };
  Outcome dispatch(const Instruction &Step, SetId Callees, Frame Arguments);
  void dispatchVirtual(const Instruction &Step, Frame Arguments,
                       Outcome &Found);
  /// Once for each object that `this` may be.
  void callEach(const Function &Callee, Frame Arguments, bool OwnTask,
                Outcome &Found);
  void call(const Function &Callee, Frame Arguments, bool OwnTask,
            Outcome &Found);
  ReaderId taskFor(const Function &Callee, const Frame &Arguments,
                   bool OwnTask);
  /// Whether a library's function is too large to follow. If so, whatever of
  /// the user's it refers to escapes.
  bool isLeftUnseen(const Function &Callee);
  void callUnseen(llvm::ArrayRef<SetId> Arguments, Outcome &Found);

  // Instructions (Flow.cpp).
  SetId placeFor(const void *Identity, uint64_t Index,
                 llvm::function_ref<PlaceId()> Make);
  SetId global(Name Symbol, Storage Space);
  SetId functionValue(const Instruction &Step, const Function &Within);

  // Launches (Bind.cpp).
  /// An argument is given by its address or, for a variable, by its value.
  struct Argument {
    SetId Given;
    bool IsValue;
  };
  Binding bindArguments(const Function &Kernel,
                        llvm::ArrayRef<Argument> Arguments);
  void judge(const Task &Launcher, const Binding &Launch);
  void judgePairs(const Task &Launcher, const Entry &Kernel,
                  llvm::ArrayRef<SetId> Pointers, Location Where,
                  const Binding *Direct);
  SetId valueOf(Region Place, llvm::ArrayRef<SetId> Pointers);

  const ProgramOutline &Outline;
  const Linker &Links;
  Entries &Kernels;
  Sets Values;
  Privacy Guarded;
  Heap Objects;
  LaunchesByKernel Found;

  std::deque<Task> Tasks;
  std::deque<ReaderId> Queue;
  /// Those that wait until the queue is empty.
  std::set<ReaderId> Later;
  /// The tasks under way, and where each is.
  std::vector<std::pair<ReaderId, size_t>> Stack;
  std::map<std::tuple<const Function *, bool, bool, Frame>, ReaderId> Shared;
  /// By task, position, callee and object.
  llvm::DenseMap<std::tuple<ReaderId, size_t, const Function *, SetId>,
                 ReaderId>
      Sites;
  struct Budget {
    unsigned Tasks = 0;
    std::optional<ReaderId> Merged;
  };
  /// By function and object.
  llvm::DenseMap<std::pair<const Function *, SetId>, Budget> Budgets;
  llvm::DenseSet<std::pair<const Function *, SetId>> Entered;
  std::multimap<Name, const Function *> Overriders;
  llvm::DenseMap<const Function *, bool> LeftUnseen;
  llvm::DenseMap<const Function *, std::unique_ptr<Sketch>> Sketches;
  llvm::DenseMap<std::pair<const void *, uint64_t>, SetId> Named;
  Attempts &Earlier;
  bool Retries = false, Distrusted = false;
  /// The work that each of the user's functions has caused.
  llvm::MapVector<const Function *, uint64_t> Charges;
};

} // namespace cuahead::modular

#endif
