#include "Parse/FileStates.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cuahead {

std::string FileStates::digestOf(Name File) {
  std::lock_guard Guard(Lock);
  auto [Entry, New] = Digests.try_emplace(File);
  if (!New)
    return Entry->second;
  if (auto Open = Unsaved.find(File); Open != Unsaved.end())
    Entry->second = digest(Open->second);
  else if (auto Bytes = expectedToOptional(readFile(File.text())))
    Entry->second = digest(*Bytes);
  return Entry->second;
}

uint64_t FileStates::statusOf(Name Path) {
  std::lock_guard Guard(Lock);
  auto [Entry, New] = Statuses.try_emplace(Path.text().data());
  if (sys::fs::file_status Status; New && !sys::fs::status(Path.text(), Status))
    Entry->second = stable_hash_combine(
        Status.getSize(),
        Status.getLastModificationTime().time_since_epoch().count());
  return Entry->second;
}

std::string FileStates::stampOf(const std::set<Name> &SystemHeaders) {
  std::vector<uint64_t> All;
  for (Name Header : SystemHeaders)
    All.push_back(statusOf(Header));
  return digest(encode(All));
}

bool FileStates::agreeWith(const Probes &Tried) {
  return all_of(Tried, [&](const auto &Probe) {
    const auto &[Path, Found] = Probe;
    return Found == (statusOf(Path) != 0 || Unsaved.contains(Path));
  });
}

bool FileStates::agreeWith(const Dependency &Read) {
  return digestOf(Read.File) == Read.Digest &&
         all_of(Read.Spellings, [&](const std::string &Spelling) {
           return realPath(Spelling) == Read.File;
         });
}

} // namespace cuahead
