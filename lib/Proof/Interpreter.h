// Runs code on sets of states instead of one, following calls, until no new
// state turns up. HostRun and DeviceRun say what launches and accesses mean.
#ifndef CUAHEAD_PROOF_INTERPRETER_H
#define CUAHEAD_PROOF_INTERPRETER_H

#include "Proof/Linker.h"
#include "Proof/Memory.h"

namespace cuahead {

class Interpreter {
public:
  Interpreter(const Linker &Links, const Function *Main, bool OnDevice);
  virtual ~Interpreter() = default;

protected:
  struct Activation {
    const Function *Code;
    unsigned Context;
    size_t Position = 0;
  };
  struct Exits {
    States Returned, Thrown;
  };
  enum class Access : uint8_t { Read, Write };

  /// Each state must have entered a frame that holds the arguments.
  Exits run(const Function &Code, unsigned Context, States Entering);
  /// Calls `Callee`, and leaves its result in `Returned`.
  Exits call(const Function &Callee, State Now, State::Frame Arguments);
  bool isRunning(const Function &Callee) const;
  virtual bool shouldFollow(const Function &Callee) const;
  unsigned contextFor(const void *Callee);
  /// The current place, or the nearest one up the stack in the user's code.
  Location here() const;
  Value operand(const State &Now, const Instruction &Step, size_t Index) const;
  const Function *functionAt(const Target &Place) const;
  /// The addresses of a launch's arguments, and the pointers in them by root.
  std::vector<Value> launchArguments(const State &Now,
                                     const Instruction &Launch,
                                     const Function &Kernel);
  std::vector<Value> rootValues(const State &Now, const Function &Kernel,
                                llvm::ArrayRef<Value> Arguments);

  /// The addresses that reach the kernel other than as its roots, such as an
  /// address in an integer.
  Value smuggled(const Function &Kernel, const State &Now,
                 llvm::ArrayRef<Value> Arguments) const;

  virtual Value global(const Instruction &Step, State &Now) = 0;
  virtual Value allocate(const Instruction &Step, State &Now) = 0;
  virtual void launch(const Instruction &Step, const Function &Kernel,
                      State &Now) = 0;
  /// Whether it will run a recursive call apart from its caller.
  virtual bool detach(const Function &, State::Frame) { return false; }
  /// A call that is not followed. Its arguments have escaped, or it is
  /// detached.
  virtual Value callUnseen(const Instruction &Step, const Value &Callee,
                           const State &Now) = 0;
  /// Whether it is followed however much that costs.
  virtual bool isEssential(const Function &) const { return true; }
  virtual void escaped(ObjectId Id) = 0;
  virtual void happened(Event What, Name Description) = 0;
  virtual void accessed(Access, const Value &, const Instruction &,
                        const State &) {}
  virtual void probed(const Instruction &, const Value &) {}
  virtual void entered(const Function &) {}

  const Linker &Links;
  const Function *Main;
  bool OnDevice;
  /// The code that was entered is no template that unseen files may
  /// instantiate.
  bool InstancesKnown = true;
  /// The program records copies in graphs.
  bool Captures = false;
  Memory Objects;
  std::vector<Activation> Stack;
  /// Handlers on the stack. With none, an exception ends the program.
  unsigned Handlers = 0;
  uint64_t Steps = 0;
  /// Where the limit on work was reached. The results then cover only some
  /// runs.
  std::optional<Reason> Exhausted;
  /// The callee that escapes only because its call is not followed.
  const Function *Unfollowed = nullptr;

private:
  struct Layout;
  class Flow;

  const Layout &layoutOf(const Function &Code);
  bool isContended(ObjectId Id) const;
  void exhaust();
  int64_t bytesOf(const Instruction &Step, const State &Now) const;
  void execute(const Instruction &Step, State &Now);
  Value evaluate(const Instruction &Step, State &Now);
  Value addressOf(const Function &Code);
  Value functionValue(const Instruction &Step);
  void distinguish(const Instruction &Step, State Now, States &Out);
  Exits dispatch(const Instruction &Step, State Now);
  void startKernels(const Instruction &Step, State &Now);

  llvm::DenseMap<const Function *, std::shared_ptr<Layout>> Layouts;
  /// The steps that each has taken in its costly calls.
  llvm::DenseMap<const Function *, uint64_t> Spent;
  std::map<std::tuple<unsigned, size_t, const void *>, unsigned> Contexts;
};

} // namespace cuahead

#endif
