#include "Plan/Verify.h"
#include "Model/Twin.h"
#include "Plan/FrameUses.h"
#include "Plan/Objections.h"
#include "Rules/Rules.h"
#include "Support/Path.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

using Batch = std::vector<Candidate *>;
using KernelKey = std::pair<const Summary *, Name>;

const CompiledKernel *find(const Compiled &Unit, const CompiledKernel &Like) {
  auto Same = find_if(Unit.Kernels, [&](const CompiledKernel &Each) {
    return Each.Kernel == Like.Kernel && Each.Instance == Like.Instance &&
           Each.Architecture == Like.Architecture;
  });
  return Same == Unit.Kernels.end() ? nullptr : &*Same;
}

/// The instance of `Kernel` that `Twin` stands for.
const CompiledKernel *findBehind(const Compiled &Unit, Name Kernel,
                                 const CompiledKernel &Twin) {
  StringRef Arguments =
      StringRef(Twin.Instance).substr(Twin.Kernel.text().size());
  std::string Instance =
      Kernel.str() + Arguments.substr(0, Arguments.rfind("(cuahead::")).str();
  for (const CompiledKernel &Each : Unit.Kernels)
    if (Each.Architecture == Twin.Architecture &&
        (Each.Instance == Instance ||
         StringRef(Each.Instance).starts_with(Instance + "(")))
      return &Each;
  return nullptr;
}

/// Those of a kernel's namesakes that `Instance` may be, by its parameters.
std::vector<const Entry *> entriesOf(const CompiledKernel &Instance,
                                     ArrayRef<const Entry *> Namesakes) {
  std::vector<const Entry *> Found;
  copy_if(Namesakes, std::back_inserter(Found), [&](const Entry *Each) {
    return Each->Code->Parameters.size() == Instance.Parameters;
  });
  return Found.empty() ? Namesakes.vec() : Found;
}

bool runs(const CompiledKernel &Instance, ArrayRef<const Entry *> Namesakes,
          const Candidate &Edit) {
  return any_of(entriesOf(Instance, Namesakes), [&](const Entry *Each) {
    return is_contained(Edit.Runners, Each);
  });
}

/// Puts each of `Tried` with its partners, and with theirs. One that has no
/// edit of its own still joins its partners.
std::vector<Batch> withPartners(const Batch &Tried, ArrayRef<Candidate> All) {
  std::map<std::pair<RuleId, Location>, unsigned> Positions;
  for (auto [Position, Each] : enumerate(All))
    Positions[{Each.Offer->Origin, Each.Offer->Where}] = Position;
  const DenseSet<const Candidate *> OnTrial(from_range, Tried);
  IntEqClasses Classes(All.size());
  for (auto [Position, Each] : enumerate(All))
    for (Location Partner : Each.Offer->Partners)
      if (auto Found = Positions.find({Each.Offer->Origin, Partner});
          Found != Positions.end() && OnTrial.contains(&All[Found->second]))
        Classes.join(Position, Found->second);
  std::map<unsigned, Batch> Groups;
  for (Candidate *Each : Tried)
    Groups[Classes.findLeader(Each - All.data())].push_back(Each);
  auto InOrder = make_second_range(Groups);
  return {InOrder.begin(), InOrder.end()};
}

/// Of those that one kernel runs, the first to give way has the most.
std::pair<bool, int64_t> weightOf(const Candidate *Each) {
  return {!Each->Offer->Partners.empty(), Each->RegisterBytes};
}

class Verifier {
public:
  Verifier(std::vector<Candidate> &Candidates, const PlanRequest &Request,
           Trials &Compiler)
      : Everything(Candidates), Request(Request), Prover(Request.Known->Prover),
        Compiler(Compiler) {
    for (Candidate &Each : Candidates)
      if (Each.active())
        Waiting.push_back(&Each);
    for (const Entry &Kernel : Prover.entries())
      if (Kernel.Code->Kernel)
        Kernels[keyOf(Kernel)].push_back(&Kernel);
  }

