#include "Support/Process.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuahead {

Expected<Finished> runCaptured(ArrayRef<std::string> Arguments) {
  auto Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::string Log = joinPath(Folder->path(), "output"), Failure;
  int Status = sys::ExecuteAndWait(
      Arguments.front(), SmallVector<StringRef>(Arguments), std::nullopt,
      {StringRef(), StringRef(Log), StringRef(Log)}, 0, 0, &Failure);
  if (Status < 0) {
    recordMishap();
    return createStringError("cannot run " + Arguments.front() + ": " +
                             Failure);
  }
  auto Output = readFile(Log);
  if (!Output)
    return Output.takeError();
  return Finished{Status, std::move(*Output)};
}

} // namespace cuahead
