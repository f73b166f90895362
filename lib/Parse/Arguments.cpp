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
      "-fcuda-allow-variadic-functions", "-fdeclspec",
      "-D__CUDA_ARCH_LIST__=" + List, "-include", DialectHeader.str());
  // Clang's wrapper needs to set __CUDACC__ itself.
  for (const std::string &Macro :
       Pass == HostPass ? Cuda.HostMacros : Cuda.DeviceMacros)
    if (Macro != "__CUDACC__")
      Arguments.push_back("-D" + Macro);
  // Set by hand, so that an architecture newer than Clang is no obstacle.
  if (Pass == HostPass)
    Arguments.push_back("--cuda-host-only");
  else
    append_values(Arguments, "--cuda-device-only", "-U__CUDA_ARCH__",
                  formatv("-D__CUDA_ARCH__={0}", Pass.Number * 10));
  if (auto Own = Cuda.FeatureMacros.find(Pass); Own != Cuda.FeatureMacros.end())
    for (const std::string &Macro : Own->second)
      Arguments.push_back("-D" + Macro);
}

/// In nvcc's order: its main folder is an `-I`, unless a flag names it too.
static void addFlagsAndFolders(std::vector<std::string> &Arguments,
                               const Translation &Flags, const Toolkit &Cuda) {
  append_values(Arguments, "-nostdlibinc", "-isystem", DialectFolder.str());
  for (const std::string &Folder : Cuda.CxxIncludes)
    append_values(Arguments, "-stdlib++-isystem", Folder);
  for (const std::string &Folder : Cuda.CIncludes)
    append_values(Arguments, "-idirafter", Folder);
  const std::vector<std::string> &Given = Flags.ClangFlags;
  if (none_of(zip(Given, drop_begin(Given, !Given.empty())), [&](auto Pair) {
        auto [Option, Folder] = Pair;
        return Option == "-isystem" &&
               sys::fs::equivalent(Folder, Cuda.Includes.front());
      }))
    append_values(Arguments, "-isystem", Cuda.Includes.front());
  append_range(Arguments, Given);
  for (const std::string &Folder : drop_begin(Cuda.Includes))
    append_values(Arguments, "-isystem", Folder);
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

  addFlagsAndFolders(Arguments, Flags, Cuda);
  Arguments.push_back(Compile.File);
  return Arguments;
}

} // namespace cuahead
