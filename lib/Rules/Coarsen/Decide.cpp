// Decides whether a kernel is coarsened, and at which of its launches.
#include "Rules/Coarsen/Coarsen.h"
#include "Rules/Coarsen/Payoff.h"
#include "Rules/Coarsen/Write.h"
#include "Rules/Merge.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

struct Decision : CoarseKernel {
  /// Nobody asked for it, so it must be safe from a loss.
  bool Guessed = false;
};

/// Sorts the places that name the kernel into those that get an edit, and the
/// rest.
class LaunchSorter {
public:
  LaunchSorter(const Candidate &Offered, const Circumstances &Given)
      : Given(Given), Links(Given.Known.Prover.links()),
        Kernel(Offered.Offer->FunctionWhere) {
    // An attribute that is set on the kernel would not hold for its twin.
    for (const Entry *Each : Offered.Runners)
      MayHaveAttributes |= Each->Launched.Unseen.has_value();
    for (auto [Unit, Made] :
         Given.Known.remarksOn(Kernel, Offered.Offer->Origin)) {
      auto Named = Made->Content.as<KernelUse>();
      MayHaveAttributes |= Named.TakesAddress;
      Uses.emplace_back(Unit, Made->Symbol, std::move(Named));
    }
  }

  /// Each unit and instance that reads a launch must agree to its edit.
  void run(std::vector<LaunchText> &Edited, std::vector<Reason> &Left) const {
    std::map<Location, std::variant<Reason, LaunchText>> Places;
    std::set<Location> Ours, Addresses;
    for (const Seen &Each : Uses) {
      std::set<Location> Targets = targetsOf(Each);
      if (Targets.contains(Kernel))
        Ours.insert(Each.Named.Where);
      if (Each.Named.TakesAddress)
        Addresses.insert(Each.Named.Where);
      std::variant<Reason, LaunchText> Own = Each.Named.Launch;
      if (const auto *Launch = std::get_if<LaunchText>(&Own))
        if (const char *Why =
                Targets == std::set{Kernel}
                    ? obstacle(Each, *Launch)
                    : "the launch may be of another kernel of that name")
          Own = Reason{Each.Named.Where, Why};
      keepAgreed(Places.try_emplace(Each.Named.Where, Own).first->second, Own,
                 {Each.Named.Where,
                  "the files that read the launch need different edits"});
    }
    for (Location Where : Ours)
      if (const auto *Launch = std::get_if<LaunchText>(&Places.at(Where)))
        Edited.push_back(*Launch);
      else
        Left.push_back(std::get<Reason>(Places.at(Where)));
    // What holds a plain launch back says the most.
    sort(Left, [&](const Reason &First, const Reason &Second) {
      return std::pair(Addresses.contains(First.Where), First) <
             std::pair(Addresses.contains(Second.Where), Second);
    });
  }

private:
  struct Seen {
    const Summary *Unit;
    Name Symbol;
    KernelUse Named;
  };

  std::set<Location> targetsOf(const Seen &Each) const {
    if (Each.Named.Definition)
      return {Each.Named.Definition};
    std::set<Location> Targets;
    for (const Function *Code : Links.resolve(
             Each.Symbol, Links.mainOf(*Each.Unit), /*OnDevice=*/false))
      Targets.insert(Links.mayBeReplaced(*Code) ? Location() : Code->Where);
    return Targets;
  }

  const char *obstacle(const Seen &Each, const LaunchText &Launch) const {
    if (!Given.Editable(Launch.Statement.File) ||
        (Launch.Prototype && !Given.Editable(Launch.Prototype->Whole.File)))
      return "the launch would need an edit in a file that may not be changed";
    if (Links.isVisible(Each.Named.Instantiators, *Each.Unit))
      return "a file that was not given may make other instances of the launch";
    if (Each.Unit->HelperClash)
      return "another build may not compile cuahead.cuh beside the launch";
    if (Each.Named.AsksForSharedMemory && MayHaveAttributes)
      return "the launch asks for shared memory, and may need an attribute "
             "that is set on the kernel";
    return nullptr;
  }

  const Circumstances &Given;
  const Linker &Links;
  const Location Kernel;
  std::vector<Seen> Uses;
  bool MayHaveAttributes = false;
};

