// Tells whether what was made from some files still holds.
#ifndef CUAHEAD_PARSE_FILESTATES_H
#define CUAHEAD_PARSE_FILESTATES_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include <mutex>

namespace cuahead {

/// The files as they stand, each looked at once. Thread-safe.
class FileStates {
public:
  /// `Unsaved` stands in for the files on disk.
  explicit FileStates(Files Unsaved = {}) : Unsaved(std::move(Unsaved)) {}

  /// Empty if the file cannot be read.
  std::string digestOf(Name File);
  /// Stands for their texts, and for their times, which Clang holds a
  /// precompiled header to.
  std::string stampOf(const std::set<Name> &SystemHeaders);
  bool agreeWith(const Probes &Tried);
  /// The text is the same, and so is the file that each spelling leads to.
  bool agreeWith(const Dependency &Read);

  const Files Unsaved;

private:
  std::mutex Lock;
  std::map<Name, std::string> Digests;
  llvm::DenseMap<const char *, uint64_t> Stamps;
  llvm::DenseMap<const char *, bool> Present;
};

} // namespace cuahead

#endif
