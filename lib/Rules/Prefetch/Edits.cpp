#include "Rules/Prefetch/Edits.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Parts of the body, and what stands in their place.
using Cuts = std::map<Span, Text>;

bool covers(const Cuts &Made, const Span &Part) {
  return any_of(Made,
                [&](const auto &Cut) { return Cut.first.contains(Part); });
}

bool liesInside(const Cuts &Made, const Span &Part) {
  return any_of(Made, [&](const auto &Cut) {
    return Cut.first != Part && Cut.first.contains(Part);
  });
}

Text copyWith(const Cuts &Made, Span Rest) {
  Text Copied;
  for (const auto &[Part, Replacement] : Made)
    if (Rest.contains(Part) && !liesInside(Made, Part)) {
      Copied += Text(Span{Rest.File, Rest.Begin, Part.Begin}) + Replacement;
      Rest.Begin = Part.End;
    }
  return Copied + Rest;
}

/// What leaves the body for the load function.
struct Hoisting {
  Hoisting(const LoopDraft &Drafted, const std::set<unsigned> &Moved) {
    for (unsigned Index : Moved) {
      const Stream &Load = Drafted.Streams[Index];
      Locals.insert(Load.Locals.begin(), Load.Locals.end());
      Walkers.insert(Load.Walkers.begin(), Load.Walkers.end());
      for (const Span &Use : Load.Uses)
        Made[Use] = Load.Variable;
    }
    for (unsigned Index : Walkers)
      if (const std::optional<Span> &Removal = Drafted.Walkers[Index].Removal)
        Made[*Removal] = "";
    if (Drafted.CounterUpdate)
      Made[*Drafted.CounterUpdate] = "";
    // Locals come after those that they need.
    for (unsigned Index : reverse(Locals))
      if (const IndexLocal &Local = Drafted.Locals[Index]; all_of(
              Local.Uses, [&](const Span &Use) { return covers(Made, Use); }))
        Made[Local.Removal] = "";
  }

  /// A walker runs ahead with the loads, so the body must not see it.
  bool hides(const LoopDraft &Drafted, const Walker &Walking) const {
    auto After = [&](const Span &Use) {
      return Use.Begin >= Walking.Update.End;
    };
    auto Others = make_filter_range(Walking.Uses, [&](const Span &Use) {
      return !Walking.Update.contains(Use);
    });
    bool InLoad = !Walking.Removal && Drafted.Body.contains(Walking.Update);
    return all_of(Walking.Uses,
                  [&](const Span &Use) { return covers(Made, Use); }) &&
           (InLoad ? Others.empty()
                   : all_of(Others, After) || none_of(Others, After));
  }

  std::set<unsigned> Locals, Walkers;
  Cuts Made;
};

Text join(ArrayRef<Text> Parts, const std::string &Separator) {
  Text Joined;
  for (const Text &Part : Parts)
    Joined += Text(Joined.empty() ? "" : Separator) + Part;
  return Joined;
}

size_t widthOf(const Text &Spelled) {
  size_t Width = 0;
  for (const Piece &Part : Spelled.Pieces)
    Width += Part.Literal.size() + Part.End - Part.Begin;
  return Width;
}

constexpr size_t LineWidth = 80;

/// The counter's type, with its name if `Code` uses it.
std::string counterParameter(const LoopDraft &Drafted, const Text &Code) {
  bool Used = any_of(Drafted.CounterUses, [&](const Span &Use) {
    return any_of(Code.Pieces, [&](const Piece &Part) {
      return Part.Begin < Use.End && Use.Begin < Part.End;
    });
  });
  return Drafted.CounterType + (Used ? " " + Drafted.Counter : "");
}

