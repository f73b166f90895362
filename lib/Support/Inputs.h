// Keeps a record of all that a run learns from the disk, so that its outcome
// can be used again for as long as the disk would answer alike. `readFile` and
// `realPath` add to it, and so do the tests here: use them instead of LLVM's
// wherever the answer bears on a report.
#ifndef CUAHEAD_SUPPORT_INPUTS_H
#define CUAHEAD_SUPPORT_INPUTS_H

#include "llvm/ADT/StringRef.h"
#include <map>
#include <optional>
#include <string>

namespace cuahead {

enum class PathQuery : uint8_t { Kind, Digest, RealPath, Entries };
using Inputs = std::map<std::pair<std::string, PathQuery>, std::string>;

/// Records the queries of every thread while it lives. One may live at a time.
class InputRecorder {
public:
  InputRecorder();
  ~InputRecorder();
  InputRecorder(const InputRecorder &) = delete;

  /// Nothing, if the same inputs could give another outcome.
  std::optional<Inputs> take();
};

bool areUnchanged(const Inputs &Recorded);

/// These follow links.
bool pathExists(llvm::StringRef Path);
bool isFile(llvm::StringRef Path);
bool isFolder(llvm::StringRef Path);

/// For what another library or program is about to look at.
void relyOn(llvm::StringRef Path, PathQuery Asked);
/// For a query that the caller has answered.
void recordInput(llvm::StringRef Path, PathQuery Asked, llvm::StringRef Answer);
/// What the run wrote there itself is no input.
void forgetInputsUnder(llvm::StringRef Folder);
/// Something failed for a cause that may pass, such as a lack of memory.
void recordMishap();

} // namespace cuahead

#endif
