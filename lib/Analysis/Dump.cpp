#include "Analysis/Dump.h"
#include "Analysis/Access.h"
#include "Analysis/Functions.h"
#include "Parse/Arguments.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

static void dump(const Expr *Object, const Body &Code, raw_ostream &Out) {
  std::optional<CountedLoop> Counted = countedLoopAround(Object, Code);
  std::optional<LoopValues> Values;
  if (Counted)
    Values.emplace(Code, Counted->Node, Counted->Counter.Variable);
  Indices Seen(Code, Values ? &*Values : nullptr);
  Access Made = Seen.describe(Object);
  Out << formatv("  {0} {1}: {2} + {3}",
                 !Made.Stores ? "load"
                 : Made.Loads ? "update"
                              : "store",
                 Code.Source.quote(Object), Made.Base.Spelling.text(),
                 Made.Offset.Value.str());
  if (Made.Offset.ExactBits < 64)
    Out << ", modulo 2^" << Made.Offset.ExactBits;
  if (Made.Offset.Holds != Certainty::Fixed)
    Out << ", in this instance";
  if (!Made.Offset.Regular)
    Out << ", irregular";
  if (auto Stride = Counted ? Seen.strideOf(Made, *Counted) : std::nullopt)
    Out << ", stride " << *Stride;
  Out << '\n';
}

Error dumpAccesses(const Command &Compile, raw_ostream &Out) {
  Expected<const Toolkit &> Cuda = findToolkit(Compile);
  if (!Cuda)
    return Cuda.takeError();
  Translation Flags = translateFlags(Compile);
  PassRecord Record = runPass(
      {clangArguments(Compile, Flags, *Cuda, passesOf(Flags, *Cuda).front()),
       Compile.Directory, *Cuda, Files()},
      [&](ASTContext &Context, const PassRecord &Read) {
        InactiveText AllCompiled;
        SourceText Source(Context, Read, AllCompiled);
        Bodies Indexed(Source, /*InstancesKnown=*/false);
        for (const FunctionDecl *Each :
             findUserDeclarations(Source).Functions) {
          if (!runsOnDevice(*Each) || Each->isImplicit() ||
              SourceText::isHelper(*Each))
            continue;
          Out << "function " << plainName(*Each) << '\n';
          const Body &Code = Indexed.of(*Each);
          for (const Expr *Object : accessesIn(Each->getBody(), Code))
            dump(Object, Code, Out);
        }
      });
  return Record.Errors.empty() ? Error::success()
                               : createStringError(Record.Errors.front().Text);
}

} // namespace cuahead
