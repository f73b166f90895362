// Decides which neighbouring accesses are joined, and writes them.
#include "Rules/Loops/Trips.h"
#include "Rules/Merge.h"
#include "Rules/Vectorize/Vectorize.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

class JoinWriter {
public:
  JoinWriter(ArrayRef<NeighbourGroup> Groups, const std::string &Joined) {
    for (const NeighbourGroup &Each : Groups) {
      const Stretch &Within = Each.Within;
      for (const auto &[Use, Offset] : Each.Uses)
        Made[Use] = Text(Each.Variable + "[") + Offset + "]";
      Text Declared = Text("auto " + Each.Variable +
                           (Each.Reads ? " = cuahead::load_neighbours<"
                                       : " = cuahead::neighbours<")) +
                      Each.Count + ">(" + Each.Array + ", " + Each.First +
                      (Joined.empty() ? ");" : ", " + Joined + ");");
      Added[{Within.Statements.Begin, Declarations}] +=
          Within.AtPragma ? Within.Line.substr(1) + Declared + "\n"
                          : Declared + Within.Line;
      if (Each.Writes)
        Added[{Within.Statements.End, Stores}] +=
            Within.Line + Each.Variable + ".store();";
      if (Within.Gap) {
        Added[{Within.Gap->Begin, Opening}] = Within.Opening;
        Added[{Within.Statements.End, Closing}] = Within.Closing;
        if (Within.Gap->Begin < Within.Gap->End)
          Made[*Within.Gap] = "";
      }
    }
  }

  Text copy(Span Rest) const {
    Text Written;
    for (const auto &[Place, New] : Added)
      if (Rest.Begin <= Place.first && Place.first <= Rest.End) {
        Written += copyWith(Made, {Rest.File, Rest.Begin, Place.first}) + New;
        Rest.Begin = Place.first;
      }
    return Written + copyWith(Made, Rest);
  }

private:
  /// The order of what is added at one place.
  enum Turn : uint8_t { Stores, Closing, Opening, Declarations };

  Cuts Made;
  std::map<std::pair<unsigned, Turn>, Text> Added;
};

/// Each group tests its own address.
Edits writeInPlace(ArrayRef<NeighbourGroup> Groups) {
  std::map<Span, bool> Stretches;
  for (const NeighbourGroup &Each : Groups) {
    Span Own = Each.Within.Statements;
    Own.Begin = Each.Within.Gap.value_or(Own).Begin;
    Stretches[Own] = !Each.Within.Gap;
  }
  Edits Changes;
  for (const auto &[Own, Whole] : Stretches)
    if (!Changes.empty() && Own.Begin <= Changes.back().Range.End)
      Changes.back().Range.End = std::max(Changes.back().Range.End, Own.End);
    else
      Changes.push_back({Own, {}, /*UsesHelpers=*/true, /*LaidOut=*/Whole});
  JoinWriter Writer(Groups, "");
  for (Edit &Each : Changes)
    Each.Replacement = Writer.copy(Each.Range);
  return Changes;
}

/// From the pragma to the brace. nvcc compiles the body once for each pass.
Text openPasses(const TwoPasses &Loop, unsigned Depth, unsigned Kept) {
  Text Written = Depth ? "{" : "";
  if (Loop.Init && !Loop.InitIsInt)
    Written += Text(Loop.line(1)) + *Loop.Init + ";";
  for (const Span &Comment : Loop.Comments)
    if (Comment.Begin < Kept && !(Loop.Init && Loop.Init->contains(Comment)))
      Written += Text(Loop.line(Depth)) + Comment;
  const std::string &Joined = Loop.JoinedName;
  return Written + (Loop.unrolled(Depth) + "for (") +
         (Loop.InitIsInt ? Text(*Loop.Init) + ", " : "int ") +
         (Joined + " = 1; " + Joined + " >= 0; --" + Joined + ")" +
          Loop.brace(Depth));
}

/// A test in each iteration would keep nvcc from batching the loop's loads.
Edits writeInPasses(const TwoPasses &Loop, ArrayRef<NeighbourGroup> Groups) {
  unsigned Kept = Loop.Init ? Loop.Test.Begin : Loop.Header.Begin;
  unsigned Depth = (Loop.Init && !Loop.InitIsInt) || !Loop.StartsLine;
  std::vector<Text> Tests = {Loop.Test};
  for (const NeighbourGroup &Each : Groups)
    append_range(Tests, Each.Alignment);
  Text Rest = JoinWriter(Groups, Loop.JoinedName)
                  .copy({Loop.Body.File, Kept, Loop.Body.End});
  std::string Deeper = Loop.steps(Depth + 2);
  for (Piece &Each : Rest.Pieces)
    Each.Literal = llvm::join(split(Each.Literal, '\n'), "\n" + Deeper);

  Edits Changes = Loop.replace(
      openPasses(Loop, Depth, Kept) +
          (Loop.line(Depth + 1) + "if (!" + Loop.JoinedName + " || (") +
          join(Tests, " && ") +
          ("))" + Loop.line(Depth + 2) + (Loop.Init ? "for (; " : "")) +
          std::move(Rest).indented(Deeper) +
          (Loop.line(Depth) + "}" + (Depth ? Loop.line(0) + "}" : "")),
      /*UsesHelpers=*/true);
  // The text starts with a line break, for the sake of its pragma.
  if (Edit &Whole = Changes.front(); !Depth) {
    Whole.Range.Begin -= Loop.Indent.size();
    Whole.Replacement.Pieces[1].Literal.erase(0, 1);
  }
  return Changes;
}

