// Keeps a unit that is too large, or that crashes the parser, from the others.
#include "Support/Isolation.h"
#include "Driver/Pipeline.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The unit may still launch any kernel that it names.
Summary failedSummary(const Command &Compile, std::string Why) {
  Location Start{realPath(Compile.File), 0, 1, 1};
  Summary Failed{.Compile = Compile, .Errors = {{Start, std::move(Why)}}};
  std::string Bytes = expectedToOptional(readFile(Compile.File)).value_or("");
  auto InWord = [](char Letter) { return isAlnum(Letter) || Letter == '_'; };
  for (StringRef Rest = StringRef(Bytes).drop_until(InWord); !Rest.empty();
       Rest = Rest.drop_while(InWord).drop_until(InWord))
    if (!isDigit(Rest.front()))
      Failed.Mentions.emplace(Name(Rest.take_while(InWord)), Start);
  return Failed;
}

} // namespace

Summary summarizeIsolated(const Command &Compile, const Reading &How) {
  if (uint64_t Size;
      !sys::fs::file_size(Compile.File, Size) && Size > MaxSourceBytes)
    return failedSummary(Compile,
                         formatv("the file is larger than the limit of {0} MiB",
                                 MaxSourceBytes >> 20));

  if (Summary Result; runIsolated([&] { Result = summarize(Compile, How); }))
    return Result;
  return failedSummary(Compile, "cuahead crashed while it read this file; "
                                "please report that, with the file");
}

} // namespace cuahead
