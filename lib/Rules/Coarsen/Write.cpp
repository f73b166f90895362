#include "Rules/Coarsen/Write.h"
#include "Model/Twin.h"
#include "Rules/Loops/LoopText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

/// With those of the patches that lie within it. They are in order.
Text patched(Span Rest, ArrayRef<Patch> Patches) {
  Text Copied;
  for (const Patch &Each : Patches) {
    if (!Rest.contains(Each.Part))
      continue;
    Copied +=
        Text(Span{Rest.File, Rest.Begin, Each.Part.Begin}) + Each.Replacement;
    Rest.Begin = Each.Part.End;
  }
  return Copied + Rest;
}

class Writer {
public:
  Writer(const CoarseKernel &Decided, const Coarsening &How)
      : Decided(Decided), Drafted(Decided.Drafted), Declared(Drafted.Declared),
        How(How),
        Packs(How.Form == CoarseForm::Packs ? &std::get<PackPlan>(Drafted.Packs)
                                            : nullptr),
        StartsOthers(How.Form == CoarseForm::LoadsFirst) {}

  Edit kernel() const {
    const std::string Apart = "\n" + line(0);
    Span Whole{Drafted.Body.File, Declared.Whole.Begin, Drafted.Body.End};
    return {Whole,
            threadFunction() + Apart + Declared.Whole +
                braces(line(1) + plainCall()) + Apart + twinHead(Declared) +
                braces(twinBody()),
            /*UsesHelpers=*/true};
  }

  Edit prototype(const LaunchText &Launch) const {
    const Head &Own = *Launch.Prototype;
    Span Whole{Own.Whole.File, Own.Whole.Begin, Launch.PrototypeEnd};
    return {Whole, Text(Whole) + ("\n" + Own.Indent) + twinHead(Own) + ";",
            /*UsesHelpers=*/true};
  }

  Edit launch(const LaunchText &Launch) const {
    const Span &Whole = Launch.Statement;
    const std::string &Own = Launch.Variable, &Step = Launch.IndentStep,
                      Line = "\n" + Launch.Indent;
    Span Arguments{Whole.File, Launch.Arguments, Launch.Arguments};
    auto Call = [&](const std::string &Callee, const std::string &Grid,
                    const std::string &First) {
      std::string Sizes = Own + Grid + ", " + Own + ".block";
      size_t Added = Step.size() + Callee.size() + Sizes.size() + First.size(),
             Removed = Drafted.Identifier.size() + Launch.Sizes.End -
                       Launch.Sizes.Begin;
      bool Breaks = Launch.Comma == ", " &&
                    static_cast<int>(Added - Removed) > Launch.Room;
      std::vector<Patch> Patches = {
          {Launch.Sizes, Sizes},
          {Arguments, (Breaks ? Line + Step + "    " : "") + First}};
      if (Callee != Drafted.Identifier)
        Patches.insert(Patches.begin(), {Launch.Identifier, Callee});
      return Text(Line + Step) + patched(Whole, Patches).indented(Step);
    };
    Text Choice =
        Text("if (auto " + Own + " = " + launchType() + "(") + Launch.Sizes +
        "))" +
        Call(twinOf(Drafted.Identifier), ".fewer()", Own + Launch.Comma) +
        (Line + "else") + Call(Drafted.Identifier, ".grid", "");
    if (Launch.Opening)
      Choice = Text((Launch.Opening == Whole.Begin ? "{" : " {") + Line) +
               Choice + ("\n" + Launch.OuterIndent + "}");
    return {{Whole.File, Launch.Opening.value_or(Whole.Begin), Whole.End},
            Choice,
            /*UsesHelpers=*/true};
  }

private:
  std::string line(unsigned Depth) const {
    std::string Line = "\n" + Declared.Indent;
    while (Depth--)
      Line += Drafted.IndentStep;
    return Line;
  }
  /// What the kernel has between its parameters and its body.
  Span gap() const {
    return {Drafted.Body.File, Declared.Whole.End, Drafted.Body.Begin};
  }
  Text braces(const Text &Statements) const {
    return Text(gap()) + "{" + Statements + (line(0) + "}");
  }

