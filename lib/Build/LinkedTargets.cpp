#include "Build/LinkedTargets.h"
#include "Build/DependencyFile.h"
#include "Driver/Configuration.h"
#include "Driver/Database.h"
#include "Driver/Pipeline.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cuahead {
namespace {

struct Listing {
  bool OfLibrary = false;
  /// Each target's `BuildTarget::Objects`.
  std::vector<std::string> Objects;
  std::vector<std::string> Obstacles;
};

Expected<Listing> readListing(StringRef Path) {
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Listing Read;
  for (StringRef Line : split(*Text, '\n'))
    if (Line.consume_front("objects "))
      Read.Objects.push_back(Line.str());
    else if (Line.consume_front("obstacle "))
      Read.Obstacles.push_back(Line.str());
    else
      Read.OfLibrary |= Line == "library";
  return Read;
}

Expected<bool> hasPromise(ArrayRef<Summary> Units, const Options &Given) {
  Configurations Configured;
  for (const Summary &Unit : Units)
    for (const DeviceFunction &Each : Unit.DeviceFunctions) {
      auto Own = Configured.governing(Each.Where.File.text());
      if (!Own)
        return Own.takeError();
      if (Each.Comments.AssumeNoAlias ||
          (*Own)->policyFor(Each.Spelling.text(), Given).AssumeNoAlias)
        return true;
    }
  return false;
}

/// Adds those that parse, and an obstacle for each of the others.
Error summarizeTargets(ArrayRef<std::string> Objects, const Options &Given,
                       const Progress &Report, LinkedCode &Into,
                       std::set<std::string> &Inputs) {
  std::vector<std::string> LeftOut;
  auto Commands = readDatabase(
      Given.Database,
      [&](ArrayRef<std::string> Words) {
        return any_of(Objects, std::bind_front(writesTo, Words));
      },
      &LeftOut);
  if (!Commands)
    return Commands.takeError();
  for (const std::string &Source : LeftOut)
    Into.Obstacles.push_back(
        displayPath(Source) +
        (sys::fs::exists(Source) ? " is not C, C++ or CUDA" : " is missing"));
  auto Units = summarizeAll(*Commands, Given, Report);
  if (!Units)
    return Units.takeError();
  for (Summary &Unit : *Units) {
    Inputs.merge(inputsOf(Unit));
    if (Unit.failed())
      Into.Obstacles.push_back(displayPath(Unit.Compile.File) +
                               " did not parse: " + Unit.Errors.front().Text);
    else
      Into.Units.push_back(std::move(Unit));
  }
  return Error::success();
}

} // namespace

Expected<LinkedCode> readLinkedCode(const BuildTarget &Target,
                                    const BuildTarget::Summaries &Own,
                                    const Options &Given, bool Closed,
                                    const Progress &Report) {
  std::string ListingPath = joinPath(Target.Folder, "links");
  auto Listed = readListing(ListingPath);
  if (!Listed)
    return Listed.takeError();
  auto Promised = hasPromise(Own.Units, Given);
  if (!Promised)
    return Promised.takeError();
  const bool Claimed = Given.WholeProgram.value_or(Closed && Own.Complete);

  LinkedCode Read{.Obstacles = Listed->Obstacles};
  if (!Own.Complete)
    Read.Obstacles.emplace_back(
        "cuahead_optimize did not find all of its own sources");
  std::set<std::string> Inputs = {ListingPath};
  if ((Claimed || *Promised) && !Listed->Objects.empty())
    if (Error Failure =
            summarizeTargets(Listed->Objects, Given, Report, Read, Inputs))
      Read.Obstacles.push_back(toString(std::move(Failure)));
  // On an executable, the option vouches for whatever is not read.
  if (!Claimed || (Given.WholeProgram && !Listed->OfLibrary))
    Read.Obstacles.clear();
  Read.Whole = Claimed && Read.Obstacles.empty();

  std::string Stamp = joinPath(Target.Folder, "planned");
  if (Error Failure =
          writeDependencyFile(Stamp + ".d", Stamp, to_vector(Inputs)))
    return Failure;
  return Read;
}

} // namespace cuahead
