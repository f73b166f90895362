// Judges what holds a kernel back. Each step adds what it finds, and the steps
// run from the surest and costliest to the least.
#include "Rules/Outlook.h"
#include "kernels/Account.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr size_t MostHoldbacks = 2;

class Judge {
public:
  explicit Judge(KernelAccount &Kernel)
      : Kernel(Kernel),
        Usual(Kernel.Seen ? Kernel.Seen->usualLaunches() : nullptr) {}

  void run() {
    shortLaunches();
    frame();
    advice(Advice::Kind::Uncoalesced);
    fewThreads();
    briefBlocks();
    advice(Advice::Kind::DoubleArithmetic);
    advice(Advice::Kind::SplitPack);
    registers();
    refusals();
    nothing();
  }

private:
  bool add(Location Where, std::string Text, std::string Remedy) {
    if (Kernel.Holdbacks.size() == MostHoldbacks)
      return false;
    Kernel.Holdbacks.push_back({Where, std::move(Text), std::move(Remedy)});
    return true;
  }

  bool wasTuned() const {
    return !Kernel.Gains.empty() ||
           any_of(concat<const Finding *>(Kernel.Changes, Kernel.Others),
                  std::mem_fn(&Finding::Tuned));
  }

  void shortLaunches() {
    constexpr double ShortNanoseconds = 5000;
    if (Usual && Usual->nanosecondsEach() < ShortNanoseconds)
      add(Kernel.Where,
          "a launch takes only " + describeTime(Usual->nanosecondsEach()) +
              ", much of it to start and end",
          "fuse it with the kernels around it, or give a launch more work");
  }

  /// The frame of a library's routine is seldom touched, and is left out.
  void frame() {
    if (!Kernel.Compiled)
      return;
    const Resources &Uses = Kernel.Compiled->After;
    for (const Finding *Each : Kernel.Others)
      if (Each->Key.Subject == FrameSubject && !Each->Cause.Text.empty()) {
        add(Each->Cause.Where ? Each->Cause.Where : Kernel.Where,
            "local memory holds " + Each->Cause.Text,
            "index it by constants alone, make it smaller, or move it to "
            "shared memory");
        break;
      }
    if (Uses.Spills)
      add(Kernel.Where,
          formatv("{0} bytes are spilled to stay within {1} registers",
                  Uses.Spills, Uses.Registers),
          "keep fewer values live at once, or raise any limit on its "
          "registers");
  }

  void advice(Advice::Kind About) {
    bool First = true;
    for (const Advice *Each : Kernel.Advised)
      if (Each->About == About && !(std::exchange(First, false) &&
                                    add(Each->Where, Each->Text, Each->Remedy)))
        Kernel.MoreAdvice.push_back({Each->Where, Each->Text, Each->Remedy});
  }

  void fewThreads() {
    if (!Kernel.Fills || !Kernel.Fills->Size.Threads ||
        Kernel.Fills->Used > Kernel.Fills->Room / 4)
      return;
    add(Kernel.Where,
        formatv("its launches have {0}, and fill {1} of the GPU",
                counted(*Kernel.Fills->Size.Threads, "thread"),
                describeShare(Kernel.Fills->Used)),
        "share each thread's work among several, or run several launches at "
        "once");
  }

  void briefBlocks() {
    if (Outlook{.Usual = Usual}.hasBriefBlocks() && !Kernel.Coarsened &&
        none_of(Kernel.Changes, [](const Finding *Each) {
          return tacticAs<Coarsening>(Each->Strategy).has_value();
        }))
      add(Kernel.Where,
          "its blocks take " + describeTime(Usual->nanosecondsPerBlock()) +
              " each, nearly what it takes to start one",
          "launch fewer blocks, and give each more work");
  }

  void registers() {
    if (!Kernel.Fills || Kernel.Fills->Used < Kernel.Fills->Room ||
        2 * threadsThatFit(Kernel.Fills->Registers) >=
            Kernel.Fills->Size.On.Threads ||
        wasTuned())
      return;
    add(Kernel.Where,
        formatv(
            "with {0} registers, only {1} of a multiprocessor's threads fit",
            Kernel.Fills->Registers, describeShare(Kernel.Fills->Room)),
        Kernel.Compiled && Kernel.Compiled->After.MaxThreads
            ? "try a second argument in its __launch_bounds__"
            : "'cuahead tune' tries other numbers of registers");
  }

  void refusals() {
    std::set<RuleId> Told;
    // What a promise would settle comes first, as it is soonest done.
    for (bool Easy : {true, false})
      for (const Finding *Each : Kernel.Others) {
        const StringRef ByHand = rule(Each->Key.Origin).ByHand;
        bool Loop = rule(Each->Key.Origin).When == Stage::Loops;
        if (Each->Result != Outcome::LeftAlone ||
            Each->LeftFor != Ground::Obstacle || Each->WantsPromise != Easy ||
            ByHand.empty() ||
            (Loop ? Each->Proof == Standing::Refuted
                  : Each->Proof != Standing::Unknown) ||
            any_of(Kernel.Changes,
                   [&](const Finding *Change) {
                     return Loop && Each->Range.contains(Change->Range);
                   }) ||
            !Told.insert(Each->Key.Origin).second)
          continue;
        auto Remedy = find_if(Each->Notes, std::mem_fn(&Reason::IsRemedy));
        add(Each->Where, Each->Message,
            Remedy == Each->Notes.end() ? ByHand.str() : Remedy->Text);
      }
  }

  void nothing() {
    bool Tunable =
        any_of(concat<const Finding *>(Kernel.Changes, Kernel.Others),
               std::mem_fn(&Finding::Tunable));
    if (Kernel.Holdbacks.empty())
      add({}, "by nothing that cuahead sees",
          Tunable && !wasTuned()
              ? "'cuahead tune' tries the rewrites that it can only guess at"
              : "");
  }

  KernelAccount &Kernel;
  const TimedLaunches *Usual;
};

} // namespace

void findHoldbacks(KernelAccount &Kernel) { Judge(Kernel).run(); }

} // namespace cuahead
