#include "Measure/Observe.h"
#include "Measure/KernelDigests.h"
#include "Measure/ProfileFile.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

std::string pathFrom(const Profile &Source, Name File) {
  return relativePath(File.text(), sys::path::parent_path(Source.Path));
}

/// Whether each launch in sight has other sizes than one that was timed.
bool isLaunchedOtherwise(ArrayRef<const Entry *> Instances,
                         const TimedLaunches &Timed) {
  auto Differs = [](const auto &Constants, const auto &Sizes) {
    return any_of(zip(Constants, Sizes), [](const auto &Both) {
      return std::get<0>(Both) && std::get<0>(Both) != std::get<1>(Both);
    });
  };
  return all_of(Instances, [&](const Entry *Kernel) {
    const Launches &Known = Kernel->Launched;
    return !Known.Unseen && !Known.Shapes.empty() &&
           all_of(Known.Shapes, [&](const LaunchShape &Shape) {
             return Differs(Shape.Grid, Timed.Grid) ||
                    Differs(Shape.Block, Timed.Block);
           });
  });
}

class Observer {
public:
  explicit Observer(PlanRequest &Request)
      : Request(Request), Index(*Request.Known) {}

  Error run() {
    DenseMap<const Summary *, Name> MainFiles;
    for (const auto &[Where, Instances] : Index.all()) {
      // A header may lie outside the folder of the program that includes it.
      const Summary &Unit =
          Request.Known->Prover.links().unitOf(*Instances.front()->Code);
      Name &Main = MainFiles[&Unit];
      if (!Main)
        Main = realPath(Unit.Compile.File);
      std::shared_ptr<const Profile> Source;
      for (Name File : {Main, Where.File})
        if (Error Failure = Source ? Error::success()
                                   : Stored.governing(File).moveInto(Source))
          return Failure;
      if (Source)
        add(Instances, Source);
    }
    for (const auto &[Path, Changes] : Stale)
      Request.Warnings.push_back(
          {Changes.front().Where,
           formatv("{0} is stale: {1}{2}; run 'cuahead profile' again",
                   displayPath(Path), Changes.front().Text,
                   Changes.size() == 1
                       ? ""
                       : formatv(", and {0} more kernel{1}", Changes.size() - 1,
                                 Changes.size() == 2 ? " differs" : "s differ")
                             .str())});
    return Error::success();
  }

private:
  void add(ArrayRef<const Entry *> Instances,
           const std::shared_ptr<const Profile> &Source) {
    const Function &Code = *Instances.front()->Code;
    Observation Seen{Source, timedInstancesOf(Code.Where, *Source)};
    auto Report = [&](StringRef What) {
      if (Request.Editable(Code.Where.File))
        Stale[Source->Path].push_back(
            {Code.Where, formatv("'{0}' {1}", Code.Spelling.text(), What)});
    };

    const std::string Path = pathFrom(*Source, Code.Where.File);
    const KernelDigests &Now = digestsOf(Path, Code.Where.File);
    auto Listed = Source->Sources.find(Path);
    const KernelDigests Then =
        Listed == Source->Sources.end() ? KernelDigests() : Listed->second;
    auto Current = Now.find(Code.Identifier.str()),
         Earlier = Then.find(Code.Identifier.str());
    const bool Covered = Current != Now.end() &&
                         !StringRef(Path).starts_with("../") &&
                         mayDefineKernels(Path);
    if (Covered && Earlier == Then.end() && Seen.Instances.empty())
      return Report("is new");
    if (Covered && Earlier != Then.end() && Earlier->second != Current->second)
      Report("has changed");
    // A twin's launches were timed as its kernel's.
    else if (Seen.matters() && !Index.isCoarsened(Code.Spelling) &&
             all_of(Seen.Instances, [&](const TimedKernel *Each) {
               return all_of(Each->Shapes,
                             std::bind_front(isLaunchedOtherwise, Instances));
             }))
      return Report("is launched with other sizes now");
    Request.Observed[Code.Where] = std::move(Seen);
  }

  std::vector<const TimedKernel *> timedInstancesOf(Location Kernel,
                                                    const Profile &Source) {
    auto [Known, New] = Timed.try_emplace(&Source);
    if (New)
      for (const TimedKernel &Each : Source.Kernels)
        for (const DeviceFunction *Written : Index.definitionsOf(Each))
          Known->second[Written->Where].push_back(&Each);
    return Known->second[Kernel];
  }

  const KernelDigests &digestsOf(const std::string &Path, Name File) {
    auto [Known, New] = Digests.try_emplace({Path, File});
    if (auto Text = Request.Originals.find(File);
        New && Text != Request.Originals.end())
      Known->second = digestKernels(Path, Text->second);
    return Known->second;
  }

  PlanRequest &Request;
  const KernelIndex Index;
  Profiles Stored;
  std::map<const Profile *,
           std::map<Location, std::vector<const TimedKernel *>>>
      Timed;
  std::map<std::pair<std::string, Name>, KernelDigests> Digests;
  std::map<std::string, std::vector<Reason>> Stale;
};

} // namespace

Error observe(PlanRequest &Request) { return Observer(Request).run(); }

Error keepProfilesCurrent(const PlanRequest &Request, const Files &Changed) {
  std::set<const Profile *> Followed;
  for (const Observation &Each : make_second_range(Request.Observed))
    Followed.insert(Each.Source.get());
  for (const Profile *Source : Followed) {
    Expected<std::string> Text = readFile(Source->Path);
    if (!Text)
      return Text.takeError();
    const std::string Before = *Text;
    for (const auto &[File, Rewritten] : Changed) {
      auto Original = Request.Originals.find(File);
      if (Original == Request.Originals.end())
        continue;
      const std::string Path = pathFrom(*Source, File);
      KernelDigests New = digestKernels(Path, Rewritten);
      for (const auto &[Kernel, Old] : digestKernels(Path, Original->second))
        if (size_t Start = Text->find(Old);
            Start != Text->npos && New.contains(Kernel))
          Text->replace(Start, Old.size(), New[Kernel]);
    }
    if (*Text != Before)
      if (Error Failure = writeFile(realPath(Source->Path).text(), *Text))
        return Failure;
  }
  return Error::success();
}

} // namespace cuahead
