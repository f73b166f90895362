// Reads a unit outside the selection only when a claim may rest on it. One that
// stays unread counts as a file that was not given.
#include "Driver/Configuration.h"
#include "Driver/Includes.h"
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Driver/Vocabulary.h"
#include "Support/Path.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cuahead {
namespace {

/// What the units that have been read leave open.
struct Wants {
  /// Identifiers whose definitions, and whose uses, matter.
  std::set<StringRef> Defined, Used;
  /// Any unit that could be linked with a `main` that has been read.
  bool Linked = false;
  /// A caller need not spell an operator, so any unit may be one.
  bool All = false;
};

/// `scale` in `c:@N@image@F@scale#I#`. An operator gives no identifier.
StringRef identifierIn(Name Symbol) {
  StringRef Scoped = Symbol.text().contains("@F@")
                         ? Symbol.text().rsplit("@F@").second
                         : Symbol.text().rsplit('@').second;
  return Scoped.ltrim('~').take_while(
      [](char Letter) { return isAlnum(Letter) || Letter == '_'; });
}

class Survey {
public:
  Survey(ArrayRef<Summary> Read, const Options &Given)
      : Units(to_vector_of<const Summary *>(make_pointer_range(Read))),
        Links(Units, Outsiders::CallAndInclude), Given(Given) {}

  Expected<Wants> run(const Selection &Selected) {
    std::multimap<const Function *, const Function *> Callers;
    for (const Summary *Unit : Units)
      for (const Module &Pass : Unit->Modules)
        for (const Function &Code : Pass.Functions) {
          for (const Function *Callee : Links.referencedBy(Code, nullptr))
            Callers.emplace(Callee, &Code);
          // It may set what a launch depends on, without being called from
          // here.
          Result.Linked |= Code.Where && !Code.System &&
                           isHidden(Code.Visibility, *Unit) &&
                           &Code != Links.mainOf(*Unit);
          if (Code.OnDevice && !Code.System &&
              (Selected.contains(Code.Where.File.text()) ||
               (Selected.contains(Unit->Compile.File) &&
                Code.Where.File == realPath(Unit->Compile.File))))
            if (Error Failure = addEditable(Code))
              return Failure;
        }
    for (size_t Index = 0; Index < Reached.size(); ++Index) {
      const Function &Code = *Reached[Index];
      // What unseen code may call gets unknown arguments whoever else calls it.
      // Yet an overlap that can be seen overrides a promise.
      if (!Promised && !Code.OnDevice && Links.openness(Code))
        continue;
      Reached.insert_range(
          make_second_range(make_range(Callers.equal_range(&Code))));
      StringRef Identifier = Code.Identifier.text();
      if (!Code.Symbol || Code.System || Identifier == "main")
        continue;
      Result.Used.insert(Identifier.ltrim('~'));
      Result.All |=
          Promised && !Code.OnDevice && Identifier.starts_with("operator");
    }
    for (size_t Index = 0; Index < Reached.size(); ++Index)
      addCallees(*Reached[Index]);
    return std::move(Result);
  }

private:
  Error addEditable(const Function &Code) {
    Reached.insert(&Code);
    auto Own = Configured.governing(Code.Where.File.text());
    if (!Own)
      return Own.takeError();
    Promised |= (*Own)->policyFor(Code.Spelling.text(), Given).AssumeNoAlias ||
                any_of(Links.unitOf(Code).DeviceFunctions,
                       [](auto &Each) { return Each.Comments.AssumeNoAlias; });
    return Error::success();
  }

  /// Beside `main`, what no header declares is hidden from files not given.
  bool isHidden(Reach Visibility, const Summary &Unit) const {
    return Visibility == Reach::External && Links.mainOf(Unit);
  }

  void addCallees(const Function &Code) {
    const Summary &Unit = Links.unitOf(Code);
    Result.Linked |= any_of(Links.moduleOf(Code).Globals, [&](auto &Global) {
      return isHidden(Global.Visibility, Unit);
    });
    Reached.insert_range(Links.referencedBy(Code, Links.mainOf(Unit)));
    for (const Instruction &Step : Code.Body)
      if (Step.Symbol && Step.Callee < 0)
        Result.Defined.insert(identifierIn(Step.Symbol));
  }

  const SmallVector<const Summary *> Units;
  const Linker Links;
  const Options &Given;
  Configurations Configured;
  /// The selected device code, then what leads to it, then what all that calls.
  SetVector<const Function *> Reached;
  bool Promised = false;
  Wants Result;
};

struct Unread {
  const Command *Compile;
  IncludeSearch::Reach Reads;
};

bool isWanted(const Unread &Unit, const Wants &Open, Vocabularies &Files) {
  const Vocabulary &Own = Files.of(Unit.Compile->File);
  auto Bears = [&](const Vocabulary &Text) {
    return any_of(Open.Used,
                  [&](auto Word) { return Text.Used.contains(Word); });
  };
  bool Supplies = (Open.Linked && !Own.IsProgram) ||
                  any_of(Open.Defined, [&](StringRef Word) {
                    return Own.Defined.contains(Word);
                  });
  return Open.All || Supplies || Bears(Own) ||
         any_of(Unit.Reads.Included,
                [&](Name File) { return Bears(Files.of(File.text())); });
}

} // namespace

Expected<std::vector<Summary>> summarizeNeeded(ArrayRef<Command> Commands,
                                               const Options &Given,
                                               const Progress &Report) {
  Selection Selected(Given);
  auto Governing = Configurations().governing(Selected.base());
  if (!Governing)
    return Governing.takeError();
  // That nothing else calls into them is a claim about every unit.
  if (Given.WholeProgram.value_or(
          (*Governing)->Defaults.WholeProgram.value_or(false)))
    return summarizeAll(Commands, Given, Report);

  IncludeSearch Search({});
  Vocabularies Files;
  std::vector<Command> Next;
  std::vector<Unread> Left;
  for (const Command &Each : Commands) {
    bool Own = Selected.contains(Each.File) ||
               Selected.contains(realPath(Each.File).text());
    IncludeSearch::Reach Reads =
        Own ? IncludeSearch::Reach() : Search.follow(Each);
    if (Own || Reads.Computed || any_of(Reads.Included, [&](Name File) {
          return Selected.contains(File.text());
        }))
      Next.push_back(Each);
    else
      Left.push_back({&Each, std::move(Reads)});
  }
  std::vector<Summary> Read;
  while (!Next.empty()) {
    auto More = summarizeAll(std::exchange(Next, {}), Given, Report);
    if (!More)
      return More.takeError();
    move(*More, std::back_inserter(Read));
    if (Left.empty())
      break;
    auto Open = Survey(Read, Given).run(Selected);
    if (!Open)
      return Open.takeError();
    erase_if(Left, [&](const Unread &Unit) {
      bool Wanted = isWanted(Unit, *Open, Files);
      if (Wanted)
        Next.push_back(*Unit.Compile);
      return Wanted;
    });
  }
  std::map<Command, size_t> Positions;
  for (auto [Position, Each] : enumerate(Commands))
    Positions.emplace(Each, Position);
  sort(Read, [&](const Summary &First, const Summary &Second) {
    return Positions.at(First.Compile) < Positions.at(Second.Compile);
  });
  return Read;
}

} // namespace cuahead
