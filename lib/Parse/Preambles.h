// Precompiles the system headers that a unit starts with. A user's file is
// never precompiled, since the analysis has to watch it being read.
#ifndef CUAHEAD_PARSE_PREAMBLES_H
#define CUAHEAD_PARSE_PREAMBLES_H

#include "Parse/Frontend.h"
#include <list>
#include <mutex>

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace cuahead {

struct Preamble {
  /// In the dialect's folder.
  std::string path(llvm::StringRef Extension) const;

  /// The dialect's, unless this is that one.
  std::shared_ptr<const Preamble> Base;

  /// The text that was compiled after the dialect header, and the result, which
  /// is empty if there was an error.
  std::string Source, Precompiled;
  std::set<Name> SystemHeaders;
  SourceFiles Libraries;
  std::string Stamp;
  Probes Tried;
  /// The headers that it asks for. A user's folder could hold one of them.
  std::set<std::string> Spellings;
  CUAHEAD_FIELDS(Source, Precompiled, SystemHeaders, Libraries, Stamp, Tried,
                 Spellings)
};

/// Thread-safe.
class Preambles {
public:
  /// For those who keep none of their own.
  static Preambles &shared();

  /// Finds or builds one that leaves the meaning of `Invocation` as it is, and
  /// records what that rests on. Null if there is none.
  std::shared_ptr<const Preamble>
  find(const clang::CompilerInvocation &Invocation, const PassInput &Input,
       PassRecord &Record);

private:
  struct Slot {
    std::string Key;
    std::timed_mutex Building;
    std::shared_ptr<const Preamble> Built;
  };

  std::shared_ptr<Slot> slotFor(const std::string &Key);
  std::shared_ptr<const Preamble> obtain(clang::CompilerInvocation Common,
                                         const std::string &Source,
                                         const Toolkit &Cuda,
                                         std::shared_ptr<const Preamble> Base);

  std::mutex Lock;
  /// The most recently used first.
  std::list<std::shared_ptr<Slot>> Slots;
};

} // namespace cuahead

#endif
