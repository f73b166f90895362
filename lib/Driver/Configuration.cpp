#include "Driver/Configuration.h"
#include "Driver/Settings.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Flags.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The first `PolicyKeys` of them may be given for one kernel.
constexpr StringRef Keys[] = {"rules",
                              "prefetch-distance",
                              "prefetch-into",
                              "prefetch-loops",
                              "assume-no-alias",
                              "whole-program",
                              "verify",
                              "jobs",
                              "compile-commands",
                              "flags",
                              "exclude",
                              "allocators",
                              "kernels",
                              "version"};
constexpr size_t PolicyKeys = 5;

/// Keeps the first error, with its place in the file.
class Parser {
public:
  Parser(StringRef Text, StringRef Path, Configuration &Result)
      : Path(displayPath(Path)), Stream(Text, Sources), Result(Result) {
    Sources.setDiagHandler(
        [](const SMDiagnostic &Problem, void *Context) {
          auto &Self = *static_cast<Parser *>(Context);
          if (Self.Failure.empty())
            Self.Failure =
                formatv("{0}:{1}:{2}: {3}", Self.Path, Problem.getLineNo(),
                        Problem.getColumnNo() + 1, Problem.getMessage());
        },
        this);
  }

  Error run() {
    for (yaml::Document &Each : Stream)
      entries(Each.getRoot(), Keys,
              [&](StringRef Key, yaml::Node *Value) { topLevel(Key, Value); });
    return Failure.empty() ? Error::success() : createStringError(Failure);
  }

private:
  void topLevel(StringRef Key, yaml::Node *Value) {
    Options &Defaults = Result.Defaults;
    if (Key == "assume-no-alias" && isa<yaml::SequenceNode>(Value)) {
      forEachItem(Value, [&](yaml::Node *Item) {
        Defaults.PromisedKernels.insert(scalar(Item));
        Result.NamedKernels.push_back({locate(Item), scalar(Item)});
      });
    } else if (Key == "whole-program") {
      Defaults.WholeProgram = boolean(Value);
    } else if (Key == "verify") {
      Defaults.Verify = boolean(Value);
    } else if (Key == "jobs") {
      if (!to_integer(scalar(Value), Defaults.Jobs, 10))
        Stream.printError(Value, "expected a number");
    } else if (Key == "compile-commands") {
      Defaults.Database = absolutePath(scalar(Value), Result.Folder);
    } else if (Key == "flags") {
      flags(Value);
    } else if (Key == "exclude") {
      forEachItem(Value, [&](yaml::Node *Item) {
        report(Item,
               Exclusion::read({locate(Item), scalar(Item)}, Result.Folder)
                   .moveInto(Result.Excluded.emplace_back()));
      });
    } else if (Key == "allocators") {
      entries(Value, {}, [&](StringRef Function, yaml::Node *Where) {
        allocator(Function, Where);
      });
    } else if (Key == "kernels") {
      entries(Value, {}, [&](StringRef Kernel, yaml::Node *Own) {
        Result.NamedKernels.push_back({locate(LastKey), Kernel.str()});
        auto &Added = Result.Kernels.emplace_back(Kernel, PolicySettings());
        entries(Own, ArrayRef(Keys).take_front(PolicyKeys),
                [&](StringRef Inner, yaml::Node *Given) {
                  setting(Inner, Given, Added.second);
                });
      });
    } else if (Key == "version") {
      if (scalar(Value) != "1")
        Stream.printError(Value, "this release of cuahead reads version 1");
    } else {
      setting(Key, Value, Defaults.Settings);
    }
  }

  void setting(StringRef Key, yaml::Node *Value, PolicySettings &Settings) {
    if (Key == "assume-no-alias")
      Settings.AssumeNoAlias = boolean(Value);
    else
      report(Value, readSetting(Key, join(list(Value), ","), Settings));
  }

  void flags(yaml::Node *Value) {
    auto Words = isa<yaml::SequenceNode>(Value) ? list(Value)
                                                : splitWords(scalar(Value));
    auto Given = readNvccArguments(Words, Result.Folder);
    if (!Given)
      return report(Value, Given.takeError());
    for (const Argument &Each : *Given)
      Each.spell(Result.Defaults.NvccFlags);
  }

  void allocator(StringRef Function, yaml::Node *Where) {
    std::string Word = scalar(Where);
    Function.consume_front("::");
    auto &Position = Result.UserAllocators[Function.str()];
    if (unsigned Number; to_integer(Word, Number, 10) && Number > 0)
      Position = Number - 1;
    else if (Word != "return")
      Stream.printError(Where, "expected 'return', or the position of the "
                               "argument that receives the buffer, from 1");
  }

