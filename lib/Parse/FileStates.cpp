#include "Parse/FileStates.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StableHashing.h"
#include <sys/stat.h>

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

/// Every unit has much the same system headers, so a process reads one again
/// only if the file system shows that it was written.
static uint64_t stampOfHeader(Name Header) {
  struct stat Status{};
  stat(Header.str().c_str(), &Status);
  const uint64_t Modified =
      stable_hash_combine(Status.st_mtim.tv_sec, Status.st_mtim.tv_nsec);
  const uint64_t Version =
      stable_hash_combine(Status.st_ino, Status.st_size, Status.st_ctim.tv_sec,
                          Status.st_ctim.tv_nsec);

  static std::mutex Guard;
  static DenseMap<const char *, std::pair<uint64_t, std::string>> Known;
  std::lock_guard Lock(Guard);
  auto &[LastVersion, Digest] = Known[Header.text().data()];
  if (std::exchange(LastVersion, Version) != Version || Digest.empty())
    Digest = FileStates().digestOf(Header);
  recordInput(Header.text(), PathQuery::Digest, Digest);
  return stable_hash_combine(Modified, xxh3_64bits(Digest));
}

std::string FileStates::stampOf(const std::set<Name> &SystemHeaders) {
  std::lock_guard Guard(Lock);
  std::vector<uint64_t> All;
  for (Name Header : SystemHeaders) {
    auto [Entry, New] = Stamps.try_emplace(Header.text().data());
    if (New)
      Entry->second = stampOfHeader(Header);
    All.push_back(Entry->second);
  }
  return digest(encode(All));
}

bool FileStates::agreeWith(const Probes &Tried) {
  std::lock_guard Guard(Lock);
  return all_of(Tried, [&](const auto &Probe) {
    const auto &[Path, Found] = Probe;
    auto [Entry, New] = Present.try_emplace(Path.text().data());
    if (New)
      Entry->second = pathExists(Path.text()) || Unsaved.contains(Path);
    return Found == Entry->second;
  });
}

bool FileStates::agreeWith(const Dependency &Read) {
  return digestOf(Read.File) == Read.Digest &&
         all_of(Read.Spellings, [&](const std::string &Spelling) {
           return realPath(Spelling) == Read.File;
         });
}

} // namespace cuahead
