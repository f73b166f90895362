#include "Parse/Preambles.h"
#include "Parse/Arguments.h"
#include "Parse/FileStates.h"
#include "Parse/LeadingIncludes.h"
#include "Parse/MacroViews.h"
#include "Support/Cache.h"
#include "Support/Path.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace cuahead {
namespace {

constexpr size_t MaxPreambles = 8;
/// A thread that crashes while it builds never unlocks.
constexpr std::chrono::seconds MaxWait(60);

/// Takes the user's include folders out of `Search`, and returns them. As in
/// Clang, one that is also a system folder counts as that.
std::vector<std::string> takeUserFolders(HeaderSearchOptions &Search) {
  auto IsUsers = [](const HeaderSearchOptions::Entry &Folder) {
    return Folder.Group == frontend::Quoted || Folder.Group == frontend::Angled;
  };
  std::vector<std::string> Folders;
  for (const auto &Folder :
       llvm::make_filter_range(Search.UserEntries, IsUsers))
    if (Folder.Group == frontend::Quoted ||
        llvm::none_of(Search.UserEntries, [&](const auto &Other) {
          return !IsUsers(Other) &&
                 llvm::sys::fs::equivalent(Folder.Path, Other.Path);
        }))
      Folders.push_back(Folder.Path);
  erase_if(Search.UserEntries, IsUsers);
  return Folders;
}

/// Leaves what units with the same flags have in common.
void forgetUnit(CompilerInvocation &Invocation) {
  FrontendInputFile &Input = Invocation.getFrontendOpts().Inputs.front();
  Input = {"", Input.getKind()};
  Invocation.getLangOpts().CUID.clear();
  Invocation.getPreprocessorOpts().clearRemappedFiles();
  CodeGenOptions &Output = Invocation.getCodeGenOpts();
  Output.MainFileName = Output.DebugCompilationDir =
      Output.CoverageCompilationDir = "";
  erase_if(Invocation.getPreprocessorOpts().Includes,
           [](StringRef Forced) { return Forced != DialectHeader; });
}

/// The paths that must be missing if no user's folder hides one of its headers.
Probes shadowsOf(const Preamble &Built, ArrayRef<std::string> UserFolders) {
  Probes Shadows;
  for (const std::string &Folder : UserFolders) {
    std::map<StringRef, bool> Exists;
    for (StringRef Spelling : Built.Spellings) {
      StringRef Top = Spelling.split('/').first;
      auto [Entry, New] = Exists.try_emplace(Top);
      if (New)
        Entry->second = llvm::sys::fs::exists(joinPath(Folder, Top));
      Shadows[Name(joinPath(Folder, Entry->second ? Spelling : Top))] = false;
    }
  }
  return Shadows;
}

bool isCurrent(const Preamble &Built) {
  FileStates Now;
  return Built.Stamp == Now.stampOf(Built.SystemHeaders) &&
         Now.agreeWith(Built.Tried);
}

} // namespace

std::string Preamble::path(StringRef Extension) const {
  return joinPath(DialectFolder,
                  (Source.empty() ? "dialect" : "leading") + Extension);
}

Preambles &Preambles::shared() {
  static Preambles Shared;
  return Shared;
}

std::shared_ptr<Preambles::Slot> Preambles::slotFor(const std::string &Key) {
  std::lock_guard Guard(Lock);
  auto Found =
      llvm::find_if(Slots, [&](const auto &Each) { return Each->Key == Key; });
  if (Found != Slots.end())
    Slots.splice(Slots.begin(), Slots, Found);
  else
    Slots.emplace_front(std::make_shared<Slot>())->Key = Key;
  if (Slots.size() > MaxPreambles)
    Slots.pop_back();
  return Slots.front();
}

std::shared_ptr<const Preamble>
Preambles::obtain(CompilerInvocation Common, const std::string &Source,
                  const Toolkit &Cuda, std::shared_ptr<const Preamble> Base) {
  if (Source.empty())
    erase_if(Common.getPreprocessorOpts().Macros, [](const auto &Macro) {
      return !configuresPlatform(Macro.first);
    });
  std::string Key = "preamble" + encode(Common.getCC1CommandLine()) +
                    Cuda.Predefined + Source;
  std::shared_ptr<Slot> Place = slotFor(Key);
  std::unique_lock Guard(Place->Building, MaxWait);
  if (!Guard)
    return nullptr;
  if (Place->Built && Place->Built->Base == Base && isCurrent(*Place->Built))
    return Place->Built;

  std::optional<Preamble> Made;
  if (Source.empty())
    Made = loadCached<Preamble>(Key);
  if (!Made || !isCurrent(*Made)) {
    Made = precompile(Common, {std::move(Base), Source}, Cuda);
    Made->Stamp = FileStates().stampOf(Made->SystemHeaders);
    if (Source.empty())
      storeCached(Key, *Made);
  }
  return Place->Built = std::make_shared<Preamble>(std::move(*Made));
}

std::shared_ptr<const Preamble>
Preambles::find(const CompilerInvocation &Invocation, const PassInput &Input,
                PassRecord &Record) {
  const PreprocessorOptions &Forced = Invocation.getPreprocessorOpts();
  if (!Forced.MacroIncludes.empty())
    return nullptr;
  CompilerInvocation Common(Invocation);
  std::vector<std::string> UserFolders =
      takeUserFolders(Common.getHeaderSearchOpts());
  forgetUnit(Common);

  std::shared_ptr<const Preamble> Dialect, Leading;
  if (Invocation.getLangOpts().CUDA) {
    Dialect = obtain(Common, "", Input.Cuda, nullptr);
    if (!Dialect || Dialect->Precompiled.empty())
      return nullptr;
  }
  // A host file is seldom read twice, unless it is being edited.
  if ((Dialect || this != &shared()) &&
      Forced.Includes == Common.getPreprocessorOpts().Includes) {
    std::string Source =
        leadingIncludes(Invocation.getFrontendOpts().Inputs.front().getFile(),
                        UserFolders, Input.Unsaved);
    // The unit will include them again, so that must be no error.
    if (!Source.empty())
      Leading = obtain(Common, Source + Source, Input.Cuda, Dialect);
  }

  for (const std::shared_ptr<const Preamble> &Built : {Leading, Dialect}) {
    if (!Built || Built->Precompiled.empty())
      continue;
    Probes Shadows = shadowsOf(*Built, UserFolders);
    if (!FileStates(Input.Unsaved).agreeWith(Shadows))
      continue;
    Record.SystemHeaders = Built->SystemHeaders;
    Record.Libraries = Built->Libraries;
    Record.Tried = Built->Tried;
    Record.Tried.merge(Shadows);
    return Built;
  }
  return nullptr;
}

} // namespace cuahead
