// Decides the qualifiers of kernel parameters, in all their declarations.
#include "Rules/Candidate.h"
#include "Rules/Merge.h"
#include "Rules/Restrict/Qualifiers.h"
#include "Rules/Restrict/Restrict.h"
#include "Rules/Warnings/Warnings.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cuahead {

bool mergeParameters(Draft &Into, const Draft &From) {
  auto Kept = Into.as<ParameterDraft>();
  for (const Qualifiers &Other : From.as<ParameterDraft>().Declarations) {
    auto Same = find_if(Kept.Declarations, [&](const Qualifiers &Mine) {
      return Mine.Declaration == Other.Declaration;
    });
    if (Same == Kept.Declarations.end()) {
      Kept.Declarations.push_back(Other);
      continue;
    }
    if (Same->Restrict != Other.Restrict)
      return false;
    keepFirst(Same->NoConst, Other.NoConst);
    if (!Same->NoConst && Same->Const != Other.Const)
      Same->NoConst = {Other.Declaration, "its instances need different edits"};
  }
  Into = Draft::of(Kept);
  return true;
}

/// A prototype that may belong to another definition is not touched.
static std::vector<Qualifiers> declarationsOf(const Proposal &Offer,
                                              const ParameterDraft &Parameter,
                                              const Evidence &Known) {
  std::vector<Qualifiers> All = Parameter.Declarations;
  std::set<Location> Shared;
  const Linker &Links = Known.Prover.links();
  for (auto [Unit, Made] : Known.remarksOn(Offer.FunctionWhere, Offer.Origin)) {
    auto Declared = Made->Content.as<Prototype>();
    auto Change = Declared.Parameters.find(Parameter.Position);
    if (Change == Declared.Parameters.end())
      continue;
    if (Declared.Definition) {
      if (Declared.Definition != Offer.FunctionWhere)
        Shared.insert(Change->second.Declaration);
      continue;
    }
    std::set<Location> Bound;
    for (const Function *Code :
         Links.resolve(Made->Symbol, Links.mainOf(*Unit), /*OnDevice=*/false))
      Bound.insert(Code->Where);
    if (!Bound.empty() && !Bound.contains(Offer.FunctionWhere))
      continue;
    All.push_back(Change->second);
    if (Bound.size() > 1)
      Shared.insert(Change->second.Declaration);
  }
  for (Qualifiers &Declared : All)
    if (Shared.contains(Declared.Declaration)) {
      Declared.Restrict.clear();
      Declared.NoConst = {
          Declared.Declaration,
          "this declaration may belong to another kernel of the same name"};
    }
  return All;
}

static void qualify(Candidate &Parameter, Name Spelling, StringRef Words,
                    Edits Changes) {
  Parameter.Report.Title =
      formatv("Add {0} to {1}", Words, Parameter.Offer->Subject);
  Parameter.rewrite(formatv("make '{0}' {1}", Spelling.text(), Words),
                    std::move(Changes));
}

void decideParameter(Candidate &Parameter, const Circumstances &Given) {
  const Proposal &Offer = *Parameter.Offer;
  const Proof &Prover = Given.Known.Prover;
  auto Drafted = Offer.get<Draft>()->as<ParameterDraft>();
  // Restrict on one parameter changes the loads through the others.
  Parameter.Report.TunedTogether = true;
  if (!Parameter.relyOn(Prover.decide(
          {ClaimKind::Unaliased, Offer.FunctionWhere, Offer.Where})))
    return;
  ParameterUse Use = Prover.useOf(Offer.FunctionWhere, Offer.Where);
  if (Use == ParameterUse::Unused)
    return Parameter.forgo("the kernel does not access its memory");

  std::set<Edit> Restrict, Const;
  std::set<Name> Retyped;
  std::optional<Reason> NoConst;
  for (const Qualifiers &Declared :
       declarationsOf(Offer, Drafted, Given.Known)) {
    if (Given.Editable(Declared.Declaration.File))
      Restrict.insert(Declared.Restrict.begin(), Declared.Restrict.end());
    Const.insert(Declared.Const.begin(), Declared.Const.end());
    if (Declared.NoConst)
      NoConst = Declared.NoConst;
    Retyped.insert(Declared.Callees.begin(), Declared.Callees.end());
    for (Name Callee : Declared.Callees)
      keepFirst(NoConst,
                Prover.links().mentionByReaders(Callee, Declared.Const));
  }
  if (any_of(Const, [&](const Edit &Change) {
        return !Given.Editable(Change.Range.File);
      }))
    NoConst = {Offer.Where, "a file that may not be changed would need it too"};
  // A template's instances share their unit.
  SetVector<const Summary *> Units;
  for (const Entry *Kernel : Parameter.Runners) {
    const Function &Code = *Kernel->Code;
    if (Code.Where != Offer.FunctionWhere)
      continue;
    if (std::optional<Reason> Mention = Prover.links().mentionOf(Code))
      NoConst = Mention;
    if (!Const.empty())
      Retyped.insert(Code.Identifier);
    Units.insert(&Prover.links().unitOf(Code));
  }
  for (const Summary *Unit : Units)
    for (Name Identifier : Retyped)
      keepFirst(NoConst, Prover.links().overloadElsewhere(Identifier, *Unit));

  Edits Changes(Restrict.begin(), Restrict.end());
  if (Use == ParameterUse::Written || Given.KeepSymbols ||
      (Const.empty() && !NoConst))
    return qualify(Parameter, Drafted.Spelling, "__restrict__", Changes);
  auto DropConst = [Spelling = Drafted.Spelling, Changes](Candidate &Weakened,
                                                          const Reason &Why) {
    qualify(Weakened, Spelling, "__restrict__", Changes);
    Weakened.Report.Notes.push_back({Why.Where, "no const: " + Why.Text});
  };
  if (NoConst)
    return DropConst(Parameter, *NoConst);
  Parameter.OnRejection = DropConst;
  append_range(Changes, Const);
  qualify(Parameter, Drafted.Spelling, "const __restrict__", Changes);
}

void concludeRestrict(const Conclusion &Settled) {
  const Proof &Prover = Settled.Known.Prover;
  for (Candidate *Each : Settled.Candidates)
    if (!Each->active() &&
        Prover.useOf(Each->Offer->FunctionWhere, Each->Offer->Where) ==
            ParameterUse::Read)
      Each->Report.Notes.push_back(
          {Each->Report.Where, "the kernel only reads through it"});
  warnings::warnOfBrokenPromises(Settled);
}

} // namespace cuahead