  std::string launchType() const {
    static constexpr std::array Classes = {"Packs", "LoadsFirst", "InTurn"};
    std::string Axis = Packs || Drafted.Axis == 'x'
                           ? ""
                           : std::string(", '") + Drafted.Axis + "'";
    return std::string("cuahead::") + Classes[static_cast<size_t>(How.Form)] +
           "<" + std::to_string(How.Factor) + Axis + ">";
  }

  /// With what other rules add to the text that it copies.
  size_t width(const Text &Spelled) const {
    size_t Width = widthOf(Spelled);
    for (const Piece &Part : Spelled.Pieces)
      for (const Edit &Each : Decided.Qualifiers)
        if (Span{Drafted.Body.File, Part.Begin, Part.End}.contains(Each.Range))
          Width +=
              widthOf(Each.Replacement) - (Each.Range.End - Each.Range.Begin);
    return Width;
  }

  /// The items in parentheses that open at `Column`. If they pass the file's
  /// width, they fill lines of their own. Each has its comma.
  Text listed(ArrayRef<Text> Items, size_t Column,
              const std::string &Break) const {
    constexpr size_t Punctuation = StringRef("() {").size();
    if (Text Whole = join(Items, " ");
        Column + width(Whole) + Punctuation <= Declared.Columns)
      return "(" + Whole + ")";
    Text Written = "(";
    Column = Declared.Columns;
    for (const Text &Each : Items) {
      bool Breaks = Column + width(Each) + Punctuation > Declared.Columns;
      Column = (Breaks ? Break.size() : Column + 1) + width(Each);
      Written += Text(Breaks ? Break : " ") + Each;
    }
    return Written + ")";
  }

  static std::vector<Text> withCommas(std::vector<Text> Items, bool AfterLast) {
    for (Text &Each : drop_end(Items, !AfterLast))
      Each += ",";
    return Items;
  }

  /// Parameters that took several lines keep them.
  Text parameterList(const Head &Own, size_t Column,
                     const std::vector<Text> &Added,
                     ArrayRef<Patch> Patches = {}) const {
    std::vector<Text> Items = withCommas(Added, !Own.EachParameter.empty());
    if (Own.ParameterIndent) {
      std::string Break = "\n" + *Own.ParameterIndent;
      return Text("(" + Break) + join(Items, " ") + Break +
             patched(Own.Parameters, Patches) + ")";
    }
    for (const Span &Each : Own.EachParameter)
      Items.push_back(patched(Each, Patches));
    return listed(Items, Column, "\n" + Own.Indent + "    ");
  }

  Text threadCall(std::vector<Text> Arguments, bool ThroughViews,
                  unsigned Depth) const {
    for (std::string Own : Drafted.Arguments) {
      if (ThroughViews)
        if (auto Array = find_if(
                Packs->Arrays,
                [&](const OwnElements &Each) { return Each.Parameter == Own; });
            Array != Packs->Arrays.end())
          Own = Array->View;
      Arguments.emplace_back(Own);
    }
    std::string Callee =
        threadFunctionOf(Drafted.Identifier) + Drafted.TemplateArguments;
    return Callee +
           listed(withCommas(Arguments, false),
                  line(Depth).size() + Callee.size(), line(Depth) + "    ") +
           ";";
  }

  /// What tells a thread its place, as parameters or as arguments.
  std::vector<Text> place(const Text &Block, const Text &Grid,
                          const Text &Starter) const {
    std::vector<Text> Parts = {Block};
    if (Drafted.ReadsGridSize)
      Parts.push_back(Grid);
    if (StartsOthers)
      Parts.push_back(Starter);
    return Parts;
  }

  Text plainCall() const {
    return threadCall(Packs
                          ? std::vector<Text>{Packs->IndexValue}
                          : place("blockIdx", "gridDim", "cuahead::NoOthers()"),
                      false, 1);
  }

