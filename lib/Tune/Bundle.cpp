#include "Tune/Bundle.h"
#include "Edit/Apply.h"
#include "Model/Path.h"
#include "Nvcc/Toolkit.h"
#include "Tune/TuningFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"
#include <filesystem>

using namespace llvm;

namespace cuahead {

/// The files of Tune/runner, by name.
std::map<std::string_view, std::string_view> tuneRunnerFiles();

namespace {

constexpr StringLiteral CandidatesFile = "candidates.json";

/// What a file gains with its first edit that calls the helpers.
struct HelperInclusion {
  Edits Directive;
  Files Header;
};

/// Learns it from what `applyEdits` adds to an edit that changes nothing.
Expected<HelperInclusion> findInclusion(const Files &Originals,
                                        const Span &FirstUse) {
  Name File = FirstUse.File;
  StringRef Before = Originals.at(File);
  Edit Same{{File, FirstUse.Begin, FirstUse.Begin + 1},
            Before.substr(FirstUse.Begin, 1).str(),
            /*UsesHelpers=*/true};
  Expected<Files> Changed = applyEdits(Originals, {Same});
  if (!Changed)
    return Changed.takeError();
  HelperInclusion Added;
  if (auto Entry = Changed->extract(File)) {
    StringRef After = Entry.mapped();
    unsigned At = mismatch(Before, After).first - Before.begin();
    Added.Directive.push_back(
        {{File, At, At}, After.substr(At, After.size() - Before.size()).str()});
  }
  Added.Header = std::move(*Changed);
  return Added;
}

/// Builds the contents of candidates.json, which runner/candidates.py reads.
class Exporter {
public:
  Exporter(Name Root, const PlanRequest &Request, ArrayRef<Site> Sites)
      : Root(Root), Request(Request), Sites(Sites) {
    for (const Site &Owner : Sites)
      for (const Candidate &Option : make_second_range(Owner.Candidates)) {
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
        findToolkit(Request.Units.front()->Compile.Compiler);
    if (!Cuda)
      return Cuda.takeError();

    json::Object Sources;
    json::Array Editable, Described;
    for (const auto &[File, Contents] : Request.Originals) {
      if (!isInside(File))
        continue;
      Sources[path(File)] = toHex(SHA256::hash(arrayRefFromStringRef(Contents)),
                                  /*LowerCase=*/true);
      if (Request.Editable(File))
        Editable.push_back(path(File));
    }
    for (const Site &Owner : Sites)
      Described.push_back(describe(Owner));
    return json::Object{
        {"nvcc", Cuda->Nvcc},
        {"built_for", json::Array(targetArchitectures(Request.Units))},
        {"sources", std::move(Sources)},
        {"editable", std::move(Editable)},
        {"includers", includers()},
        {"proposals", proposals()},
        {"helper_text", encodeBase64(HelperText)},
        {"sites", std::move(Described)}};
  }

private:
  struct Use {
    const Site *Owner;
    const Candidate *Option;
    const Edit *Change;
  };

  bool isInside(Name File) const { return isUnder(File.text(), Root.text()); }
  std::string path(Name File) const {
    return relativePath(File.text(), Root.text());
  }

  Error prepare(Name File, ArrayRef<Use> Uses) {
    if (!isInside(File))
      return createStringError(
          File.text() + " is outside the current folder, which is all that "
                        "tune copies: run it from a folder above both");
    std::optional<Span> FirstHelperUse;
    for (const Use &One : Uses) {
      const Span &Range = One.Change->Range;
      if (One.Change->UsesHelpers)
        FirstHelperUse = std::min(FirstHelperUse.value_or(Range), Range);
      for (const Use &Other : Uses)
        if (One.Owner != Other.Owner && conflict(*One.Change, *Other.Change))
          Conflicts[One.Option].insert(Numbers.at(Other.Option));
    }
    if (!FirstHelperUse)
      return Error::success();
    return findInclusion(Request.Originals, *FirstHelperUse)
        .moveInto(Inclusions[File]);
  }

  /// Literals are in Base64, since source text need not be UTF-8.
  json::Object describe(const Edit &Change, StringRef Newline) const {
    json::Array Pieces;
    for (const Piece &Part : Change.Replacement.Pieces)
      Pieces.push_back(
          json::Array{encodeBase64(join(split(Part.Literal, '\n'), Newline)),
                      Part.Begin, Part.End});
    return json::Object{{"file", path(Change.Range.File)},
                        {"begin", Change.Range.Begin},
                        {"end", Change.Range.End},
                        {"pieces", std::move(Pieces)}};
  }

  json::Object describe(const Candidate &Option) {
    json::Array Changes, Helpers;
    for (const Edit &Change : Option.Changes) {
      Name File = Change.Range.File;
      Changes.push_back(
          describe(Change, StringRef(Request.Originals.at(File)).detectEOL()));
      if (!Change.UsesHelpers)
        continue;
      // This text already has the file's own line endings.
      for (const Edit &Directive : Inclusions.at(File).Directive)
        Changes.push_back(describe(Directive, "\n"));
      for (const auto &[Header, Contents] : Inclusions.at(File).Header) {
        Helpers.push_back(path(Header));
        HelperText = Contents;
      }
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
                        {"rule", spelling(Key.Origin)},
                        {"subject", Key.Subject},
                        {"fingerprint", Fingerprint}};
  }

  json::Object describe(const Site &Owner) {
    json::Array Kernels, Entries, Options;
    for (Name Kernel : Owner.Kernels)
      Kernels.push_back(Kernel.text());
    for (const auto &[Key, Fingerprint] : Owner.Proposals)
      Entries.push_back(describe(Key, Fingerprint));
    for (const auto &[Strategy, Option] : Owner.Candidates) {
      json::Object Described = describe(Option);
      if (Strategy)
        Described["strategy"] = json::Object{{"into", spelling(Strategy->Into)},
                                             {"distance", Strategy->Distance},
                                             {"wide", Strategy->Wide}};
      Options.push_back(std::move(Described));
    }
    return json::Object{{"rule", spelling(Owner.Origin)},
                        {"label", Owner.Label},
                        {"kernels", std::move(Kernels)},
                        {"entries", std::move(Entries)},
                        {"options", std::move(Options)}};
  }

  /// The translation units that read each edited file.
  json::Object includers() const {
    std::map<std::string, std::vector<std::string>> Found;
    for (const Summary *Unit : Request.Units) {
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
    for (const Summary *Unit : Request.Units)
      for (const Proposal &One : Unit->Proposals)
        if (isInside(One.Where.File))
          Found[{One.Where.File, One.Function, One.Origin, One.Subject}] =
              One.Fingerprint;
    json::Array Described;
    for (const auto &[Key, Fingerprint] : Found)
      Described.push_back(describe(Key, Fingerprint));
    return Described;
  }

  Name Root;
  const PlanRequest &Request;
  ArrayRef<Site> Sites;
  std::map<const Candidate *, unsigned> Numbers;
  std::map<const Candidate *, std::set<unsigned>> Conflicts;
  std::map<Name, std::vector<Use>> EditsByFile;
  std::map<Name, HelperInclusion> Inclusions;
  std::string HelperText;
};

Error writeFile(StringRef Folder, StringRef Entry, StringRef Contents) {
  return writeToOutput(joinPath(Folder, Entry), [&](raw_ostream &Out) {
    Out << Contents;
    return Error::success();
  });
}

} // namespace

Error writeBundle(const BundleRequest &Bundle, const PlanRequest &Request,
                  ArrayRef<Site> Sites) {
  Expected<json::Object> Candidates =
      Exporter(Bundle.Root, Request, Sites).run();
  if (!Candidates)
    return Candidates.takeError();

  StringRef Folder = Bundle.Folder;
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createFileError(Folder, Failure);
  std::error_code Ignored;
  if (!std::filesystem::is_empty(Bundle.Folder, Ignored) &&
      !sys::fs::exists(joinPath(Folder, CandidatesFile)))
    return createStringError(Folder + " is in use: export to a new folder");

  if (Error Failure =
          writeFile(Folder, CandidatesFile,
                    formatv("{0}", json::Value(std::move(*Candidates))).str()))
    return Failure;
  for (auto [Entry, Contents] : tuneRunnerFiles())
    if (Error Failure = writeFile(Folder, Entry, Contents))
      return Failure;
  return writeFile(Folder, "arguments",
                   join(Bundle.Arguments, StringRef("\0", 1)));
}

} // namespace cuahead
