#include "Measure/Bundle.h"
#include "Edit/Apply.h"
#include "Edit/Helpers.h"
#include "Measure/TuningFile.h"
#include "Nvcc/Toolkit.h"
#include "Rules/Rules.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace cuahead {

namespace {

/// What a file gains with its first edit that calls the helpers.
struct HelperAdditions {
  Edits Directive;
  /// Copies of the helper header.
  Files Headers;
};

/// Learns it from what is added to edits that change nothing. `Uses` are the
/// first and the last place in one file that may call the helpers.
Expected<HelperAdditions> findInclusion(const PlanRequest &Request,
                                        ArrayRef<Span> Uses) {
  Name File = Uses.front().File;
  Edits Unchanging;
  for (const Span &Use : Uses) {
    Span Start{File, Use.Begin, Use.Begin + 1};
    Unchanging.push_back({Start, Start, /*UsesHelpers=*/true});
  }
  Expected<Splicing> Spliced = spliceEdits(Request.Originals, Unchanging);
  if (!Spliced)
    return Spliced.takeError();
  HelperAdditions Gained{.Headers = std::move(Spliced->Added)};
  for (const Splice &Each : Spliced->Changed[File])
    if (Each.Begin == Each.End)
      Gained.Directive.push_back({{File, Each.Begin, Each.End}, Each.Text});

  StringRef Source = Request.Originals.at(File);
  Gained.Headers[File] =
      joinSplices(Source, Spliced->Changed[File], 0, Source.size()).Text;
  for (const Summary *Unit : Request.Known->Units)
    if (Error Failure = provideHelpersForLinks(*Unit, Gained.Headers))
      return Failure;
  Gained.Headers.erase(File);
  return Gained;
}

bool areNested(const Site &First, const Site &Second) {
  return First.Extent && Second.Extent &&
         (First.Extent->contains(*Second.Extent) ||
          Second.Extent->contains(*First.Extent));
}

/// Builds the contents of candidates.json, which runner/candidates.py reads.
class Exporter {
public:
  Exporter(Name Root, const PlanRequest &Request, ArrayRef<Site> Sites)
      : Root(Root), Request(Request), Sites(Sites) {
    for (const Site &Owner : Sites)
      for (const SiteOption &Option : make_second_range(Owner.Options)) {
        Numbers.try_emplace(&Option, Numbers.size());
        for (const Edit &Change : Option.Changes)
          EditsByFile[Change.Range.File].push_back({&Owner, &Option, &Change});
      }
  }

  Expected<json::Object> run() {
    for (const auto &[File, Uses] : EditsByFile)
      if (Error Failure = prepare(File, Uses))
        return Failure;
    Expected<const Toolkit &> Cuda =
        findToolkit(Request.Known->Units.front()->Compile);
    if (!Cuda)
      return Cuda.takeError();

    json::Object Sources;
    json::Array Editable, Described;
    for (const auto &[File, Contents] : Request.Originals) {
      if (!isInside(File) || !json::isUTF8(path(File)))
        continue;
      Sources[path(File)] = toHex(SHA256::hash(arrayRefFromStringRef(Contents)),
                                  /*LowerCase=*/true);
      if (Request.Editable(File))
        Editable.push_back(path(File));
    }
    json::Array Kernels = kernels();
    for (const Site &Owner : Sites)
      Described.push_back(describe(Owner));
    return json::Object{
        {"nvcc", Cuda->Nvcc},
        {"built_for", json::Array(targetArchitectures(Request.Known->Units))},
        {"sources", std::move(Sources)},
        {"editable", std::move(Editable)},
        {"includers", includers()},
        {"proposals", proposals()},
        {"helper_text", encodeBase64(helperHeaderText())},
        {"kernels", std::move(Kernels)},
        {"sites", std::move(Described)}};
  }

private:
  struct Use {
    const Site *Owner;
    const SiteOption *Option;
    const Edit *Change;
  };

  bool isInside(Name File) const { return isUnder(File.text(), Root.text()); }
  std::string path(Name File) const {
    return relativePath(File.text(), Root.text());
  }

  Error prepare(Name File, ArrayRef<Use> Uses) {
    if (!json::isUTF8(path(File)))
      return createStringError("tune cannot store the name " + File.text() +
                               ", which is not UTF-8");
    if (!isInside(File))
      return createStringError(
          File.text() + " is outside the current folder, which is all that "
                        "tune copies: run it from a folder above both");
    std::set<Span> HelperUses;
    for (const Use &One : Uses) {
      if (One.Change->UsesHelpers)
        HelperUses.insert(One.Change->Range);
      for (const Use &Other : Uses)
        if (One.Owner != Other.Owner && (areNested(*One.Owner, *Other.Owner) ||
                                         conflict(*One.Change, *Other.Change)))
          Conflicts[One.Option].insert(Numbers.at(Other.Option));
    }
    if (HelperUses.empty())
      return Error::success();
    return findInclusion(Request, {*HelperUses.begin(), *HelperUses.rbegin()})
        .moveInto(Inclusions[File]);
  }

  /// Literals are in Base64, since source text need not be UTF-8.
  json::Object describe(const Edit &Change) const {
    json::Array Pieces;
    for (const Piece &Part : Change.Replacement.Pieces)
      Pieces.push_back(
          json::Array{encodeBase64(Part.Literal), Part.Begin, Part.End});
    return json::Object{{"file", path(Change.Range.File)},
                        {"begin", Change.Range.Begin},
                        {"end", Change.Range.End},
                        {"pieces", std::move(Pieces)}};
  }