Text loadFunction(const LoopDraft &Drafted, const Hoisting &Hoisted,
                  ArrayRef<Text> Loads, const std::string &Indent) {
  std::vector<Text> Statements, Updates;
  for (unsigned Index : Hoisted.Walkers) {
    const Walker &Walking = Drafted.Walkers[Index];
    if (!Walking.Removal && Drafted.Body.contains(Walking.Update))
      continue;
    bool First =
        Walking.Removal && Walking.Uses.back().Begin >= Walking.Update.End;
    (First ? Statements : Updates).push_back(Text(Walking.Update) + ";");
  }
  for (unsigned Index : Hoisted.Locals)
    Statements.push_back(Drafted.Locals[Index].Statement);

  std::string Inner = "\n" + Indent + Drafted.IndentStep;
  Text List = join(Loads, ", ");
  std::string Lead =
      (Updates.empty() ? "return " : "auto " + Drafted.LoadedName + " = ") +
      "cuahead::values(";
  if (Loads.size() > 1 &&
      Inner.size() + Lead.size() + widthOf(List) + 1 > LineWidth) {
    std::string Break = Inner + Drafted.IndentStep + Drafted.IndentStep;
    List = Text(Break) + join(Loads, "," + Break);
  }
  Statements.push_back(Text(Lead) + List + ");");
  append_range(Statements, Updates);
  if (!Updates.empty())
    Statements.push_back("return " + Drafted.LoadedName + ";");

  Text Code = join(Statements, Inner);
  Text Opening = "[&](" + counterParameter(Drafted, Code) + ") {";
  if (Statements.size() == 1 &&
      Indent.size() + widthOf(Opening + Code) + 4 <= LineWidth)
    return Opening + " " + Code + " }";
  return Opening + Inner + Code + ("\n" + Indent + "}");
}

} // namespace

std::set<unsigned> streamsToMove(const LoopDraft &Drafted,
                                 std::set<unsigned> Allowed) {
  constexpr size_t MostValues = 12, MostConsidered = 8 * MostValues;
  // They go one at a time below, since each may free others.
  while (Allowed.size() > MostConsidered)
    Allowed.erase(std::prev(Allowed.end()));

  for (;;) {
    Hoisting Hoisted(Drafted, Allowed);
    auto Hidden = [&](unsigned Index) {
      return Hoisted.hides(Drafted, Drafted.Walkers[Index]);
    };
    if (std::erase_if(Allowed, [&](unsigned Index) {
          return !all_of(Drafted.Streams[Index].Walkers, Hidden);
        }))
      continue;
    if (std::erase_if(Allowed, [&](unsigned Index) {
          return all_of(Drafted.Streams[Index].Uses, [&](const Span &Use) {
            return liesInside(Hoisted.Made, Use);
          });
        }))
      continue;
    if (Allowed.size() > MostValues) {
      Allowed.erase(std::prev(Allowed.end()));
      continue;
    }
    // The header's other updates have nowhere to go but the load function.
    for (auto [Index, Walking] : enumerate(Drafted.Walkers))
      if (Drafted.Header.contains(Walking.Update) &&
          !Hoisted.Walkers.contains(Index))
        return {};
    return Allowed;
  }
}

