//   for (int i = t; i < n; i += step)
//     y[i] = f(x[i]);
// becomes
//   for (int i = t; i < n;) {
//     const int first = i;
//     float x_batch[4];
//     for (int k = 0; k < 4 && i < n; ++k, i += step)
//       x_batch[k] = x[i];
//     i = first;
//     for (int k = 0; k < 4 && i < n; ++k, i += step)
//       y[i] = f(x_batch[k]);
//   }
// The counter takes no value that it did not take before, so nothing overflows.
#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Hoisting.h"

using namespace llvm;

namespace cuahead {
namespace {

class BatchWriter {
public:
  BatchWriter(const LoopDraft &Drafted, const LoopFreedom &Freedom,
              unsigned Distance)
      : Drafted(Drafted), Freedom(Freedom), Count(std::to_string(Distance)),
        Hoisted(Drafted, Form::Batch, Freedom.Batchable, lateLoads()) {}

  Edits run() {
    const Span &Header = Drafted.Header;
    Text Written = Header;
    if (Drafted.Updates)
      Written = Text(Span{Header.File, Header.Begin, Drafted.Test.End}) + ";" +
                Span{Header.File, Drafted.Updates->End, Header.End};
    Written += Drafted.brace(0);
    for (const Span &Comment : Drafted.Comments)
      if (Drafted.Updates && Comment.Begin >= Drafted.Test.End &&
          Comment.End <= Drafted.Updates->Begin)
        Written += Text(Drafted.line(1)) + Comment;
    Written += overlapTest() + loads();

    const Accumulator *Sum =
        Freedom.Held ? &*Drafted.Stores[*Freedom.Held].Sum : nullptr;
    if (Sum) {
      Written +=
          Text(Drafted.line(1) + Sum->Type + " " + Sum->Variable + " = ") +
          Sum->Uses.front() + ";";
      for (const Span &Use : Sum->Uses)
        Hoisted.Made[Use] = Sum->Variable;
    }
    Written +=
        innerHeader(Drafted.Updates ? std::vector<Text>{*Drafted.Updates}
                                    : std::vector<Text>()) +
        copyWith(Hoisted.Made, {Header.File, Header.End, Drafted.Body.End})
            .indented(Drafted.IndentStep);
    if (Sum)
      Written += Text(Drafted.line(1)) + Sum->Uses.front() +
                 (" = " + Sum->Variable + ";");
    bool NamesTypes = any_of(Freedom.Batchable, [&](unsigned Index) {
      return StringRef(Drafted.Streams[Index].BatchType.Pieces.front().Literal)
          .starts_with("cuahead::");
    });
    return Drafted.replace(Written + (Drafted.line(0) + "}"),
                           NamesTypes || Drafted.OnHostToo ||
                               !Freedom.Tests.empty());
  }

private:
  /// With a batch of one, these are loaded where they were.
  std::set<unsigned> lateLoads() const {
    std::set<unsigned> Late;
    for (const OverlapTest &Each : Freedom.Tests)
      if (Each.Late)
        Late.insert(Each.Loaded);
    return Late;
  }

  Text overlapTest() const {
    if (Freedom.Tests.empty())
      return {};
    std::map<unsigned, std::vector<Text>> ByStore;
    for (const OverlapTest &Each : Freedom.Tests) {
      std::vector<Text> &Accesses = ByStore[Each.Stored];
      if (Accesses.empty())
        Accesses.push_back("cuahead::stores(" +
                           Drafted.Stores[Each.Stored].Motion + ")");
      Accesses.push_back(
          (Each.Late ? "cuahead::then_loads(" : "cuahead::loads(") +
          Drafted.Streams[Each.Loaded].Motion + ")");
    }
    std::vector<Text> Tests;
    for (const std::vector<Text> &Accesses : make_second_range(ByStore))
      Tests.push_back("cuahead::apart<" + Count + ">(" + join(Accesses, ", ") +
                      ")");
    return Text(Drafted.line(1) + "const int " + Drafted.BatchName + " = ") +
           join(Tests, " && ") + (" ? " + Count + " : 1;");
  }

  Text innerHeader(std::vector<Text> Updates) const {
    const std::string &Slot = Drafted.SlotName;
    Updates.insert(Updates.begin(), "++" + Slot);
    return Text(Drafted.unrolled(1) + "for (int " + Slot + " = 0; " + Slot +
                " < " + Count + " && " +
                (Freedom.Tests.empty()
                     ? ""
                     : Slot + " < " + Drafted.BatchName + " && ")) +
           Drafted.Test + "; " + join(Updates, ", ") + ")";
  }

  /// The declarations, the loop that fills them, and the way back to its start.
  Text loads() const {
    std::string Line = Drafted.line(1);
    bool Spelled = !StringRef(Drafted.CounterType).starts_with("decltype");
    Text Before = Line + "const " + (Spelled ? Drafted.CounterType : "auto") +
                  " " + Drafted.FirstName + " = " + Drafted.Counter + ";",
         After = Line + Drafted.Counter + " = " + Drafted.FirstName + ";";
    std::map<Span, Text> Updates = {{Drafted.Advance, Drafted.Advance}},
                         Statements;
    for (unsigned Index : Hoisted.Walkers) {
      const Walker &Walking = Drafted.Walkers[Index];
      if (advancesInLoad(Drafted, Walking))
        continue;
      Before += Line + "const auto " + Walking.FirstName + " = " +
                Walking.Spelling + ";";
      After += Line + Walking.Spelling + " = " + Walking.FirstName + ";";
      if (Walking.Removal)
        Statements[Walking.Update] = Text(Walking.Update) + ";";
      else
        Updates[Walking.Update] = Walking.Update;
    }
    for (unsigned Index : Hoisted.Locals)
      for (const Span &Each : Drafted.Locals[Index].Statements)
        Statements[Each] = Text(Each).indented(Drafted.IndentStep);
    bool OneLine = Statements.empty();
    for (unsigned Index : Freedom.Batchable) {
      const Stream &Load = Drafted.Streams[Index];
      const Span &Use = Load.Uses.front();
      if (Load.isLoadedOnce()) {
        Before += Text(Line) + Load.BatchType +
                  (" " + Load.BatchVariable + " = ") + Use + ";";
        continue;
      }
      Before += Text(Line) + Load.BatchType +
                (" " + Load.BatchVariable + "[" + Count + "];");
      Text Fill = Text(Load.BatchVariable + "[" + Drafted.SlotName + "] = ") +
                  Use + ";";
      Statements[Use] =
          Load.guarded() ? "if (" + Load.Test + (")" + Drafted.line(3)) + Fill
                         : Fill;
      OneLine &= !Load.guarded();
    }
    OneLine &= Statements.size() == 1;
    auto Stepping = make_second_range(Updates);
    Text Loop = innerHeader({Stepping.begin(), Stepping.end()});
    Loop += OneLine ? "" : Drafted.brace(1);
    for (const Text &Each : make_second_range(Statements))
      Loop += Text(Drafted.line(2)) + Each;
    return Before + Loop + (OneLine ? "" : Line + "}") + After;
  }

  const LoopDraft &Drafted;
  const LoopFreedom &Freedom;
  const std::string Count;
  Hoisting Hoisted;
};

} // namespace

Edits loadInBatches(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                    unsigned Distance) {
  return BatchWriter(Drafted, Freedom, Distance).run();
}

} // namespace cuahead