  std::vector<KernelReport> run() {
    measureOriginals();
    settle(take([](const Candidate &Each) {
      return Each.MustShow == Benefit::None &&
             rule(Each.Offer->Origin).When == Stage::Expressions;
    }));
    settle(take([](const Candidate &Each) {
      return Each.MustShow == Benefit::MoreReadOnlyLoads;
    }));
    settleVariables(take([](const Candidate &Each) {
      return Each.MustShow == Benefit::LessLocalMemory;
    }));
    settleLoops(take([](const Candidate &Each) {
      return rule(Each.Offer->Origin).When == Stage::Loops;
    }));
    settle(take([](const Candidate &) { return true; }));
    return report();
  }

private:
  std::vector<KernelReport> report() {
    Measurements Located;
    if (Request.ExplainFrames)
      Located =
          locateFrameUses(Current, editsOf(Kept), Request.Originals, Compiler);
    std::vector<KernelReport> Reports;
    for (const auto &[Unit, Result] : Current)
      for (const CompiledKernel &After : Result.Kernels) {
        auto Known = Kernels.find({Unit, After.Kernel});
        const CompiledKernel *Before = find(Original[Unit], After);
        if (!Before || Known == Kernels.end())
          continue;
        Reports.push_back({After.Kernel, After.Instance, After.Architecture,
                           entriesOf(After, Known->second).front()->Code->Where,
                           Before->Uses, After.Uses});
        if (const CompiledKernel *WithLines = find(Located[Unit], After))
          Reports.back().Frame = WithLines->Frame;
      }
    return Reports;
  }

  KernelKey keyOf(const Entry &Kernel) const {
    return {&Prover.links().unitOf(*Kernel.Code), Kernel.Code->Spelling};
  }

  Batch take(function_ref<bool(const Candidate &)> Matches) {
    Batch Taken, Left;
    for (Candidate *Each : Waiting)
      if (Each->active())
        (Matches(*Each) ? Taken : Left).push_back(Each);
    Waiting = std::move(Left);
    return Taken;
  }

  void measureOriginals() {
    std::set<const Summary *> Units = Compiler.unitsReading(editsOf(Waiting));
    if (Request.ExplainFrames)
      for (const auto &[Key, Entries] : Kernels)
        if (Request.Editable(Entries.front()->Code->Where.File) &&
            !outlookFor(Entries, Request.Observed).Negligible)
          Units.insert(Key.first);
    Current = Original = Compiler.measure(
        Units, {}, Request.ExplainFrames ? TrialScope() : scopeOf(Waiting));
    for (Candidate *Each : Waiting)
      for (const Summary *Unit : Compiler.unitsReading(Each->Report.Changes))
        if (Original[Unit].BrokeDown)
          Each->leave(
              Reason{Each->Report.Where, "nvcc could not check the edit"});
        else if (const std::vector<Reason> &Errors = Original[Unit].Errors;
                 !Errors.empty())
          Each->leave(
              {{Each->Report.Where,
                "nvcc does not compile " + displayPath(Unit->Compile.File) +
                    " as it stands; give its flags, or pass --no-verify"},
               Errors.front()});
  }

  /// The kernels that run the edits, and those that share a function with one,
  /// since its other callers decide whether nvcc inlines it.
  TrialScope scopeOf(ArrayRef<Candidate *> Tried) const {
    SetVector<const Entry *> Reached;
    for (const Candidate *Each : Tried) {
      if (Each->Runners.empty())
        return {};
      Reached.insert_range(Each->Runners);
    }
    std::set<Name> Wanted;
    std::set<Location> Shared;
    for (size_t Index = 0; Index < Reached.size(); ++Index) {
      if (Reached[Index]->Code->Kernel)
        Wanted.insert(Reached[Index]->Code->Identifier);
      for (Location Where : Reached[Index]->Touches.Functions)
        if (Request.Known->functionAt(Where) && Shared.insert(Where).second)
          Reached.insert_range(Prover.reaching(Where));
    }
    return {Depth::Device, std::move(Wanted)};
  }

  Measurements measure(const std::set<const Summary *> &Units,
                       ArrayRef<Candidate *> Added, const TrialScope &Scope) {
    Edits All = editsOf(Kept);
    append_range(All, editsOf(Added));
    return Compiler.measure(Units, All, Scope);
  }

  /// Takes the figures of the kernels that were compiled again.
  static void update(Compiled &Known, const Compiled &Newer) {
    erase_if(Known.Kernels,
             [&](const CompiledKernel &Each) { return find(Newer, Each); });
    append_range(Known.Kernels, Newer.Kernels);
  }

