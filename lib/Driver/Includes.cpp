#include "Driver/Includes.h"
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Toolkit.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace directives = clang::dependency_directives_scan;

namespace cuahead {
namespace {

std::optional<std::string> findIn(ArrayRef<std::string> Folders,
                                  StringRef Spelling) {
  for (const std::string &Folder : Folders)
    if (std::string Path = absolutePath(Spelling, Folder); isFile(Path))
      return Path;
  return std::nullopt;
}

/// The compilers' own headers that are in no folder that we know.
bool isBuiltIn(StringRef Spelling) {
  return !Spelling.contains('.') ||
         is_contained({"float.h", "stddef.h", "stdarg.h", "stdbool.h", "omp.h"},
                      Spelling);
}

} // namespace

IncludeSearch::IncludeSearch(ArrayRef<std::string> Tree) {
  for (const std::string &File : Tree)
    ByFilename[sys::path::filename(File)].push_back(File);
}

const IncludeSearch::Scanned &IncludeSearch::scan(StringRef File) {
  auto [Entry, New] = Files.try_emplace(File);
  Scanned &Result = Entry->second;
  if (!New)
    return Result;
  if (uint64_t Size; sys::fs::file_size(File, Size) || Size > MaxSourceBytes) {
    relyOn(File, PathQuery::Digest);
    return Result;
  }
  std::string Bytes = expectedToOptional(readFile(File)).value_or("");
  StringRef Text = Bytes;
  Result.HasKernels = Text.contains("__global__") && Text.contains("<<<") &&
                      Text.contains(">>>");

  SmallVector<directives::Token> Tokens;
  SmallVector<directives::Directive> Directives;
  clang::scanSourceForDependencyDirectives(Text, Tokens, Directives);
  for (const directives::Directive &Each : Directives) {
    if (!is_contained({directives::pp_include, directives::pp_include_next},
                      Each.Kind) ||
        Each.Tokens.size() < 3)
      continue;
    StringRef Header =
        Text.substr(Each.Tokens[2].Offset, Each.Tokens[2].Length);
    if (Header.size() > 2 && (Header[0] == '"' || Header[0] == '<'))
      Result.Inclusions.push_back(
          {Header.drop_front().drop_back().str(), Header[0] == '"'});
    else
      Result.Computed = true;
  }
  return Result;
}

std::optional<std::string> IncludeSearch::guessFolder(StringRef Spelling,
                                                      StringRef Unit) const {
  // The nearest shares the most folders with the unit, then has the fewest.
  std::multimap<std::pair<int, size_t>, std::string> Candidates;
  auto Add = [&](StringRef Folder) {
    int Shared = commonFolder(Folder, Unit).size();
    Candidates.emplace(std::pair(-Shared, Folder.count('/')), Folder);
  };
  if (auto Same = ByFilename.find(sys::path::filename(Spelling));
      Same != ByFilename.end())
    for (StringRef File : Same->second)
      if (File.consume_back("/" + Spelling.str()) && !File.empty())
        Add(File);
  if (!Candidates.empty()) {
    auto &[Rank, Folder] = *Candidates.begin();
    return Candidates.count(Rank) == 1 ? std::optional(Folder) : std::nullopt;
  }

  for (StringRef Above = sys::path::parent_path(Unit); Above.count('/') > 1;
       Above = sys::path::parent_path(Above)) {
    for (StringRef Usual : {"", "include", "inc", "Common", "common",
                            "common/inc", "common/include", "src"}) {
      std::string Folder = absolutePath(joinPath(Above, Usual));
      if (findIn(Folder, Spelling))
        return Folder;
    }
    if (pathExists(joinPath(Above, ".git")))
      break;
  }
  return std::nullopt;
}

IncludeSearch::Reach IncludeSearch::follow(const Command &Compile) {
  std::vector<std::string> Own, Forced, Pending = {Compile.File};
  std::vector<std::string> System = {"/usr/include", "/usr/local/include"};
  if (auto Cuda = findToolkit(Compile))
    append_range(System, Cuda->Includes);
  else
    consumeError(Cuda.takeError());
  for (const Argument &Each :
       expectedToOptional(readNvccArguments(Compile.Flags, Compile.Directory))
           .value_or(Arguments())) {
    if (Each.Option == "-I" || Each.Option == "-iquote")
      Own.push_back(*Each.Value);
    else if (Each.Option == "-isystem" || Each.Option == "-idirafter")
      System.push_back(*Each.Value);
    else if (Each.Option == "-include")
      Forced.push_back(*Each.Value);
  }

  Reach Result;
  for (const std::string &Spelling : Forced)
    if (auto Found =
            findIn(Own.empty() ? ArrayRef(Compile.Directory) : ArrayRef(Own),
                   Spelling);
        Found && Result.Included.insert(realPath(*Found)).second)
      Pending.push_back(inRealFolder(*Found));
  while (!Pending.empty()) {
    std::string File = std::move(Pending.back());
    Pending.pop_back();
    std::string Beside = sys::path::parent_path(File).str();
    Result.Computed |= scan(File).Computed;
    for (const auto &[Spelling, Quoted] : scan(File).Inclusions) {
      auto Found = Quoted ? findIn(Beside, Spelling) : std::nullopt;
      if (!Found)
        Found = findIn(Own, Spelling);
      if (!Found && !isBuiltIn(Spelling) && !findIn(System, Spelling))
        if (auto Folder = guessFolder(Spelling, Compile.File)) {
          Own.push_back(*Folder);
          Result.Folders.push_back(*Folder);
          Found = joinPath(*Folder, Spelling);
        }
      if (Found && Result.Included.insert(realPath(*Found)).second)
        Pending.push_back(inRealFolder(*Found));
    }
  }
  return Result;
}

} // namespace cuahead
