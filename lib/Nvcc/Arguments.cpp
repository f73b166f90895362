#include "Nvcc/Arguments.h"
#include "Nvcc/OptionTable.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr unsigned MaxOptionsFileDepth = 16;

/// nvcc splits at commas, unless they are escaped or in double quotes.
std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool Quoted = false;
  for (size_t I = 0; I < List.size(); ++I) {
    if (List.substr(I).starts_with("\\,") || List.substr(I).starts_with("\\\\"))
      Items.back() += List[++I];
    else if (List[I] == ',' && !Quoted)
      Items.emplace_back();
    else {
      Quoted ^= List[I] == '"';
      Items.back() += List[I];
    }
  }
  erase(Items, "");
  return Items;
}

std::string escapeItem(StringRef Item) {
  std::string Escaped;
  bool Quoted = false;
  for (char Letter : Item) {
    Quoted ^= Letter == '"';
    if (Letter == '\\' || (Letter == ',' && !Quoted))
      Escaped += '\\';
    Escaped += Letter;
  }
  return Escaped;
}

class Reader {
public:
  explicit Reader(StringRef Directory) : Directory(Directory) {}

  Error read(ArrayRef<std::string> Words, bool Host, unsigned Depth = 0) {
    while (!Words.empty()) {
      StringRef Word = Words.consume_front();
      if (Word.starts_with("@")) {
        if (Error Failure = readOptionsFile(Word.drop_front(), Host, Depth))
          return Failure;
      } else if (!Word.starts_with("-")) {
        Result.push_back({"", absolutePath(Word, Directory)});
      } else if (Error Failure = readOption(Word, Words, Host, Depth)) {
        return Failure;
      }
    }
    return Error::success();
  }

  /// nvcc puts what `-Xcompiler` holds ahead of its own options.
  Expected<Arguments> finish() {
    Reader Host(Directory);
    if (Error Failure = Host.read(HostWords, /*Host=*/true))
      return Failure;
    erase_if(Host.Result, [](const Argument &Each) {
      return Each.isInput() || Each.isAboutOutput();
    });
    append_range(Host.Result, Result);
    return std::move(Host.Result);
  }

private:
  Error readOption(StringRef Word, ArrayRef<std::string> &Rest, bool Host,
                   unsigned Depth) {
    if (Word.consume_front("-Wp,")) {
      for (StringRef Item : split(Word, ','))
        addForPreprocessor(Item);
      return Error::success();
    }
    auto [Known, Value] = matchOption(Word, Host);
    if (!Known) {
      if (changesMeaningOnHost(Word) || onlySetsMacrosOnHost(Word))
        Result.push_back({Word.str(), std::nullopt, /*ForHost=*/true});
      else if (!Host)
        Result.push_back({Word.str()});
      return Error::success();
    }
    if (!Known->has(Valued)) {
      Result.push_back({Known->Short.str()});
      return Error::success();
    }
    if (!Value && Rest.empty())
      return createStringError("the compiler flag '" + Word +
                               "' lacks its value");
    std::string Whole = Value ? Value->str() : Rest.consume_front();
    for (const std::string &Item :
         Known->has(Listed) && !Host ? splitList(Whole) : std::vector{Whole}) {
      if (Known->Short == "-optf") {
        if (Error Failure = readOptionsFile(Item, Host, Depth))
          return Failure;
      } else if (Known->Short == "-Xcompiler") {
        append_range(HostWords, splitWords(StringRef(Item).trim('"')));
      } else if (Known->Short == "-Xpreprocessor") {
        addForPreprocessor(Item);
      } else if (!Known->has(Ignored)) {
        add(*Known, Item);
      }
    }
    return Error::success();
  }

  void addForPreprocessor(StringRef Word) {
    if (auto [Known, Value] = matchOption(Word, /*Host=*/true);
        Known && Value && is_contained({"-D", "-U", "-I"}, Known->Short))
      add(*Known, *Value);
  }

  void add(const KnownOption &Known, StringRef Value) {
    Argument Added{Known.Short.str(), Value.str(), Known.has(HostOnly)};
    if (Known.has(Path)) {
      std::string Absolute = absolutePath(Value.trim('"'), Directory);
      if (StringRef(Absolute).contains("/.."))
        Absolute = realPath(Absolute).str();
      // These are looked for elsewhere if the working folder lacks them.
      if (!is_contained({"-include", "-imacros", "-ccbin"}, Known.Short) ||
          sys::fs::exists(Absolute))
        Added.Value = Absolute;
    }
    if (Known.Short == "-std" && !Value.starts_with("c++"))
      Added = {("-std=" + Value).str(), std::nullopt, /*ForHost=*/true};
    Result.push_back(std::move(Added));
  }

  Error readOptionsFile(StringRef File, bool Host, unsigned Depth) {
    if (Depth == MaxOptionsFileDepth)
      return createStringError("the options file '" + File +
                               "' includes itself");
    auto Text = readFile(absolutePath(File, Directory));
    if (!Text)
      return createStringError("cannot read the options file " +
                               toString(Text.takeError()));
    StringRef Content = *Text;
    Content.consume_front("\xEF\xBB\xBF");
    return read(splitWords(Content), Host, Depth + 1);
  }

  StringRef Directory;
  Arguments Result;
  std::vector<std::string> HostWords;
};

Expected<Arguments> readArguments(ArrayRef<std::string> Words,
                                  StringRef Directory, bool Host) {
  Reader Whole(Directory);
  if (Error Failure = Whole.read(Words, Host))
    return Failure;
  return Whole.finish();
}

bool hasTrait(const Argument &Given, OptionTrait Trait) {
  const KnownOption *Known = matchOption(Given.Option, Given.ForHost).Known;
  return Known && Known->has(Trait);
}

} // namespace

bool Argument::isPath() const { return hasTrait(*this, Path); }
bool Argument::isAboutOutput() const { return hasTrait(*this, Output); }

std::vector<std::string> Argument::hostSpelling() const {
  if (!Value)
    return {Option};
  if (Option == "-std")
    return {Option + "=" + *Value};
  if (Option.size() == 2)
    return {Option + *Value};
  return {Option, *Value};
}

void Argument::spell(std::vector<std::string> &Words) const {
  if (ForHost) {
    // nvcc pastes these into a shell command.
    for (const std::string &Word : hostSpelling()) {
      bool Plain = all_of(Word, [](char Letter) {
        return isAlnum(Letter) || StringRef("-_+=./").contains(Letter);
      });
      std::string Quoted = "'" + join(split(Word, '\''), "'\\''") + "'";
      Words.push_back("-Xcompiler=" + escapeItem(Plain ? Word : Quoted));
    }
    return;
  }
  if (!isInput())
    Words.push_back(Option);
  if (Value)
    Words.push_back(hasTrait(*this, Listed) ? escapeItem(*Value) : *Value);
}

Expected<Arguments> readNvccArguments(ArrayRef<std::string> Words,
                                      StringRef Directory) {
  return readArguments(Words, Directory, /*Host=*/false);
}

Expected<Arguments> readHostArguments(ArrayRef<std::string> Words,
                                      StringRef Directory) {
  return readArguments(Words, Directory, /*Host=*/true);
}

std::vector<std::string> splitWords(StringRef Line) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Line, Saver, Words);
  return {Words.begin(), Words.end()};
}

} // namespace cuahead
