#include "Nvcc/OptionTable.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {

static constexpr unsigned List = Valued | Listed;

// Options that take no value and need no attention are left out.
static const KnownOption Table[] = {
    // What the source means.
    {"-I", "--include-path", List | Path | Shared},
    {"-isystem", "--system-include", List | Path | Shared},
    {"-include", "--pre-include", List | Path | Shared},
    {"-D", "--define-macro", List | Shared},
    {"-U", "--undefine-macro", List | Shared},
    {"-std", "--std", Valued | Shared},
    {"-x", "--x", Valued | Shared},
    {"-Xcompiler", "--compiler-options", List},
    {"-optf", "--options-file", List},
    {"-ccbin", "--compiler-bindir", Valued | Path},
    {"-rdc", "--relocatable-device-code", Valued},
    {"-extended-lambda", "--extended-lambda"},
    {"-expt-extended-lambda", "--expt-extended-lambda"},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr"},
    {"-default-stream", "--default-stream", Valued},
    {"-ftemplate-depth", "--ftemplate-depth", Valued | Shared},
    {"-G", "--device-debug"},
    {"-ewp", "--extensible-whole-program"},

    // How device code is compiled.
    {"-arch", "--gpu-architecture", Valued},
    {"-code", "--gpu-code", Valued},
    {"-gencode", "--generate-code", Valued},
    {"-O", "--optimize", Valued},
    {"-Ofc", "--Ofast-compile", Valued},
    {"-dopt", "--dopt", Valued},
    {"-m", "--machine", Valued},
    {"-Xptxas", "--ptxas-options", Valued},
    {"-Xcudafe", "--cudafe-options", Valued},
    {"-Xcicc", "--cicc-options", Valued},
    {"-e", "--entries", Valued},
    {"-maxrregcount", "--maxrregcount", Valued},
    {"-ftz", "--ftz", Valued},
    {"-prec-div", "--prec-div", Valued},
    {"-prec-sqrt", "--prec-sqrt", Valued},
    {"-fmad", "--fmad", Valued},
    {"-ldir", "--libdevice-directory", Valued | Path},
    {"-target-dir", "--target-directory", Valued},
    {"-split-compile", "--split-compile", Valued},
    {"-split-compile-extended", "--split-compile-extended", Valued},
    {"-jtd", "--jump-table-density", Valued},
    {"-sanitize", "--sanitize", Valued},
    {"-frandom-seed", "--frandom-seed", Valued},
    {"-device-stack-protector", "--device-stack-protector", Valued},
    {"-static-global-template-stub", "--static-global-template-stub", Valued},
    {"-device-entity-has-hidden-visibility",
     "--device-entity-has-hidden-visibility", Valued},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", Valued},
    {"-Werror", "--Werror", Valued},
    {"-diag-error", "--diag-error", Valued},
    {"-diag-suppress", "--diag-suppress", Valued},
    {"-diag-warn", "--diag-warn", Valued},

    // Phases.
    {"-c", "--compile", Output | Shared},
    {"-dc", "--device-c", Output},
    {"-dw", "--device-w", Output},
    {"-cuda", "--cuda", Output},
    {"-cubin", "--cubin", Output},
    {"-fatbin", "--fatbin", Output},
    {"-ptx", "--ptx", Output},
    {"-optix-ir", "--optix-ir", Output},
    {"-ltoir", "--ltoir", Output},
    {"-E", "--preprocess", Output | Shared},
    {"-M", "--generate-dependencies", Output | Shared},
    {"-MM", "--generate-nonsystem-dependencies", Output | Shared},
    {"-dlink", "--device-link", Output},
    {"-link", "--link", Output},
    {"-lib", "--lib", Output},
    {"-run", "--run", Output},
    {"-dryrun", "--dryrun", Output},
    {"-clean", "--clean-targets", Output},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", Output},

    // Outputs.
    {"-o", "--output-file", Valued | Path | Output | Shared},
    {"-odir", "--output-directory", Valued | Path | Output},
    {"-MD", "--generate-dependencies-with-compile", Output | Shared},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", Output | Shared},
    {"-MP", "--generate-dependency-targets", Output | Shared},
    {"-MF", "--dependency-output", Valued | Path | Output | Shared},
    {"-MT", "--dependency-target-name", Valued | Output | Shared},
    {"-keep", "--keep", Output},
    {"-save-temps", "--save-temps", Output},
    {"-keep-dir", "--keep-dir", Valued | Output},
    {"-objtemp", "--objdir-as-tempdir", Output},
    {"-time", "--time", Valued | Output},
    {"-fdevice-time-trace", "--fdevice-time-trace", Valued | Output},
    {"-opt-info", "--optimization-info", Valued | Output},
    {"-brief-diag", "--brief-diagnostics", Valued | Output},
    {"-compress-mode", "--compress-mode", Valued | Output},
    {"-v", "--verbose", Output},
    {"-t", "--threads", Valued | Output},
    {"-run-args", "--run-args", Valued | Output},

    // Linking.
    {"-l", "--library", Valued | Output | Shared},
    {"-L", "--library-path", Valued | Output | Shared},
    {"-shared", "--shared", Output},
    {"-dlto", "--dlink-time-opt", Output},
    {"-lto", "--lto", Output},
    {"-gen-opt-lto", "--gen-opt-lto", Output},
    {"-cudart", "--cudart", Valued | Output},
    {"-cudadevrt", "--cudadevrt", Valued | Output},
    {"-arbin", "--archiver-binary", Valued | Output},
    {"-hls", "--host-linker-script", Valued | Output},
    {"-Xlinker", "--linker-options", Valued | Output | Shared},
    {"-Xarchive", "--archive-options", Valued | Output},
    {"-Xnvlink", "--nvlink-options", Valued | Output},
    {"-Xfatbin", "--fatbin-options", Valued | Output},

    // GCC and Clang.
    {"-iquote", "", Valued | Path | HostOnly},
    {"-idirafter", "", Valued | Path | HostOnly},
    {"-imacros", "", Valued | Path | HostOnly},
    {"-isysroot", "", Valued | Path | HostOnly},
    {"--sysroot", "", Valued | Path | HostOnly},
    {"-MQ", "", Valued | HostOnly | Ignored},
    {"-Xclang", "", Valued | HostOnly | Ignored},
    {"-Xassembler", "", Valued | HostOnly | Ignored},
    {"-Xpreprocessor", "", Valued | HostOnly},
    {"-target", "", Valued | HostOnly | Ignored},
    {"--param", "", Valued | HostOnly | Ignored},
};

