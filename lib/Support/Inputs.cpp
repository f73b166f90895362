#include "Support/Inputs.h"
#include "Support/Archive.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <mutex>
#include <set>

using namespace llvm;

namespace cuahead {
namespace {

/// Stands for answers that differed within the run, and equals no answer.
constexpr StringLiteral Unsteady = "?";

std::mutex Guard;
/// Unset while nothing is recorded, and after a mishap.
std::optional<Inputs> Answers;

std::string entriesOf(StringRef Folder) {
  std::set<std::string> Paths;
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder, Failure), End; Entry != End;
       Entry.increment(Failure))
    Paths.insert(Entry->path());
  return digest(encode(Paths));
}

std::string spelling(sys::fs::file_type Kind) {
  return utostr(to_underlying(Kind));
}

std::string answer(StringRef Path, PathQuery Asked) {
  switch (Asked) {
  case PathQuery::Kind:
    return spelling(sys::fs::get_file_type(Path));
  case PathQuery::Digest:
    if (auto Text = expectedToOptional(readFile(Path)))
      return digest(*Text);
    return "";
  case PathQuery::RealPath:
    return realPath(Path).str();
  case PathQuery::Entries:
    return entriesOf(Path);
  }
  llvm_unreachable("unknown query");
}

sys::fs::file_type kindOf(StringRef Path) {
  sys::fs::file_type Kind = sys::fs::get_file_type(Path);
  recordInput(Path, PathQuery::Kind, spelling(Kind));
  return Kind;
}

} // namespace

InputRecorder::InputRecorder() {
  std::lock_guard Lock(Guard);
  Answers.emplace();
}

InputRecorder::~InputRecorder() { take(); }

std::optional<Inputs> InputRecorder::take() {
  std::lock_guard Lock(Guard);
  return std::exchange(Answers, std::nullopt);
}

bool areUnchanged(const Inputs &Recorded) {
  return all_of(Recorded, [](const auto &Input) {
    return answer(Input.first.first, Input.first.second) == Input.second;
  });
}

bool pathExists(StringRef Path) {
  return !is_contained(
      {sys::fs::file_type::status_error, sys::fs::file_type::file_not_found},
      kindOf(Path));
}

bool isFile(StringRef Path) {
  return kindOf(Path) == sys::fs::file_type::regular_file;
}

bool isFolder(StringRef Path) {
  return kindOf(Path) == sys::fs::file_type::directory_file;
}

void relyOn(StringRef Path, PathQuery Asked) {
  if (std::lock_guard Lock(Guard);
      !Answers || Answers->contains({Path.str(), Asked}))
    return;
  recordInput(Path, Asked, answer(Path, Asked));
}

void recordInput(StringRef Path, PathQuery Asked, StringRef Answer) {
  std::lock_guard Lock(Guard);
  if (!Answers)
    return;
  std::string &First =
      Answers->try_emplace({Path.str(), Asked}, Answer).first->second;
  if (First != Answer)
    First = Unsteady;
}

void forgetInputsUnder(StringRef Folder) {
  std::lock_guard Lock(Guard);
  if (!Answers)
    return;
  for (auto Next = Answers->lower_bound({Folder.str(), {}});
       Next != Answers->end() && Next->first.first.starts_with(Folder);)
    Next = isUnder(Next->first.first, Folder) ? Answers->erase(Next)
                                              : std::next(Next);
}

void recordMishap() {
  std::lock_guard Lock(Guard);
  Answers.reset();
}

} // namespace cuahead