  /// Finds, by halves, the edits that the unit does not compile with.
  void blame(const Summary *Unit, ArrayRef<Candidate *> Suspects,
             const TrialScope &Scope) {
    // Leaving kernels out brings warnings of what only they use.
    std::optional<Reason> Why =
        complaint(measure({Unit}, {}, Scope)[Unit],
                  measure({Unit}, Suspects, Scope)[Unit]);
    if (!Why)
      return;
    if (Suspects.size() > 1) {
      Edits Before = editsOf(Suspects);
      blame(Unit, Suspects.take_front(Suspects.size() / 2), Scope);
      blame(Unit, Suspects.drop_front(Suspects.size() / 2), Scope);
      if (editsOf(Suspects) != Before)
        return;
    }
    for (Candidate *Each : Suspects)
      if (Each->active())
        Each->giveWay(&Candidate::OnRejection, {Each->Report.Where, Why->Text});
  }

  std::map<KernelKey, Batch> byKernel(ArrayRef<Candidate *> Candidates) const {
    std::map<KernelKey, Batch> Sorted;
    for (Candidate *Each : Candidates)
      for (const Entry *Kernel : Each->Runners)
        if (Batch &Own = Sorted[keyOf(*Kernel)];
            Own.empty() || Own.back() != Each)
          Own.push_back(Each);
    return Sorted;
  }

  void judge(const Batch &Tried, const Measurements &After) {
    std::map<Candidate *, std::string> Objections;
    std::set<const Candidate *> Useful, Measured;
    for (const auto &[Key, Own] : byKernel(Tried)) {
      auto Unit = After.find(Key.first);
      if (Unit == After.end())
        continue;
      auto Heaviest = *max_element(map_range(Own, weightOf));
      for (const CompiledKernel &Kernel : Unit->second.Kernels) {
        bool IsTwin = Kernel.Kernel.text() == twinOf(Key.second.text());
        const CompiledKernel *Before =
            IsTwin ? findBehind(Current[Key.first], Key.second, Kernel)
            : Kernel.Kernel == Key.second ? find(Current[Key.first], Kernel)
                                          : nullptr;
        if (!Before)
          continue;
        LaunchSize Size = sizeOf(Kernels[Key], Kernel.Architecture),
                   Expected =
                       outlookFor(Kernels[Key], Request.Observed).size(Size);
        for (Candidate *Each : Own) {
          if (IsTwin ? !Each->AddsTwin : !runs(Kernel, Kernels[Key], *Each))
            continue;
          if (IsTwin == Each->AddsTwin)
            Measured.insert(Each);
          std::optional<std::string> Why =
              rule(Each->Offer->Origin).When == Stage::Kernels
                  ? overrun(*Each, find(Original[Key.first], Kernel)->Uses)
                  : harm(Before->Uses, Kernel.Uses, Size);
          if (!Why)
            Why = cost(*Each, Before->Uses, Kernel.Uses, Expected);
          if (Why && (IsTwin || weightOf(Each) == Heaviest))
            Objections[Each] = formatv("in '{0}' {1}", Key.second.text(), *Why);
          if (shows(*Each, Before->Uses, Kernel.Uses))
            Useful.insert(Each);
        }
      }
    }
    for (Candidate *Each : Tried)
      if (Each->MustShow != Benefit::None && !Useful.contains(Each))
        Objections[Each] =
            Each->MustShow == Benefit::MoreReadOnlyLoads
                ? "nvcc makes few or no more read-only loads with the edit"
                : RemovesNoLocalMemory.str();
    for (Candidate *Each : Tried)
      if ((Each->AddsTwin || Each->UnprovedRegisters) &&
          !Measured.contains(Each))
        Objections[Each] = Each->AddsTwin
                               ? "nvcc gave no figures for the coarse kernel"
                               : "nvcc gave no figures for the kernel";
    for (const auto &[Each, Why] : Objections)
      Each->giveWay(&Candidate::OnCost, {Each->Report.Where, Why});
  }

