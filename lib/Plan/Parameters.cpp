#include "Plan/Parameters.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {

ParameterPlanner::ParameterPlanner(const Proof &Prover,
                                   ArrayRef<const Summary *> Units,
                                   ArrayRef<Proposal> Proposals,
                                   std::function<bool(Name)> Editable,
                                   bool KeepSymbols)
    : Prover(Prover), Editable(std::move(Editable)), KeepSymbols(KeepSymbols) {
  for (const Summary *Unit : Units)
    for (const Redeclaration &Other : Unit->Redeclarations)
      Foreign.insert(
          {{Other.KernelSymbol, Other.Position}, {Unit, &Other.Change}});
  for (const Proposal &Offer : Proposals)
    for (const Qualifiers &Declared : Offer.Declarations)
      Definers[Declared.Declaration].insert(Offer.FunctionWhere);
}

/// A prototype that may belong to another definition is not touched.
std::vector<Qualifiers>
ParameterPlanner::declarationsOf(const Proposal &Offer) const {
  std::vector<Qualifiers> All = Offer.Declarations;
  auto Share = [&](Qualifiers &Declared) {
    Declared.Restrict.clear();
    Declared.NoConst = {
        Declared.Declaration,
        "this declaration may belong to another kernel of the same name"};
  };
  const Linker &Links = Prover.links();
  for (auto [Unit, Change] : make_second_range(make_range(
           Foreign.equal_range({Offer.KernelSymbol, Offer.Position})))) {
    std::set<Location> Bound;
    for (const Function *Code : Links.resolve(
             Offer.KernelSymbol, Links.mainOf(*Unit), /*OnDevice=*/false))
      Bound.insert(Code->Where);
    if (!Bound.empty() && !Bound.contains(Offer.FunctionWhere))
      continue;
    All.push_back(*Change);
    if (Bound.size() > 1)
      Share(All.back());
  }
  for (Qualifiers &Declared : All)
    if (auto Seen = Definers.find(Declared.Declaration);
        Seen != Definers.end() && Seen->second.size() > 1)
      Share(Declared);
  return All;
}

static std::string restrictOnly(const Candidate &Parameter) {
  return "make " + Parameter.Offer->Message + " __restrict__";
}

void dropConst(Candidate &Parameter, const Reason &Why) {
  Parameter.rewrite(restrictOnly(Parameter),
                    std::exchange(Parameter.WithoutConst, {}));
  Parameter.Report.Notes.push_back({Why.Where, "no const: " + Why.Text});
}

void ParameterPlanner::decide(Candidate &Parameter) const {
  const Proposal &Offer = *Parameter.Offer;
  ParameterUse Use = Prover.useOf(Offer.FunctionWhere, Offer.Where);
  if (!Parameter.rest(Prover.decide(Offer.Claims.front())))
    return;
  if (Use == ParameterUse::Unused)
    return Parameter.leave("the kernel does not access its memory");

  std::set<Edit> Restrict, Const;
  std::optional<Reason> NoConst;
  for (const Qualifiers &Declared : declarationsOf(Offer)) {
    if (Editable(Declared.Declaration.File))
      Restrict.insert(Declared.Restrict.begin(), Declared.Restrict.end());
    Const.insert(Declared.Const.begin(), Declared.Const.end());
    if (Declared.NoConst)
      NoConst = Declared.NoConst;
  }
  if (any_of(Const,
             [&](const Edit &Change) { return !Editable(Change.Range.File); }))
    NoConst = {Offer.Where, "a file that may not be changed would need it too"};
  for (const Entry *Kernel : Parameter.Runners)
    if (std::optional<Reason> Mention = Prover.links().mentionOf(*Kernel->Code);
        Mention && Kernel->Code->Where == Offer.FunctionWhere)
      NoConst = Mention;

  Edits Plain(Restrict.begin(), Restrict.end());
  if (Use == ParameterUse::Written || KeepSymbols ||
      (Const.empty() && !NoConst))
    return Parameter.rewrite(restrictOnly(Parameter), Plain);
  Parameter.WithoutConst = Plain;
  if (NoConst)
    return dropConst(Parameter, *NoConst);
  append_range(Plain, Const);
  Parameter.rewrite("make " + Offer.Message + " const __restrict__", Plain);
}

} // namespace cuahead
