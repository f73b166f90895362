#include "Parse/MacroViews.h"
#include "Parse/Arguments.h"
#include "Support/Path.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cuahead {
namespace {

/// The view that is not in use is kept in macros with this prefix, so that a
/// precompiled header holds both.
constexpr llvm::StringLiteral Spare = "__cuahead_spare_";

StringRef nameOf(StringRef Definition) {
  return Definition.take_until(
      [](char Letter) { return StringRef(" (=").contains(Letter); });
}

/// By name, each line without its `#define`.
std::map<StringRef, StringRef> definitionsIn(StringRef Text) {
  std::map<StringRef, StringRef> Found;
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front("#define "))
      Found[nameOf(Line)] = Line.rtrim();
  return Found;
}

class ViewSwitch : public PPCallbacks {
public:
  ViewSwitch(Preprocessor &Reader, const Toolkit &Cuda,
             std::vector<std::string> Differing)
      : Reader(Reader), Cuda(Cuda), Differing(std::move(Differing)) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation Where) override {
    OptionalFileEntryRef Entry =
        Reader.getSourceManager().getFileEntryRefForID(File);
    // The main file is entered before the text that predefines the macros.
    if (!std::exchange(Started, true))
      return;
    bool Platform = !Entry || isUnder(Entry->getName(), DialectFolder) ||
                    (SrcMgr::isSystem(Kind) && isPlatforms(*Entry));
    if (std::exchange(InPlatform, Platform) == Platform)
      return;
    if (Pairs.empty())
      for (const std::string &Macro : Differing)
        Pairs.emplace_back(Reader.getIdentifierInfo(Macro),
                           Reader.getIdentifierInfo(Spare.str() + Macro));
    for (auto [Shown, Hidden] : Pairs) {
      MacroInfo *Leaving = Reader.getMacroInfo(Shown);
      define(Shown, Reader.getMacroInfo(Hidden), Where);
      define(Hidden, Leaving, Where);
    }
  }

private:
  bool isPlatforms(FileEntryRef File) {
    auto [Known, New] = Platforms.try_emplace(File);
    if (New)
      Known->second = isPlatformHeader(realPath(File.getName()), Cuda);
    return Known->second;
  }

  void define(IdentifierInfo *Macro, MacroInfo *Meaning, SourceLocation Where) {
    if (Meaning)
      Reader.appendDefMacroDirective(Macro, Meaning);
    else if (Reader.getMacroInfo(Macro))
      Reader.appendMacroDirective(
          Macro, new (Reader.getPreprocessorAllocator()) UndefMacroDirective(
                     Where.isValid() ? Where : fileStart()));
  }

  SourceLocation fileStart() const {
    const SourceManager &Sources = Reader.getSourceManager();
    return Sources.getLocForStartOfFile(Sources.getMainFileID());
  }

  Preprocessor &Reader;
  const Toolkit &Cuda;
  const std::vector<std::string> Differing;
  std::vector<std::pair<IdentifierInfo *, IdentifierInfo *>> Pairs;
  llvm::DenseMap<FileEntryRef, bool> Platforms;
  bool Started = false, InPlatform = true;
};

/// The operators of `#if` that the host compiler lacks.
std::vector<std::string>
missingOperators(const std::map<StringRef, StringRef> &Hosts) {
  if (Hosts.contains("__clang__") || !Hosts.contains("__GNUC__"))
    return {};
  std::vector<std::string> Missing = {"__has_warning", "__is_identifier",
                                      "__has_declspec_attribute",
                                      "__has_constexpr_builtin"};
  if (unsigned Version;
      llvm::to_integer(Hosts.at("__GNUC__").split(' ').second, Version) &&
      Version < 14)
    llvm::append_values(Missing, "__has_feature", "__has_extension");
  return Missing;
}

} // namespace

bool configuresPlatform(StringRef Macro) {
  return Macro.starts_with("_") || Macro.starts_with_insensitive("cuda") ||
         nameOf(Macro) == "NDEBUG";
}

void separateMacroViews(Preprocessor &Reader, const Toolkit &Cuda) {
  std::string Text = Reader.getPredefines();
  auto Clangs = definitionsIn(StringRef(Text).split("<command line>").first);
  auto Hosts = definitionsIn(Cuda.Predefined);
  std::vector<std::string> Differing = missingOperators(Hosts);
  std::string Hide, Restore, Spares;
  for (StringRef Macro :
       llvm::make_first_range(Reader.getPreprocessorOpts().Macros)) {
    Clangs.erase(nameOf(Macro));
    Hosts.erase(nameOf(Macro));
    if (configuresPlatform(Macro))
      continue;
    Hide += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n",
                          nameOf(Macro));
    Restore += llvm::formatv("#pragma pop_macro(\"{0}\")\n", nameOf(Macro));
  }
  for (auto [Macro, Definition] : Hosts)
    if (auto Same = Clangs.find(Macro);
        Same == Clangs.end() || Same->second != Definition) {
      Differing.push_back(Macro.str());
      Spares += ("#define " + Spare + Definition + "\n").str();
    }
  for (StringRef Macro : llvm::make_first_range(Clangs))
    if (!Hosts.contains(Macro))
      Differing.push_back(Macro.str());

  std::string Inclusion = ("#include \"" + DialectHeader + "\"\n").str();
  if (size_t At = Text.find(Inclusion); At != std::string::npos)
    Text.replace(At, Inclusion.size(), Hide + Inclusion + Restore);
  Reader.setPredefines(Spares + Text);
  Reader.addPPCallbacks(
      std::make_unique<ViewSwitch>(Reader, Cuda, std::move(Differing)));
}

} // namespace cuahead
