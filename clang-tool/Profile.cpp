// `cuahead profile`: notes which kernels the sources have, then hands over to
// the runner.
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Handover.h"
#include "Measure/KernelDigests.h"
#include "Nvcc/Toolkit.h"
#include "Subcommands.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cuahead {

static Expected<json::Object> describeSources(const BundleRequest &Bundle) {
  auto Tree = Selection({.OutputFolder = Bundle.Folder}).files();
  if (!Tree)
    return Tree.takeError();
  json::Object Sources;
  for (const std::string &File : make_filter_range(*Tree, mayDefineKernels)) {
    if (uint64_t Bytes = 0;
        sys::fs::file_size(File, Bytes) || Bytes > MaxSourceBytes)
      continue;
    const std::string Path =
        relativePath(realPath(File).text(), Bundle.Root.text());
    Expected<std::string> Text = readFile(File);
    if (!Text)
      return Text.takeError();
    json::Object Kernels;
    for (const auto &[Kernel, Digest] : digestKernels(Path, *Text))
      if (json::isUTF8(Kernel))
        Kernels[Kernel] = Digest;
    if (!Kernels.empty() && json::isUTF8(Path))
      Sources[Path] = std::move(Kernels);
  }
  return Sources;
}

Expected<int> runProfile(CommandLine &Line) {
  cl::opt<std::string> Run("run", cl::desc("Runs the program, as it is built"),
                           cl::value_desc("CMD"), Line.own());
  cl::opt<std::string> Seconds(
      "seconds", cl::desc("Stop it so long after its first launch"),
      cl::value_desc("N"), Line.own());
  Handover Runner(Line, Job::Profiling);
  if (Error Failure = Line.parseOwn())
    return Failure;
  if (Run.empty() && !Runner.exports())
    return createStringError("profile needs --run CMD");
  if (double Limit = 0;
      Seconds.getNumOccurrences() &&
      !(to_float(Seconds, Limit) && Limit > 0 && std::isfinite(Limit)))
    return createStringError("--seconds must be a number above 0");
  std::vector<std::string> Arguments;
  for (const auto *Text : {&Run, &Seconds})
    if (!Text->empty())
      Arguments.push_back(("--" + Text->ArgStr + "=" + Text->getValue()).str());

  auto Bundle = Runner.prepare(std::move(Arguments));
  if (!Bundle)
    return Bundle.takeError();
  auto Sources = describeSources(*Bundle);
  if (!Sources)
    return Sources.takeError();
  // The machine that measures may have a toolkit where this one has none.
  std::string Nvcc = "nvcc";
  if (Expected<const Toolkit &> Cuda = findToolkit({}))
    Nvcc = Cuda->Nvcc;
  else
    consumeError(Cuda.takeError());
  if (Error Failure = writeRunner(
          *Bundle, Job::Profiling,
          json::Object{{"nvcc", Nvcc}, {"sources", std::move(*Sources)}}))
    return Failure;
  return Runner.finish(*Bundle);
}

} // namespace cuahead