/// Whether the value may follow the name with nothing between.
static bool joinsValue(const KnownOption &Known, bool Host) {
  return is_contained({"-I", "-D", "-U", "-l", "-L", "-O"}, Known.Short) ||
         (Host && is_contained({"-isystem", "-iquote", "-idirafter", "-x"},
                               Known.Short));
}

MatchedOption matchOption(StringRef Word, bool Host) {
  static const KnownOption ClangArchitecture = {"-arch", "", Valued};
  auto [Spelled, Value] = Word.split('=');
  if (Host && is_contained({"--cuda-gpu-arch", "--offload-arch"}, Spelled))
    return {&ClangArchitecture, Value};

  auto Options = make_filter_range(Table, [&](const KnownOption &Known) {
    return !Host || Known.has(Shared) || Known.has(HostOnly);
  });
  for (const KnownOption &Known : Options)
    if (!Spelled.empty() && (Spelled == Known.Short || Spelled == Known.Long))
      return {&Known, Spelled == Word ? std::nullopt : std::optional(Value)};
  // nvcc's own `-lineinfo` is no library.
  if (Word == "-lineinfo")
    return {};
  for (const KnownOption &Known : Options)
    if (joinsValue(Known, Host) && Word.starts_with(Known.Short))
      return {&Known, Word.drop_front(Known.Short.size())};
  return {};
}

bool changesMeaningOnHost(StringRef Flag) {
  static constexpr StringRef Prefixes[] = {"-march=",
                                           "-mavx",
                                           "-msse",
                                           "-mssse",
                                           "-mfma",
                                           "-mf16c",
                                           "-mbmi",
                                           "-mpopcnt",
                                           "-pthread",
                                           "-fopenmp",
                                           "-funsigned-char",
                                           "-fsigned-char",
                                           "-fno-exceptions",
                                           "-fno-rtti",
                                           "-fms-extensions",
                                           "-fshort-enums",
                                           "-fshort-wchar",
                                           "-fpack-struct",
                                           "-fwrapv",
                                           "-fchar8_t",
                                           "-fno-char8_t",
                                           "-fno-strict-aliasing",
                                           "-ffast-math",
                                           "-ffinite-math-only",
                                           "-Ofast",
                                           "-fPIC",
                                           "-fpic"};
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Flag.starts_with(Prefix); });
}

bool onlySetsMacrosOnHost(StringRef Flag) {
  static constexpr StringRef Prefixes[] = {"-O",
                                           "-m",
                                           "-fsanitize=",
                                           "-fno-sanitize=",
                                           "-fstack-protector",
                                           "-fno-stack-protector",
                                           "-fcf-protection",
                                           "-fPIE",
                                           "-fpie",
                                           "-fno-PI",
                                           "-fno-pi",
                                           "-fno-inline",
                                           "-fno-math-errno",
                                           "-fno-trapping-math"};
  // These are nvcc's own, or take the next word.
  static constexpr StringRef Others[] = {"-m64", "-max", "-min", "-mllvm"};
  auto Starts = [&](StringRef Prefix) { return Flag.starts_with(Prefix); };
  return any_of(Prefixes, Starts) && none_of(Others, Starts) &&
         !changesMeaningOnHost(Flag);
}

bool changesNvccMacros(StringRef Option) {
  return is_contained({"-ccbin", "-O", "-G", "-rdc", "-ewp", "-default-stream",
                       "-extended-lambda", "-expt-extended-lambda",
                       "-expt-relaxed-constexpr", "-target-dir"},
                      Option);
}

} // namespace cuahead