  Text threadFunction() const {
    Text Written;
    if (Declared.Template)
      Written = Text(*Declared.Template) +
                (StartsOthers ? ", class " + Drafted.OthersType : "") + ">" +
                line(0);
    else if (StartsOthers)
      Written = "template <class " + Drafted.OthersType + ">" + line(0);
    const std::string Specifiers =
                          std::string(Drafted.NeedsStatic ? "static " : "") +
                          "__device__ __forceinline__ void",
                      Own = threadFunctionOf(Drafted.Identifier);
    Written += Specifiers + (Declared.NameColumn ? " " : line(0)) + Own;
    size_t Column = Declared.Indent.size() + Own.size() +
                    (Declared.NameColumn ? Specifiers.size() + 1 : 0);

    std::vector<Patch> InList, InBody;
    std::vector<Text> Added =
        place("uint3 blockIdx", "dim3 gridDim",
              Drafted.OthersType + " " + Drafted.OthersName);
    if (Packs) {
      Added = {Packs->IndexDeclaration};
      InBody = {{Packs->IndexStatement, ""}};
      for (const OwnElements &Each : Packs->Arrays)
        InList.push_back(
            {Each.Declaration,
             "cuahead::Elements<" + Each.ElementType + "> " + Each.Parameter});
      sort(InList);
    } else if (StartsOthers) {
      InBody = std::get<LoadPlan>(Drafted.LoadsFirst);
    }
    return Written + parameterList(Declared, Column, Added, InList) + gap() +
           patched(Drafted.Body, InBody);
  }

  Text twinHead(const Head &Own) const {
    const std::string Twin =
        (Decided.NeedsBounds ? "__launch_bounds__(1024) " : "") +
        twinOf(Drafted.Identifier);
    return Text(Own.InBlockForC && !Drafted.IsStatic ? "extern \"C++\" " : "") +
           Span{Own.Whole.File, Own.PastLinkage, Own.Identifier.Begin} + Twin +
           parameterList(Own, Own.NameColumn + Twin.size(),
                         {launchType() + " " + Drafted.LaunchName});
  }

  Text twinBody() const {
    const std::string &Launch = Drafted.LaunchName;
    if (!Packs)
      return Text(line(1) + Launch + (Drafted.Synced ? ".run_synced" : ".run") +
                  "([&](uint3 " + Drafted.BlockName +
                  (StartsOthers ? ", auto " + Drafted.OthersName : "") + ") {" +
                  line(2)) +
             threadCall(
                 place(Drafted.BlockName, Launch + ".grid", Drafted.OthersName),
                 false, 2) +
             (line(1) + "});");
    Text Written;
    std::vector<Text> Views;
    for (const OwnElements &Each : Packs->Arrays) {
      StringRef Role = !Each.Writes ? "reads"
                       : Each.Reads ? "updates"
                                    : "writes";
      Written += line(1) + "auto " + Each.View + " = cuahead::" + Role.str() +
                 "(" + Each.Parameter + ");";
      Views.emplace_back(Each.View);
    }
    Written += line(1) + Launch;
    Written +=
        Packs->Bound ? Text(".run_below(") + *Packs->Bound + ", " : ".run(";
    return Written + ("[&](int " + Packs->Index + ") {" + line(2)) +
           threadCall({Packs->Index}, true, 2) + (line(1) + "}, ") +
           join(Views, ", ") + ");";
  }

  const CoarseKernel &Decided;
  const KernelDraft &Drafted;
  const Head &Declared;
  const Coarsening &How;
  /// Null for another form.
  const PackPlan *Packs;
  const bool StartsOthers;
};

} // namespace

Edits writeCoarse(const CoarseKernel &Decided, const Coarsening &How) {
  Writer Written(Decided, How);
  std::set<Edit> All = {Written.kernel()};
  for (const LaunchText &Each : Decided.Launches) {
    All.insert(Written.launch(Each));
    if (Each.Prototype)
      All.insert(Written.prototype(Each));
  }
  return {All.begin(), All.end()};
}

} // namespace cuahead
