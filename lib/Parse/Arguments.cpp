#include "Parse/Arguments.h"
#include "Support/Path.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuahead {

/// A self-contained installation carries Clang's own headers.
static std::string findClangResources() {
  std::string Executable = sys::fs::getMainExecutable(
      "", reinterpret_cast<void *>(&findClangResources));
  std::string Bundled =
      joinPath(sys::path::parent_path(Executable), "../lib/cuahead/clang");
  return sys::fs::exists(Bundled) ? Bundled : CUAHEAD_CLANG_RESOURCES;
}

static const std::string &clangResources() {
  static const std::string Folder = findClangResources();
  return Folder;
}

bool isPlatformHeader(Name File, const Toolkit &Cuda) {
  static const Regex Standard(
      R"(/include/([^/]*/)?c\+\+/|/usr/include/([^/]*-linux-[^/]*/)?)"
      R"(((asm|asm-generic|bits|gnu|linux|sys)/|[^/]*\.h$))");
  auto Holds = [&](StringRef Folder) {
    return isUnder(File.text(), realPath(Folder).text());
  };
  return Standard.match(File.text()) || Holds(clangResources()) ||
         any_of(Cuda.Includes, Holds);
}

std::vector<Architecture> architecturesOf(const Translation &Flags,
                                          const Toolkit &Cuda) {
  return Flags.Architectures.empty()
             ? std::vector<Architecture>{{Cuda.DefaultArchitecture}}
             : Flags.Architectures;
}

std::vector<Architecture> passesOf(const Translation &Flags,
                                   const Toolkit &Cuda) {
  std::vector<Architecture> Passes = architecturesOf(Flags, Cuda);
  std::reverse(Passes.begin(), Passes.end());
  Passes.push_back(HostPass);
  return Passes;
}

static void addCudaArguments(std::vector<std::string> &Arguments,
                             const Translation &Flags, const Toolkit &Cuda,
                             Architecture Pass) {
  std::string List;
  for (Architecture Each : architecturesOf(Flags, Cuda))
    List += (List.empty() ? "" : ",") + std::to_string(Each.Number * 10);
  append_values(
      Arguments, "-xcuda", "-std=gnu++17", "-nocudainc", "-nocudalib",
      "--cuda-path=" + DialectFolder.str(), "--cuda-gpu-arch=sm_90",
      // Lets kernels launch kernels, and picks today's launch interface.
      "-fgpu-rdc", "-Xclang", "-target-sdk-version=12.0", "-Xclang",
      "-fcuda-allow-variadic-functions", "-fdeclspec", "-D__NVCC__",
      "-D__CUDA_ARCH_LIST__=" + List,
      formatv("-D__CUDACC_VER_MAJOR__={0}", Cuda.Major),
      formatv("-D__CUDACC_VER_MINOR__={0}", Cuda.Minor),
      formatv("-D__CUDACC_VER_BUILD__={0}", Cuda.Build),
      formatv("-D__CUDA_API_VER_MAJOR__={0}", Cuda.Major),
      formatv("-D__CUDA_API_VER_MINOR__={0}", Cuda.Minor), "-include",
      DialectHeader.str());
  // Set by hand, so that an architecture newer than Clang is no obstacle.
  if (Pass == HostPass)
    Arguments.push_back("--cuda-host-only");
  else
    append_values(Arguments, "--cuda-device-only", "-U__CUDA_ARCH__",
                  formatv("-D__CUDA_ARCH__={0}", Pass.Number * 10));
  if (Pass.Uses != Architecture::Features::Portable)
    Arguments.push_back(
        formatv("-D__CUDA_ARCH_FAMILY_SPECIFIC__={0}", Pass.Number * 10));
  if (Pass.Uses == Architecture::Features::OfOneGpu)
    append_values(Arguments,
                  formatv("-D__CUDA_ARCH_SPECIFIC__={0}", Pass.Number * 10),
                  formatv("-D__CUDA_ARCH_FEAT_SM{0}_ALL", Pass.Number));
  if (Flags.Relocatable)
    Arguments.push_back("-D__CUDACC_RDC__");
  if (Flags.ExtendedLambda)
    Arguments.push_back("-D__CUDACC_EXTENDED_LAMBDA__");
  if (Flags.RelaxedConstexpr)
    Arguments.push_back("-D__CUDACC_RELAXED_CONSTEXPR__");
}

std::vector<std::string> clangArguments(const Command &Compile,
                                        const Translation &Flags,
                                        const Toolkit &Cuda,
                                        Architecture Pass) {

  // -w would leave the warnings that Clang alone makes errors of.
  std::vector<std::string> Arguments = {
      "/usr/bin/clang",  "-fsyntax-only",          "-Wno-everything",
      "-ferror-limit=5", "-fno-caret-diagnostics", "-fno-spell-checking",
      "-resource-dir",   clangResources()};
  if (Compile.Dialect == Language::Cuda)
    addCudaArguments(Arguments, Flags, Cuda, Pass);
  else
    Arguments.push_back(Compile.Dialect == Language::C ? "-xc" : "-xc++");
  append_range(Arguments, Flags.ClangFlags);
  append_values(Arguments, "-isystem", DialectFolder.str());
  for (const std::string &Folder : Cuda.Includes)
    append_values(Arguments, "-isystem", Folder);
  Arguments.push_back(Compile.File);
  return Arguments;
}

} // namespace cuahead