int64_t lanesOf(const NeighbourGroup &Group) {
  return Group.Size > 0 && PackBytes % Group.Size == 0
             ? std::min(Group.Elements & -Group.Elements,
                        PackBytes / Group.Size)
             : 1;
}

/// The others come along only with one of these. nvcc batches the loads of a
/// loop with a constant step, which leaves a gain only for narrow elements.
bool gains(const NeighbourGroup &Group, const JoinDraft &Drafted) {
  return lanesOf(Group) >= 4 &&
         (Group.Size <= 2 || !Drafted.Loop || !Drafted.Loop->Step.asConstant());
}

Answer mayJoin(const NeighbourGroup &Group, const Proof &Prover) {
  if (Group.Unjoinable)
    return refuted(*Group.Unjoinable);
  Answer All;
  for (const Claim &Needed : Group.Claims)
    All &= Prover.decide(Needed);
  if (All.holds() && lanesOf(Group) == 1)
    return refuted(
        {Group.Claims.front().Subject,
         "16 bytes hold no whole number of its elements, or only one"});
  return All;
}

/// Each thread takes the pass that its own addresses allow, so none may wait
/// for another in the loop.
bool mayRunInPasses(const JoinDraft &Drafted, const Proof &Prover) {
  return Drafted.Loop &&
         !Prover.eventInLoop(Drafted.Loop->Where, {Event::Barrier, Event::Wait,
                                                   Event::Unrecognised}) &&
         none_of(Drafted.Groups, [](const NeighbourGroup &Each) {
           return Each.Alignment.empty();
         });
}

} // namespace

bool mergeJoins(JoinDraft &Kept, JoinDraft Other) {
  for (auto [Mine, Theirs] : zip(Kept.Groups, Other.Groups)) {
    Theirs.Size = Mine.Size = std::min(Mine.Size, Theirs.Size);
    Theirs.Elements = Mine.Elements = std::max(Mine.Elements, Theirs.Elements);
    keepFirst(Mine.Unjoinable, Theirs.Unjoinable);
    Theirs.Unjoinable = Mine.Unjoinable;
    mergeClaims(Mine.Claims, Theirs.Claims);
    Theirs.Claims = Mine.Claims;
  }
  Other.Minor = Kept.Minor &= Other.Minor;
  if (Kept.Loop && Other.Loop)
    mergeFigures(*Kept.Loop, *Other.Loop);
  return Kept == Other;
}

void decideJoins(Candidate &Offered, JoinDraft Drafted, const Proof &Prover) {
  Answer Granted, Refused;
  std::erase_if(Drafted.Groups, [&](const NeighbourGroup &Each) {
    Answer Own = mayJoin(Each, Prover);
    (Own.holds() ? Granted : Refused) &= Own;
    return !Own.holds();
  });
  Offered.Report.Tunable = !Drafted.Groups.empty();
  bool Wanted = Offered.Chosen || Offered.Asked.AllLoops,
       Gains = any_of(Drafted.Groups, [&](const NeighbourGroup &Each) {
         return gains(Each, Drafted);
       });
  if (!Gains && !Refused.holds() && (!Wanted || Drafted.Groups.empty()))
    return void(Offered.relyOn(Refused));
  if (!Gains && !Wanted)
    return Offered.forgo(
        all_of(Drafted.Groups,
               [](const NeighbourGroup &Each) { return lanesOf(Each) < 4; })
            ? "one access would hold only two of them, which gains nothing"
            : "its loop's step is constant, so nvcc can batch these loads");
  if (Drafted.Minor && !Wanted)
    return Offered.forgo(MinorPart);
  bool Passes = mayRunInPasses(Drafted, Prover);
  if (Drafted.InLoop && !Passes && !Wanted)
    return Offered.forgo(
        "their alignment cannot be tested once for the whole loop, and a test "
        "in each iteration costs more than it gains");
  if (Passes && !relyOnBound(Offered, *Drafted.Loop, Prover))
    return;
  Offered.relyOn(Granted);

  std::vector<std::string> Spellings;
  for (const NeighbourGroup &Each : Drafted.Groups) {
    Spellings.push_back("'" + Each.Spelling + "'");
    append_range(Offered.Replaces, make_first_range(Each.Uses));
    Offered.RegisterBytes += Each.Elements * Each.Size;
  }
  Offered.Worth = Priority::Middle;
  Offered.BetweenLoops = !Drafted.InLoop;
  Offered.ThreadsToKeep = 1;
  Offered.Report.Title = "Join these neighbouring accesses";
  Offered.rewrite("join " + llvm::join(Spellings, ", ") +
                      (Spellings.size() == 1 ? " with its" : " with their") +
                      " neighbours, after a test of alignment",
                  Passes ? writeInPasses(*Drafted.Loop, Drafted.Groups)
                         : writeInPlace(Drafted.Groups));
}

} // namespace cuahead