  json::Object describe(const SiteOption &Option) {
    json::Array Changes, Helpers;
    for (const Edit &Change : Option.Changes) {
      Name File = Change.Range.File;
      Changes.push_back(describe(Change));
      if (!Change.UsesHelpers)
        continue;
      for (const Edit &Directive : Inclusions.at(File).Directive)
        Changes.push_back(describe(Directive));
      for (Name Header : make_first_range(Inclusions.at(File).Headers))
        if (isInside(Header))
          Helpers.push_back(path(Header));
    }
    return json::Object{{"number", Numbers.at(&Option)},
                        {"default", Option.Default},
                        {"edits", std::move(Changes)},
                        {"helpers", std::move(Helpers)},
                        {"conflicts", json::Array(Conflicts[&Option])}};
  }

  json::Object describe(const ProposalKey &Key,
                        const std::string &Fingerprint) const {
    return json::Object{{"file", path(Key.File)},
                        {"function", Key.Function.text()},
                        {"signature", Key.Signature.text()},
                        {"rule", spelling(Key.Origin)},
                        {"subject", Key.Subject},
                        {"fingerprint", Fingerprint}};
  }

  json::Object describe(const Site &Owner) {
    json::Array Kernels, Entries, Options;
    for (Location Kernel : Owner.Kernels)
      Kernels.push_back(KernelNumbers.at(Kernel));
    for (const auto &[Key, Fingerprint] : Owner.Proposals)
      Entries.push_back(describe(Key, Fingerprint));
    for (const auto &[Strategy, Option] : Owner.Options) {
      json::Object Described = describe(Option);
      if (auto How = tacticAs<Prefetching>(Strategy))
        Described["strategy"] = json::Object{{"into", spelling(How->Into)},
                                             {"distance", How->Distance},
                                             {"wide", How->Wide}};
      if (auto How = tacticAs<Coarsening>(Strategy))
        Described["strategy"] = json::Object{{"into", spelling(How->Form)},
                                             {"distance", How->Factor},
                                             {"wide", false}};
      if (auto How = tacticAs<RegisterBudget>(Strategy))
        Described["budget"] = How->Registers;
      Options.push_back(std::move(Described));
    }
    return json::Object{{"rule", spelling(Owner.Origin)},
                        {"label", Owner.Label},
                        {"kernels", std::move(Kernels)},
                        {"entries", std::move(Entries)},
                        {"options", std::move(Options)}};
  }

  /// Every kernel, so that the runner can tell namesakes apart. A library's may
  /// run the user's code too.
  json::Array kernels() {
    json::Array Described;
    for (const Entry &Each : Request.Known->Prover.entries()) {
      const Function &Code = *Each.Code;
      if (!Code.Kernel ||
          !KernelNumbers.try_emplace(Code.Where, Described.size()).second)
        continue;
      const DeviceFunction InLibrary{Code.Spelling},
          *Own = Request.Known->functionAt(Code.Where);
      const DeviceFunction &Written = Own ? *Own : InLibrary;
      Described.push_back(json::Object{{"name", linkedName(Written).text()},
                                       {"signature", Written.Signature.text()},
                                       {"parameters", Written.Parameters}});
    }
    return Described;
  }

  /// The translation units that read each edited file.
  json::Object includers() const {
    std::map<std::string, std::vector<std::string>> Found;
    for (const Summary *Unit : Request.Known->Units) {
      Name Main = realPath(Unit->Compile.File);
      for (const Dependency &Read : Unit->Dependencies)
        if (EditsByFile.contains(Read.File) && isInside(Main))
          Found[path(Read.File)].push_back(path(Main));
    }
    json::Object Described;
    for (Name File : make_first_range(EditsByFile))
      Described[path(File)] = Found[path(File)];
    return Described;
  }

  /// Every proposal, so that the runner can drop stale stored choices.
  json::Array proposals() const {
    std::map<ProposalKey, std::string> Found;
    for (const Summary *Unit : Request.Known->Units)
      for (const Proposal &One : Unit->Proposals)
        if (isInside(One.Where.File))
          Found[keyOf(One)] = One.Fingerprint;
    json::Array Described;
    for (const auto &[Key, Fingerprint] : Found)
      Described.push_back(describe(Key, Fingerprint));
    return Described;
  }

  Name Root;
  const PlanRequest &Request;
  ArrayRef<Site> Sites;
  std::map<const SiteOption *, unsigned> Numbers;
  std::map<Location, size_t> KernelNumbers;
  std::map<const SiteOption *, std::set<unsigned>> Conflicts;
  std::map<Name, std::vector<Use>> EditsByFile;
  std::map<Name, HelperAdditions> Inclusions;
};

} // namespace

Error writeBundle(const BundleRequest &Bundle, const PlanRequest &Request,
                  ArrayRef<Site> Sites) {
  // The runner only splices.
  std::vector<Site> Settled = Sites;
  for (Site &Owner : Settled)
    for (SiteOption &Option : make_second_range(Owner.Options))
      if (Error Failure = settleLayout(Request.Originals, Option.Changes)
                              .moveInto(Option.Changes))
        return Failure;
  Expected<json::Object> Candidates =
      Exporter(Bundle.Root, Request, Settled).run();
  if (!Candidates)
    return Candidates.takeError();
  return writeRunner(Bundle, Job::Tuning, std::move(*Candidates));
}

} // namespace cuahead
