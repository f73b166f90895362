// Decides which translation units there are, and how each is compiled.
#include "Driver/Configuration.h"
#include "Driver/Database.h"
#include "Driver/Includes.h"
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Edit/Helpers.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Toolkit.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

bool isCuda(const Command &Compile) {
  return Compile.Dialect == Language::Cuda;
}

class Discovery {
public:
  Discovery(const Options &Given, const Selection &Selected,
            std::vector<std::string> Tree)
      : Given(Given), Selected(Selected), Tree(std::move(Tree)),
        Search(this->Tree) {}

  Expected<std::vector<Command>> run() {
    if (Error Failure = loadDatabase())
      return Failure;
    std::vector<Command> Commands;
    for (const Command &Each : Listed)
      if (Error Failure = withUserFlags(Each).moveInto(Commands.emplace_back()))
        return Failure;

    // What a build leaves out of a folder that it covers is no part of the
    // program.
    std::set<StringRef> Built, Covered;
    for (const Command &Each : Listed) {
      Built.insert(realPath(Each.File).text());
      for (StringRef Path = Each.File; !Path.empty();
           Path = sys::path::parent_path(Path))
        Built.insert(Path);
    }
    for (const std::string &Root : Selected.roots())
      if (Built.contains(Root) || Built.contains(realPath(Root).text()))
        Covered.insert(Root);
    std::vector<Command> Found;
    std::set<Name> Seen;
    for (const std::string &File : Tree) {
      bool IsCovered =
          Covered.contains(File) ||
          (!Selected.names(File) && any_of(Covered, [&](StringRef Root) {
            return isUnder(File, Root);
          }));
      if (!IsCovered && mayBeUnit(File) && Seen.insert(realPath(File)).second)
        if (Error Failure = guessCommand(File).moveInto(Found.emplace_back()))
          return Failure;
    }
    if (!Found.empty())
      for (const Command &Each : Commands)
        Includes[Each.File] = Search.follow(Each).Included;
    if (Error Failure = addUnlessIncluded(std::move(Found), Commands))
      return Failure;
    if (none_of(Commands, isCuda))
      Commands.clear();
    return Commands;
  }

private:
  Error addUnlessIncluded(std::vector<Command> Found,
                          std::vector<Command> &Commands) {
    // A header that includes a source does not make it any less a unit.
    std::set<Name> Parts;
    for (const auto &[File, Reached] : Includes)
      for (Name Part : Reached)
        if (!isHeader(File) || isHeader(Part.text()))
          Parts.insert(Part);
    std::vector<Command> Doubtful;
    for (Command &Each : Found) {
      if (!Parts.contains(realPath(Each.File)))
        Commands.push_back(std::move(Each));
      else if (!isHeader(Each.File))
        Doubtful.push_back(std::move(Each));
    }

    // A source that only a dead `#if` branch includes is compiled by itself,
    // and the proof must see its launches.
    std::vector<Command> Includers;
    for (const Command &Each : Commands)
      if (any_of(Doubtful, [&](const Command &Part) {
            return Includes[Each.File].contains(realPath(Part.File));
          }))
        Includers.push_back(Each);
    while (!Doubtful.empty()) {
      auto Read = filesReadBy(Includers);
      if (!Read)
        return Read.takeError();
      erase_if(Doubtful,
               [&](auto &Each) { return Read->contains(realPath(Each.File)); });
      if (Doubtful.empty())
        break;
      auto Outermost = max_element(Doubtful, [&](auto &Left, auto &Right) {
        return Includes[Left.File].size() < Includes[Right.File].size();
      });
      Includers = {Commands.emplace_back(std::move(*Outermost))};
      Doubtful.erase(Outermost);
    }
    return Error::success();
  }

