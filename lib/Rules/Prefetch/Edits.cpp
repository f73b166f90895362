#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Hoisting.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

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
    if (advancesInLoad(Drafted, Walking))
      continue;
    bool First =
        Walking.Removal && Walking.Uses.back().Begin >= Walking.Update.End;
    (First ? Statements : Updates).push_back(Text(Walking.Update) + ";");
  }
  std::set<Span> Steps;
  for (unsigned Index : Hoisted.Locals)
    Steps.insert(Drafted.Locals[Index].Statements.begin(),
                 Drafted.Locals[Index].Statements.end());
  append_range(Statements, Steps);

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

/// The accesses that the block compares.
Text walksFunction(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                   const std::string &Indent) {
  std::set<unsigned> Stored, Loaded;
  for (const OverlapTest &Each : Freedom.Tests) {
    Stored.insert(Each.Stored);
    Loaded.insert(Each.Loaded);
  }
  std::vector<Text> Walks;
  auto Add = [&](const char *Helper, const auto &Access) {
    Walks.push_back(Helper + Access.Motion + ").in(" + Access.Array + ")");
  };
  for (unsigned Index : Stored)
    Add("cuahead::stores(", Drafted.Stores[Index]);
  for (unsigned Index : Loaded)
    Add("cuahead::loads(", Drafted.Streams[Index]);
  Text List = join(Walks, ", ");
  return Text("[&](" + Drafted.CounterType + " " + Drafted.Counter + ") {\n" +
              Indent + Drafted.IndentStep + "return cuahead::values(") +
         List + (");\n" + Indent + "},\n" + Indent);
}

} // namespace

Edits loadIntoRegisters(const LoopDraft &Drafted, const LoopFreedom &Freedom,
                        const std::set<unsigned> &Wide, unsigned Distance,
                        const Text &When) {
  const std::set<unsigned> &Moved = Freedom.Pipeable;
  Hoisting Hoisted(Drafted, Form::Pipeline, Moved);
  for (const Span &Continue : Drafted.Continues)
    Hoisted.Made[Continue] = "return";
  std::vector<Text> Loads, Parameters;
  for (unsigned Index : Moved) {
    const Stream &Load = Drafted.Streams[Index];
    const Span &Use = Load.Uses.front();
    Loads.push_back(
        Wide.contains(Index) ? Text("cuahead::contiguous(&") + Use + ")"
        : Load.guarded()     ? Load.Test + " ? " + Use + " : cuahead::skipped()"
                             : Use);
    bool Direct = Load.Received && Load.Uses.size() == 1;
    Parameters.push_back(Direct ? Text(Load.Received->Declarator)
                                : Load.Type + " " + Load.Variable);
    if (Direct)
      Hoisted.Made[Load.Received->Removal] = "";
  }

  // The initialiser's own braces add a level.
  unsigned Depth = !Drafted.Preamble.empty();
  std::string Line = Drafted.line(Depth);
  std::string Continued =
                  Drafted.IndentStep.size() == 2 ? "    " : Drafted.IndentStep,
              Indent = Line.substr(1) + Continued;
  Text Body = copyWith(Hoisted.Made, {Drafted.Body.File, Drafted.Header.End,
                                      Drafted.Body.End})
                  .indented(Indent.substr(Drafted.Indent.size()));
  Parameters.insert(Parameters.begin(), counterParameter(Drafted, Body));

  std::string Helper = Freedom.Votes  ? "cuahead::prefetch_apart"
                       : When.empty() ? "cuahead::prefetch"
                                      : "cuahead::prefetch_if";
  Text Written;
  for (const Span &Comment : Drafted.Comments)
    Written += Text(Comment) + Drafted.line(0);
  if (Depth)
    Written += Text("{" + Line) + Drafted.Preamble + Line;
  Written +=
      Text(Helper + "<" + std::to_string(Distance) + ">(\n" + Indent) +
      (When.empty() ? When : When + (",\n" + Indent)) + Drafted.Start +
      Drafted.Limit + (",\n" + Indent) +
      (Freedom.Votes ? walksFunction(Drafted, Freedom, Indent) : Text()) +
      loadFunction(Drafted, Hoisted, Loads, Indent) +
      (",\n" + Indent + "[&](") + join(Parameters, ", ") + ")";
  Written += Drafted.Braced ? Body + ");"
                            : Text(" {") + Body + ("\n" + Indent + "});");
  if (Depth)
    Written += Drafted.line(0) + "}";
  return Drafted.replace(Written, /*UsesHelpers=*/true);
}

Edits loadOnce(const LoopDraft &Drafted, const std::set<unsigned> &Hoisted) {
  Span Whole{Drafted.Body.File, Drafted.Pragma.value_or(Drafted.Header).Begin,
             Drafted.Body.End};
  Text Written;
  Cuts Made;
  for (unsigned Index : Hoisted) {
    const Stream &Load = Drafted.Streams[Index];
    Written += Text((Drafted.Pragma ? Drafted.Indent : "") + Load.Type + " " +
                    Load.Variable + " = ") +
               Load.Test + " ? " + Load.Uses.front() +
               (" : 0;" + (Drafted.Pragma ? "\n" : Drafted.line(0)));
    for (const Span &Use : Load.Uses)
      Made[Use] = Load.Variable;
  }
  return {{Whole, Written + copyWith(Made, Whole)}};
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
          Load.guarded() == Guarded && !liesInside(Made, Load.Uses.front()) &&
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