Edits loadIntoRegisters(const LoopDraft &Drafted,
                        const std::set<unsigned> &Moved,
                        const std::set<unsigned> &Wide, unsigned Distance) {
  Hoisting Hoisted(Drafted, Moved);
  for (const Span &Continue : Drafted.Continues)
    Hoisted.Made[Continue] = "return";
  Text Body = copyWith(
      Hoisted.Made, {Drafted.Body.File, Drafted.Header.End, Drafted.Body.End});

  std::vector<Text> Loads, Parameters = {counterParameter(Drafted, Body)};
  for (unsigned Index : Moved) {
    const Stream &Load = Drafted.Streams[Index];
    Loads.push_back(Wide.contains(Index)
                        ? Text("cuahead::contiguous(&") + Load.Load + ")"
                        : Load.Load);
    Parameters.push_back(Load.Type + " " + Load.Variable);
  }
  std::string Line = "\n" + Drafted.Indent,
              Indent = Drafted.Indent + Drafted.IndentStep + Drafted.IndentStep;
  Text Written;
  for (const Span &Comment : Drafted.Comments)
    Written += Text(Comment) + Line;
  if (!Drafted.Preamble.empty())
    Written += Text("{" + Line) + Drafted.Preamble + Line;
  Text Opening = "cuahead::prefetch<" + std::to_string(Distance) + ">(",
       Range = Drafted.Start + Drafted.Limit;
  bool Fits = Drafted.Indent.size() + widthOf(Opening + Range) < LineWidth;
  Written += Opening + (Fits ? "" : "\n" + Indent) + Range + (",\n" + Indent) +
             loadFunction(Drafted, Hoisted, Loads, Indent) +
             (",\n" + Indent + "[&](") + join(Parameters, ", ") + ")";
  Written += Drafted.Braced ? Body + ");" : Text(" {") + Body + (Line + "});");
  if (!Drafted.Preamble.empty())
    Written += Line + "}";

  Edits Changes = {{{Drafted.Body.File, Drafted.Header.Begin, Drafted.Body.End},
                    Written,
                    /*UsesHelpers=*/true}};
  if (Drafted.Pragma)
    Changes.push_back({*Drafted.Pragma, ""});
  return Changes;
}

std::set<unsigned> streamsToFetch(const LoopDraft &Drafted,
                                  const std::set<unsigned> &Allowed) {
  std::set<unsigned> Fetched;
  std::set<Polynomial> Lines;
  Cuts Made;
  for (unsigned Index : Allowed)
    Made[Drafted.Streams[Index].Uses.front()];
  // A load that is certain to happen carries the hint for its line.
  for (bool Guarded : {false, true})
    for (unsigned Index : Allowed)
      if (const Stream &Load = Drafted.Streams[Index];
          Load.Guarded == Guarded && !liesInside(Made, Load.Uses.front()) &&
          Lines.insert(Load.Line).second)
        Fetched.insert(Index);
  return Fetched;
}

Edits fetchIntoCache(const LoopDraft &Drafted,
                     const std::set<unsigned> &Fetched,
                     const Prefetching &How) {
  std::string Inner = "\n" + Drafted.Indent + Drafted.IndentStep;
  Text Lead = "const int " + Drafted.AheadName + " =";
  Text Range = Text("cuahead::from<" + Drafted.CounterType + ">(" +
                    Drafted.Counter + ")") +
               Drafted.Limit +
               (".ahead(" + std::to_string(How.Distance) + ");");
  bool Fits = Inner.size() + widthOf(Lead + Range) <= LineWidth;
  Text Declarations =
      Text(Inner) + Lead +
      (Fits ? " " : Inner + Drafted.IndentStep + Drafted.IndentStep) + Range;
  Cuts Made;
  std::set<unsigned> Walkers;
  for (unsigned Index : Fetched) {
    const Stream &Load = Drafted.Streams[Index];
    Walkers.insert(Load.Walkers.begin(), Load.Walkers.end());
    Made[Load.Uses.front()] =
        Text("cuahead::prefetch_" + spelling(How.Into).str() + "(") +
        Load.Uses.front() + (", " + Load.AddressAhead + ")");
  }
  for (unsigned Index : Walkers)
    Declarations += Inner + Drafted.Walkers[Index].Ahead;

  Name File = Drafted.Body.File;
  Text Written =
      Drafted.Braced
          ? Text(Span{File, Drafted.Header.Begin, Drafted.Opening}) +
                Declarations +
                copyWith(Made, {File, Drafted.Opening, Drafted.Body.End})
          : Text(Drafted.Header) + " {" + Declarations +
                copyWith(Made, {File, Drafted.Header.End, Drafted.Body.End}) +
                ("\n" + Drafted.Indent + "}");
  return {{{File, Drafted.Header.Begin, Drafted.Body.End},
           Written,
           /*UsesHelpers=*/true}};
}

} // namespace cuahead