  /// Weakens the batch until nvcc has no objection, and keeps what is left.
  void settle(Batch Tried) {
    while (!Tried.empty()) {
      Edits Changes = editsOf(Tried);
      TrialScope Scope = scopeOf(Tried);
      Measurements After =
          measure(Compiler.unitsReading(Changes), Tried, Scope);
      for (const auto &[Unit, Result] : After)
        if (complaint(Current[Unit], Result)) {
          Batch Suspects;
          copy_if(Tried, std::back_inserter(Suspects),
                  [&, Unit = Unit](const Candidate *Each) {
                    return Compiler.unitsReading(Each->Report.Changes)
                        .contains(Unit);
                  });
          blame(Unit, Suspects, Scope);
        }
      if (editsOf(Tried) == Changes)
        judge(Tried, After);
      if (editsOf(Tried) == Changes) {
        append_range(Kept, Tried);
        for (const auto &[Unit, Result] : After)
          update(Current[Unit], Result);
        return;
      }
      erase_if(Tried, [](const Candidate *Each) { return !Each->active(); });
    }
  }

  /// A loop that gave way is judged again beside those that its kernel kept, as
  /// a second run would judge it.
  void settleLoops(Batch Tried) {
    std::map<const Candidate *, Candidate> Planned;
    for (const Candidate *Each : Tried)
      Planned.emplace(Each, *Each);
    while (!Tried.empty()) {
      settle(Tried);
      std::set<const Entry *> Changed;
      for (const Candidate *Each : Tried)
        if (Each->active())
          Changed.insert(Each->Runners.begin(), Each->Runners.end());
      erase_if(Tried, [&](const Candidate *Each) {
        return Each->active() ||
               none_of(Each->Runners, [&](const Entry *Kernel) {
                 return Changed.contains(Kernel);
               });
      });
      for (Candidate *Each : Tried)
        *Each = Planned.at(Each);
    }
  }

  bool hasFrame(const Candidate &Variable) {
    return any_of(Variable.Runners, [&](const Entry *Kernel) {
      auto [Unit, Spelling] = keyOf(*Kernel);
      auto Known = Current.find(Unit);
      return Known != Current.end() &&
             any_of(Known->second.Kernels,
                    [&, Spelling = Spelling](const CompiledKernel &Each) {
                      return Each.Kernel == Spelling && Each.Uses.Stack > 0;
                    });
    });
  }

  /// A variable that gave way beside its partners is judged again alone, as a
  /// second run would judge it.
  void settleVariables(const Batch &Tried) {
    std::map<const Candidate *, Candidate> Planned;
    for (const Candidate *Each : Tried)
      Planned.emplace(Each, *Each);
    std::vector<Batch> Groups = withPartners(Tried, Everything), Alone;
    settleOneByOne(Groups);
    for (const Batch &Group : Groups)
      for (Candidate *Each : Group)
        if (!Each->active() && hasFrame(*Each) &&
            any_of(Group, std::mem_fn(&Candidate::active))) {
          *Each = Planned.at(Each);
          Alone.push_back({Each});
        }
    settleOneByOne(std::move(Alone));
  }

  /// One group for each kernel at a time, so that each answers for itself.
  void settleOneByOne(std::vector<Batch> Left) {
    while (!Left.empty()) {
      Batch Now;
      std::vector<Batch> Later;
      std::set<const Entry *> Busy;
      for (Batch &Group : Left) {
        std::set<const Entry *> Runners;
        for (Candidate *Each : Group)
          if (hasFrame(*Each))
            Runners.insert(Each->Runners.begin(), Each->Runners.end());
          else
            Each->forgo(AlreadyInRegisters.str());
        if (any_of(Runners, [&](const Entry *Kernel) {
              return Busy.contains(Kernel);
            })) {
          Later.push_back(std::move(Group));
        } else {
          copy_if(Group, std::back_inserter(Now),
                  std::mem_fn(&Candidate::active));
          Busy.merge(Runners);
        }
      }
      settle(std::move(Now));
      Left = std::move(Later);
    }
  }

  const ArrayRef<Candidate> Everything;
  const PlanRequest &Request;
  const Proof &Prover;
  Trials &Compiler;
  std::map<KernelKey, std::vector<const Entry *>> Kernels;
  Batch Waiting, Kept;
  Measurements Original, Current;
};

} // namespace

std::vector<KernelReport> verify(std::vector<Candidate> &Candidates,
                                 const PlanRequest &Request, Trials &Compiler) {
  return Verifier(Candidates, Request, Compiler).run();
}

} // namespace cuahead