/// Writes the first of the forms. The others follow if nvcc objects.
void write(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
           ArrayRef<Coarsening> Forms) {
  const Coarsening &How = Forms.front();
  Offered.Report.Strategy = How;
  // Blocks in turn have no more loads in flight to make up for fewer threads.
  Offered.ThreadsToKeep = !Made->Guessed                   ? 0
                          : How.Form == CoarseForm::InTurn ? 1
                                                           : 0.75;
  Offered.Replaces.clear();
  if (How.Form == CoarseForm::Packs)
    for (const OwnElements &Each :
         std::get<PackPlan>(Made->Drafted.Packs).Arrays)
      append_range(Offered.Replaces, Each.Uses);
  Offered.OnCost = Offered.OnRejection = nullptr;
  if (Forms.size() > 1)
    Offered.OnCost =
        Offered.OnRejection = [Made, How, Others = Forms.drop_front().vec()](
                                  Candidate &Costly, const Reason &Why) {
          Costly.Report.Notes.push_back(
              {Costly.Report.Where,
               formatv("not as {0}: {1}", spelling(How.Form), Why.Text)});
          write(Costly, Made, Others);
        };
  static constexpr std::array Ways = {
      "neighbours, with accesses of up to 16 bytes",
      "threads, with all their loads first", "threads, one after another"};
  Offered.rewrite(
      formatv("in a large launch, give each thread the work of {0} {1}",
              How.Factor, Ways[static_cast<size_t>(How.Form)]),
      writeCoarse(*Made, How));
}

} // namespace

void decideKernel(Candidate &Offered, const Circumstances &Given) {
  auto Made = std::make_shared<Decision>();
  Made->Drafted = Offered.Offer->get<Draft>()->as<KernelDraft>();
  Made->NeedsBounds = !Given.Verified && !Made->Drafted.HasLimit;
  for (const Entry *Kernel : Offered.Runners)
    if (const Reason *Why = Kernel->Touches.Whole.communication())
      return Offered.leave(*Why);
  if (Given.Known.GraphReader)
    return Offered.leave(Reason{Given.Known.GraphReader,
                                "the program reads launches back from a graph, "
                                "and would find another kernel"});
  std::vector<Reason> Left;
  LaunchSorter(Offered, Given).run(Made->Launches, Left);
  if (Made->Launches.empty())
    return Left.empty() ? Offered.leave("no launch of it is in sight")
                        : Offered.leave(Left);
  Offered.Report.Tunable =
      !Offered.Expected.Source || Offered.Expected.mayGainFromFewerBlocks();

  CoarsePayoff Expected = expectPayoff(Offered, Made->Drafted, Given.Verified);
  Made->Guessed = !Offered.Chosen &&
                  (!Offered.Asked.AllLoops || Made->Drafted.Does.HasLoop);
  if (Made->Guessed && Expected.NoGain)
    return Offered.forgo(*Expected.NoGain);
  if (Made->Guessed && !Offered.Expected.hasBriefBlocks())
    Offered.MostInstructions = LightInstructions;
  // Its lines break as they did when it was measured.
  copy_if(concat<const Edit>(Given.Others, Given.Declined),
          std::back_inserter(Made->Qualifiers), [&](const Edit &Each) {
            return Made->Drafted.Declared.Whole.contains(Each.Range);
          });
  if (auto Chosen = Offered.Chosen
                        ? tacticAs<Coarsening>(Offered.Chosen->Strategy)
                        : std::nullopt) {
    if (const Reason *Why = obstacleTo(Chosen->Form, Made->Drafted))
      return Offered.leave(
          Reason{Why->Where ? Why->Where : Offered.Report.Where,
                 "the form " + spelling(Chosen->Form).str() +
                     " was chosen, but " + Why->Text});
    if (Chosen->Form == CoarseForm::Packs && !isPowerOf2_32(Chosen->Factor))
      return Offered.leave(
          "the factor that was chosen for packs is not a power of two");
    Expected.Forms = {*Chosen};
  }
  for (const Reason &Why : Left)
    Offered.Report.Notes.push_back(
        {Why.Where, "this stays as it is: " + Why.Text});
  Offered.Report.Title = "Coarsen this kernel and its launches";
  Offered.BetweenLoops = Offered.AddsTwin = true;
  write(Offered, Made, Expected.Forms);
}

std::vector<Tactic> coarseStrategies() {
  std::vector<Tactic> All;
  for (unsigned Factor : {2, 4, 8, 16})
    All.emplace_back(Coarsening{CoarseForm::Packs, Factor});
  for (CoarseForm Form : {CoarseForm::LoadsFirst, CoarseForm::InTurn})
    for (unsigned Factor : {2, 4, 8})
      All.emplace_back(Coarsening{Form, Factor});
  return All;
}

} // namespace cuahead