  /// The summaries go to the cache, so this reads no unit an extra time.
  Expected<std::set<Name>> filesReadBy(ArrayRef<Command> Commands) {
    auto Units = summarizeAll(Commands, Given);
    if (!Units)
      return Units.takeError();
    std::set<Name> Read;
    for (const Summary &Unit : *Units) {
      for (const Dependency &Each : Unit.Dependencies)
        Read.insert(Each.File);
      if (Unit.failed())
        Read.merge(std::set(Includes[Unit.Compile.File]));
    }
    return Read;
  }

  Error loadDatabase() {
    auto Own = Configured.governing(Selected.base());
    if (!Own)
      return Own.takeError();
    StringRef Named =
        Given.Database.empty() ? (*Own)->Defaults.Database : Given.Database;
    if (!Named.empty())
      return readDatabase(Named).moveInto(Listed);
    for (const std::string &Path : databasesNear(Selected.base())) {
      if (Error Failure = readDatabase(Path).moveInto(Listed))
        return Failure;
      if (any_of(Listed, [&](auto &Each) { return readsSelection(Each); }))
        break;
      Listed.clear();
    }
    return Error::success();
  }

  bool readsSelection(const Command &Compile) {
    return isCuda(Compile) &&
           (Selected.contains(Compile.File) ||
            any_of(Search.follow(Compile).Included,
                   [&](Name File) { return Selected.contains(File.text()); }));
  }

  bool mayBeUnit(StringRef File) const {
    StringRef Last = sys::path::filename(File);
    if (Last == HelperHeaderName)
      return false;
    return Selected.names(File) ||
           (!Last.starts_with(".") &&
            (!isHeader(File) || Last.ends_with(".cuh")));
  }

  /// Adds the configuration's flags, then the command line's.
  Expected<Command> withUserFlags(Command Compile) {
    auto Own = Configured.governing(Compile.File);
    if (!Own)
      return Own.takeError();
    std::vector<std::string> Flags = (*Own)->Defaults.NvccFlags;
    append_range(Flags, Given.NvccFlags);
    auto Added = makeCommand(Compile.File, Flags, "");
    if (!Added)
      return Added.takeError();
    append_range(Compile.Flags, Added->Flags);
    if (Compile.Directory.empty()) {
      Compile.Directory = sys::path::parent_path(Compile.File);
      Compile.Dialect =
          Search.looksLikeCuda(Compile.File) ? Language::Cuda : Added->Dialect;
    }
    return Compile;
  }

  /// For a file that no database lists.
  Expected<Command> guessCommand(const std::string &File) {
    Command Bare{.File = File};
    size_t Best = 0;
    for (const Command &Each : make_filter_range(Listed, isCuda))
      if (size_t Shared = commonFolder(File, Each.File).size(); Shared > Best) {
        Best = Shared;
        Bare.Compiler = Each.Compiler;
        Bare.Flags = Each.Flags;
      }
    auto Compile = withUserFlags(std::move(Bare));
    if (!Compile)
      return Compile;
    IncludeSearch::Reach Reached = Search.follow(*Compile);
    for (const std::string &Folder : Reached.Folders)
      Argument{"-I", Folder}.spell(Compile->Flags);
    Reached.Included.erase(realPath(File));
    Includes[File] = std::move(Reached.Included);
    return Compile;
  }

  const Options &Given;
  const Selection &Selected;
  const std::vector<std::string> Tree;
  IncludeSearch Search;
  Configurations Configured;
  /// The database's commands.
  std::vector<Command> Listed;
  /// What each file may include, whatever its `#if`s say.
  std::map<std::string, std::set<Name>> Includes;
};

} // namespace

Expected<std::vector<Command>> findCommands(const Options &Given) {
  Selection Selected(Given);
  auto Tree = Selected.files();
  if (!Tree)
    return Tree.takeError();
  auto Commands = Discovery(Given, Selected, std::move(*Tree)).run();
  if (Commands)
    for (const Command &Each : make_filter_range(*Commands, isCuda))
      if (Error Failure = findToolkit(Each).takeError())
        return Failure;
  return Commands;
}

} // namespace cuahead
