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
// Where batches have a condition, a second pass runs the rest as it was
// written:
//   for (int i = t, batch = 4; batch > 0; batch /= 4)
//     while (i < n && (batch == 1 || CONDITION)) {
#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Hoisting.h"

using namespace llvm;

namespace cuahead {
namespace {

class BatchWriter {
public:
  BatchWriter(const LoopDraft &Drafted, const LoopFreedom &Freedom,
              unsigned Distance, const Text &When)
      : Drafted(Drafted), Freedom(Freedom), Count(std::to_string(Distance)),
        Condition(conditionWith(When)),
        Hoisted(Drafted, Form::Batch, Freedom.Batchable, lateLoads()) {}

  Edits run() {
    auto NamesHelper = [](const Text &Spelled) {
      return any_of(Spelled.Pieces, [](const Piece &Each) {
        return StringRef(Each.Literal).contains("cuahead::");
      });
    };
    bool UsesHelpers = Drafted.OnHostToo || NamesHelper(Condition) ||
                       any_of(Freedom.Batchable, [&](unsigned Index) {
                         return NamesHelper(Drafted.Streams[Index].BatchType);
                       });
    if (Condition.empty())
      return Drafted.replace(header() + batch(0), UsesHelpers);
    const std::string &Size = Drafted.BatchName;
    return Drafted.replaceWithPasses(
        Size + " = " + Count + "; " + Size + " > 0; " + Size +
            " /= " + (Count == "1" ? "2" : Count),
        [&](unsigned Depth) {
          return Text(Drafted.line(Depth + 1) + "while (") + Drafted.Test +
                 (" && (" + Size + " == 1 || ") + Condition + "))" +
                 Drafted.brace(Depth + 1) + batch(Depth + 1);
        },
        UsesHelpers);
  }

private:
  /// The loop's own, without its updates.
  Text header() const {
    const Span &Header = Drafted.Header;
    if (!Drafted.Updates)
      return Text(Header) + Drafted.brace(0);
    Text Written = Text(Span{Header.File, Header.Begin, Drafted.Test.End}) +
                   ";" + Span{Header.File, Drafted.Updates->End, Header.End} +
                   Drafted.brace(0);
    for (const Span &Comment : Drafted.Comments)
      if (Comment.Begin >= Drafted.Test.End &&
          Comment.End <= Drafted.Updates->Begin)
        Written += Text(Drafted.line(1)) + Comment;
    return Written;
  }

  /// What follows the opening brace of a loop at that depth.
  Text batch(unsigned Depth) {
    std::string Line = Drafted.line(Depth + 1);
    Text Written = loads(Depth + 1);
    const Accumulator *Sum =
        Freedom.Held ? &*Drafted.Stores[*Freedom.Held].Sum : nullptr;
    if (Sum) {
      Written += Text(Line + Sum->Type + " " + Sum->Variable + " = ") +
                 Sum->Uses.front() + ";";
      for (const Span &Use : Sum->Uses)
        Hoisted.Made[Use] = Sum->Variable;
    }
    Written += innerHeader(Drafted.Updates ? std::vector<Text>{*Drafted.Updates}
                                           : std::vector<Text>(),
                           Depth + 1) +
               copyWith(Hoisted.Made, {Drafted.Body.File, Drafted.Header.End,
                                       Drafted.Body.End})
                   .indented(Drafted.steps(Depth + 1));
    if (Sum)
      Written += Text(Line) + Sum->Uses.front() + (" = " + Sum->Variable + ";");
    return Written + (Drafted.line(Depth) + "}");
  }

  /// With a batch of one, these are loaded where they were.
  std::set<unsigned> lateLoads() const {
    std::set<unsigned> Late;
    for (const OverlapTest &Each : Freedom.Tests)
      if (Each.Late)
        Late.insert(Each.Loaded);
    return Late;
  }

  Text conditionWith(const Text &When) const {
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
    if (!When.empty())
      Tests.push_back(When);
    for (const std::vector<Text> &Accesses : make_second_range(ByStore))
      Tests.push_back("cuahead::apart<" + Count + ">(" + join(Accesses, ", ") +
                      ")");
    Text All = join(Tests, " && ");
    bool Chained = any_of(
        All.Pieces, [](const Piece &Each) { return Each.Literal == " && "; });
    return Chained ? "(" + All + ")" : All;
  }

  /// nvcc keeps the arrays in registers only if it sees a constant bound.
  Text innerHeader(std::vector<Text> Updates, unsigned Depth) const {
    const std::string &Slot = Drafted.SlotName;
    Updates.insert(Updates.begin(), "++" + Slot);
    return Text(Drafted.unrolled(Depth) + "for (int " + Slot + " = 0; " + Slot +
                " < " + Count + " && " +
                (Condition.empty()
                     ? ""
                     : Slot + " < " + Drafted.BatchName + " && ")) +
           Drafted.Test + "; " + join(Updates, ", ") + ")";
  }

  /// The declarations, the loop that fills them, and the way back to its start.
  Text loads(unsigned Depth) const {
    std::string Line = Drafted.line(Depth);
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
        Statements[Each] = Text(Each).indented(Drafted.steps(Depth));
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
          Load.guarded()
              ? "if (" + Load.Test + (")" + Drafted.line(Depth + 2)) + Fill
              : Fill;
      OneLine &= !Load.guarded();
    }
    OneLine &= Statements.size() == 1;
    auto Stepping = make_second_range(Updates);
    Text Loop = innerHeader({Stepping.begin(), Stepping.end()}, Depth);
    Loop += OneLine ? "" : Drafted.brace(Depth);
    for (const Text &Each : make_second_range(Statements))
      Loop += Text(Drafted.line(Depth + 1)) + Each;
    return Before + Loop + (OneLine ? "" : Line + "}") + After;
  }

  const LoopDraft &Drafted;
  const LoopFreedom &Freedom;
  const std::string Count;
  const Text Condition;
  Hoisting Hoisted;
};

} // namespace

Edits loadInBatches(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                    unsigned Distance, const Text &When) {
  return BatchWriter(Drafted, Freedom, Distance, When).run();
}

} // namespace cuahead