  /// Any key is allowed if `Known` is empty.
  void entries(yaml::Node *Node, ArrayRef<StringRef> Known,
               function_ref<void(StringRef, yaml::Node *)> Visit) {
    if (!Node || isa<yaml::NullNode>(Node))
      return;
    auto *Mapping = dyn_cast<yaml::MappingNode>(Node);
    if (!Mapping)
      return Stream.printError(Node, "expected 'key: value' lines");
    std::set<std::string> Seen;
    for (yaml::KeyValueNode &Entry : *Mapping) {
      if (!Entry.getKey() || !Entry.getValue())
        return;
      std::string Key = scalar(LastKey = Entry.getKey());
      if (!Known.empty())
        report(Entry.getKey(), chooseFrom(Known, Key, "key").takeError());
      if (!Seen.insert(Key).second)
        Stream.printError(Entry.getKey(), "'" + Key + "' is given twice");
      if (isa<yaml::NullNode>(Entry.getValue()))
        Stream.printError(Entry.getKey(), "'" + Key + "' has no value");
      if (Failure.empty())
        Visit(Key, Entry.getValue());
    }
  }

  std::string scalar(yaml::Node *Node) {
    SmallString<64> Storage;
    if (auto *Plain = dyn_cast<yaml::ScalarNode>(Node))
      return Plain->getValue(Storage).str();
    if (auto *Block = dyn_cast<yaml::BlockScalarNode>(Node))
      return Block->getValue().str();
    Stream.printError(Node, "expected a single value");
    return "";
  }

  static void forEachItem(yaml::Node *Node,
                          function_ref<void(yaml::Node *)> Visit) {
    auto *Sequence = dyn_cast<yaml::SequenceNode>(Node);
    if (!Sequence)
      return Visit(Node);
    for (yaml::Node &Item : *Sequence)
      Visit(&Item);
  }

  std::vector<std::string> list(yaml::Node *Node) {
    std::vector<std::string> Items;
    forEachItem(Node, [&](yaml::Node *Item) { Items.push_back(scalar(Item)); });
    return Items;
  }

  Location locate(const yaml::Node *Node) const {
    SMLoc Start = Node->getSourceRange().Start;
    if (!Sources.FindBufferContainingLoc(Start))
      return {};
    auto [Line, Column] = Sources.getLineAndColumn(Start);
    return {Name(joinPath(Result.Folder, ConfigurationName)), 0, Line, Column};
  }

  bool boolean(yaml::Node *Node) {
    std::optional<bool> Value = yaml::parseBool(scalar(Node));
    if (!Value)
      Stream.printError(Node, "expected true or false");
    return Value.value_or(false);
  }

  void report(yaml::Node *Node, Error Problem) {
    if (Problem)
      Stream.printError(Node, toString(std::move(Problem)));
  }

  std::string Path, Failure;
  SourceMgr Sources;
  yaml::Stream Stream;
  Configuration &Result;
  yaml::Node *LastKey = nullptr;
};

} // namespace

bool namesFunction(StringRef Given, StringRef Function) {
  return Function == Given || Given == "::" + Function.str() ||
         Function.ends_with("::" + Given.str());
}

Policy Configuration::policyFor(StringRef Function,
                                const Options &Given) const {
  Policy Result;
  for (const Options *Layer : {&Defaults, &Given}) {
    applySettings(Layer->Settings, Result);
    Result.AssumeNoAlias |= any_of(Layer->PromisedKernels, [&](StringRef Each) {
      return namesFunction(Each, Function);
    });
  }
  for (const auto &[Kernel, Settings] : Kernels)
    if (namesFunction(Kernel, Function))
      applySettings(Settings, Result);
  return Result;
}

Expected<std::shared_ptr<const Configuration>>
Configurations::governing(StringRef Path) {
  if (auto Known = ByPath.find(Path.str()); Known != ByPath.end())
    return Known->second;
  auto Found = std::make_shared<Configuration>();
  std::string File = joinPath(Path, ConfigurationName);
  for (StringRef Other : {".cuahead.yml", "cuahead.yaml", "cuahead.yml"})
    if (isFile(joinPath(Path, Other)))
      Misnamed.insert(joinPath(Path, Other));
  if (isFile(File)) {
    auto Text = readFile(File);
    if (!Text)
      return Text.takeError();
    StringRef Content = *Text;
    Content.consume_front("\xEF\xBB\xBF");
    Found->Folder = Path;
    if (Error Failure = Parser(Content, File, *Found).run())
      return Failure;
  } else if (sys::path::has_parent_path(Path)) {
    auto Above = governing(sys::path::parent_path(Path));
    if (Above)
      ByPath[Path.str()] = *Above;
    return Above;
  }
  return ByPath[Path.str()] = Found;
}

} // namespace cuahead
