#include "CommandLine.h"
#include "Driver/Settings.h"
#include "Rules/Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {

/// Names the nearest right option, and nvcc's flags for what they are.
static Error checkSpelling(ArrayRef<const char *> Words,
                           const cl::SubCommand &Subcommand) {
  std::vector<std::string> Known;
  for (const auto &[Spelling, Option] : Subcommand.OptionsMap)
    if (Option->getOptionHiddenFlag() == cl::NotHidden)
      Known.push_back((Spelling.size() == 1 ? "-" : "--") + Spelling.str());
  sort(Known);
  bool IsValue = false;
  for (StringRef Word : Words) {
    if (std::exchange(IsValue, false) || !Word.starts_with("-"))
      continue;
    StringRef Spelling = Word.split('=').first;
    if (auto *Option = Subcommand.OptionsMap.lookup(Spelling.ltrim('-'))) {
      IsValue = Spelling == Word &&
                Option->getValueExpectedFlag() == cl::ValueRequired;
      continue;
    }
    if (Word.starts_with("-j"))
      continue;
    for (StringRef Prefix : {"-I", "-D", "-O", "-arch", "-gencode", "-std"})
      if (Word.starts_with(Prefix))
        return createStringError("unknown option '" + Word +
                                 "'; nvcc's flags go after '--'");
    return chooseFrom(SmallVector<StringRef>(Known.begin(), Known.end()),
                      Spelling, "option")
        .takeError();
  }
  return Error::success();
}

Error CommandLine::parseDeclared(ArrayRef<const char *> Own) {
  if (Error Failure = checkSpelling(Own.drop_front(2), Subcommand))
    return Failure;
  std::string Problem;
  raw_string_ostream Problems(Problem);
  if (!cl::ParseCommandLineOptions(Own.size(), Own.data(), "", &Problems))
    return createStringError(Problem.empty() ? "the options are not valid"
                                             : StringRef(Problem).trim());
  return Error::success();
}

Expected<Options> CommandLine::parseOptions(ArrayRef<const char *> Own) {
  cl::list<std::string> Paths(cl::Positional,
                              cl::desc("[PATH...] [-- NVCC_FLAGS...]"), own());
  cl::opt<std::string> Database("p",
                                cl::desc("The folder of compile_commands.json"),
                                cl::value_desc("DIR"), own());
  cl::opt<unsigned> Jobs("j", cl::desc("Parallel jobs (default: all cores)"),
                         cl::value_desc("N"), cl::Prefix, own());
  std::string RulesHelp =
      "Any of " + join(ruleNames(), ", ") + " (default: all)";
  cl::opt<std::string> Rules("rules", cl::desc(RulesHelp),
                             cl::value_desc("A,B"), own());
  cl::opt<std::string> Distance(
      "prefetch-distance",
      cl::desc("Iterations ahead (default: chosen per loop)"),
      cl::value_desc("N"), own());
  cl::opt<std::string> Into("prefetch-into",
                            cl::desc("auto, registers, batch, l2 or l1"),
                            cl::value_desc("PLACE"), own());
  cl::opt<std::string> Loops(
      "prefetch-loops",
      cl::desc("auto: those expected to gain; all: wherever it is legal"),
      cl::value_desc("WHICH"), own());
  cl::opt<bool> WholeProgram(
      "whole-program",
      cl::desc("Nothing outside these sources calls into them"), own());
  cl::list<std::string> Promised(
      "assume-no-alias",
      cl::desc("Promise that launches which cannot be seen pass separate "
               "buffers"),
      cl::value_desc("KERNEL,..."), cl::ValueOptional, own());
  cl::opt<bool> NoVerify("no-verify",
                         cl::desc("Skip the check of edits with nvcc"), own());

  cl::opt<bool> NoProfile(
      "no-profile", cl::desc("Ignore what 'cuahead profile' stored"), own());

  cl::opt<bool> Unguarded(
      "unguarded",
      cl::desc("For tests: leave the rules' own checks to the validator"),
      cl::Hidden, own());

  if (Error Failure = parseDeclared(Own))
    return Failure;

  Options Given{.Paths = Paths,
                .Database = Database,
                .Jobs = Jobs,
                .UsesProfile = !NoProfile,
                .Guarded = !Unguarded};
  for (const auto *Setting : {&Rules, &Distance, &Into, &Loops})
    if (Setting->getNumOccurrences())
      if (Error Failure =
              readSetting(Setting->ArgStr, *Setting, Given.Settings))
        return Failure;
  if (WholeProgram.getNumOccurrences())
    Given.WholeProgram = WholeProgram;
  if (NoVerify.getNumOccurrences())
    Given.Verify = !NoVerify;
  // An empty list, as from an unset shell variable, promises nothing.
  if (is_contained(Own, StringRef("--assume-no-alias")) ||
      is_contained(Own, StringRef("-assume-no-alias")))
    Given.Settings.AssumeNoAlias = true;
  for (StringRef Kernels : Promised)
    for (StringRef Kernel : split(Kernels, ','))
      if (!Kernel.empty())
        Given.PromisedKernels.insert(Kernel.str());
  return Given;
}

std::vector<std::string> CommandLine::expandedWords() const {
  BumpPtrAllocator Storage;
  SmallVector<const char *> Expanded(Words.drop_front());
  // Parsing reports a file that cannot be read.
  consumeError(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Expanded));
  return {Expanded.begin(), Expanded.end()};
}

Expected<Options> CommandLine::parse() {
  auto Own = Words.take_until([](StringRef Word) { return Word == "--"; });
  auto Given = parseOptions(Own);
  if (Given && Own.size() < Words.size())
    append_range(Given->NvccFlags, Words.drop_front(Own.size() + 1));
  return Given;
}

Expected<Options> CommandLine::parseBefore(std::vector<std::string> &Program) {
  size_t End = 2;
  while (End < Words.size() && Words[End][0] == '-')
    End += is_contained({"-j", "-p"}, StringRef(Words[End])) ? 2 : 1;
  End = std::min(End, Words.size());
  append_range(Program, Words.drop_front(End));
  return parseOptions(Words.take_front(End).take_until(
      [](StringRef Word) { return Word == "--"; }));
}

} // namespace cuahead
