#include "Proof/Linker.h"
#include "Support/Path.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

template <class Map, class Key>
static auto all(const Map &Entries, Key Sought) {
  return make_second_range(make_range(Entries.equal_range(Sought)));
}

bool isOperator(Name Identifier) {
  StringRef Rest = Identifier.text();
  return Rest.consume_front("operator") && !Rest.empty() &&
         Rest.front() != '_' && !isAlnum(Rest.front());
}

Linker::Linker(ArrayRef<const Summary *> Units, Outsiders Beyond)
    : Beyond(Beyond) {
  for (const Summary *Unit : Units)
    index(*Unit);
  findPrograms(Units);
  findOtherIncluders(Units);
  // Text that derives a class from another must name that.
  for (const Summary *Unit : Units)
    for (const Module &Pass : Unit->Modules)
      if (Pass.HidesOverriders || any_of(Pass.DeviceClasses, [&](Name Class) {
            return mentionBeside(Class, *Unit);
          }))
        HidingOverriders.push_back(Unit);
}

void Linker::index(const Summary &Unit) {
  for (const auto &[Identifier, Where] : Unit.Mentions)
    Mentioners.emplace(Identifier, &Unit);
  for (const Module &Pass : Unit.Modules) {
    bool Hosts = &Pass == &hostModule(Unit);
    for (const Function &Code : Pass.Functions) {
      Owners[&Code] = {&Unit, &Pass};
      if (!Code.System)
        ByPlace.emplace(Code.Where, &Code);
      if ((Pass.ForDevice || Code.OnHost) && Code.OnDevice && Code.Instance)
        OnDevice.insert({{&Unit, Code.Instance}, &Code});
      if (Pass.ForDevice && Code.OnDevice && Code.Slot)
        Overriders.emplace(Code.Slot, &Code);
      if (!Code.Symbol)
        continue;
      Definitions.emplace(Code.Symbol, &Code);
      Namesakes.emplace(Code.Identifier, &Code);
      if (Hosts)
        Definers.emplace(Code.Symbol, &Unit);
      if (Hosts && Code.Spelling.text() == "main")
        Mains[&Unit] = &Code;
    }
    if (Hosts)
      for (const Variable &Global : Pass.Globals)
        Definers.emplace(Global.Symbol, &Unit);
  }
}

void Linker::findPrograms(ArrayRef<const Summary *> Units) {
  DenseMap<const Summary *, SetVector<const Summary *>> Needs, NeededBy;
  for (const Summary *Unit : Units)
    for (const Module &Pass : Unit->Modules)
      for (const Function &Code : Pass.Functions)
        for (const Instruction &Step : Code.Body)
          if (Step.Symbol)
            for (const Summary *Definer : all(Definers, Step.Symbol)) {
              Needs[Unit].insert(Definer);
              NeededBy[Definer].insert(Unit);
            }

  DenseSet<const Summary *> Called;
  auto Closure = [&](const Summary *Start, bool WithOrphans) {
    SetVector<const Summary *> Linked;
    Linked.insert(Start);
    for (size_t Index = 0; Index < Linked.size(); ++Index) {
      for (const Summary *Next : Needs.lookup(Linked[Index]))
        if (!ownsProgram(*Next))
          Linked.insert(Next);
      // A unit that nothing calls may still be linked, and run initialisers.
      for (const Summary *Next : NeededBy.lookup(Linked[Index]))
        if (WithOrphans && !Called.contains(Next))
          Linked.insert(Next);
    }
    return Linked.takeVector();
  };
  for (const Summary *Unit : Units)
    if (mainOf(*Unit))
      Called.insert_range(Closure(Unit, false));
  DenseSet<const Summary *> Placed;
  for (const Summary *Unit : Units)
    if (const Function *Main = mainOf(*Unit)) {
      auto Linked = Closure(Unit, true);
      Programs.push_back({Main, {Linked.begin(), Linked.end()}});
      Placed.insert_range(Linked);
    }
  Program Library;
  for (const Summary *Unit : Units)
    if (!Unit->failed() && !Placed.contains(Unit))
      Library.Units.push_back(Unit);
  Programs.push_back(std::move(Library));
}

void Linker::findOtherIncluders(ArrayRef<const Summary *> Units) {
  std::multimap<Name, std::pair<const Summary *, Name>> Readers;
  for (const Summary *Unit : Units)
    for (const Dependency &Read : Unit->Dependencies)
      Readers.insert(
          {Name(sys::path::filename(Read.File.text())), {Unit, Read.File}});
  for (const Summary *Other : Units)
    for (const auto &[Last, Where] : Other->OtherIncludes)
      for (auto [Reader, File] : all(Readers, Last)) {
        if (Other->reads(File))
          continue;
        // Which of its reader's headers the file brings along is not on record.
        for (const Dependency &Read : Reader->Dependencies)
          if (Read.File == File ||
              (isHeader(Read.File.text()) && !Other->reads(Read.File)))
            OtherIncluders[Read.File].emplace(
                Other,
                Reason{Where, formatv("another build may include '{0}' here",
                                      Last.text())});
      }
}

const Module &Linker::moduleOf(const Function &Code) const {
  return *Owners.at(&Code).second;
}

const Summary &Linker::unitOf(const Function &Code) const {
  return *Owners.at(&Code).first;
}

const Module &Linker::hostModule(const Summary &Unit) {
  return Unit.Modules.back().ForDevice ? Unit.Modules.front()
                                       : Unit.Modules.back();
}

const Function *Linker::mainOf(const Summary &Unit) const {
  return Mains.lookup(&Unit);
}

bool Linker::ownsProgram(const Summary &Unit) const {
  return mainOf(Unit) && !mainOf(Unit)->Optional;
}

bool Linker::mayBeLinked(const Summary &Unit, const Summary &Other) const {
  static const Name Main("main");
  return !ownsProgram(Unit) ||
         !(Other.failed() ? Other.Mentions.contains(Main) : ownsProgram(Other));
}

std::vector<const Function *> Linker::resolve(Name Symbol, const Function *Main,
                                              bool OnDevice) const {
  std::vector<const Function *> Found, BesideMain;
  for (const Function *Code : all(Definitions, Symbol)) {
    const Summary &Unit = unitOf(*Code);
    const Module &Pass = moduleOf(*Code);
    if (OnDevice ? !Pass.ForDevice : &Pass != &hostModule(Unit))
      continue;
    if (Main && mainOf(Unit) == Main)
      BesideMain.push_back(Code);
    else if (!Main || !ownsProgram(Unit))
      Found.push_back(Code);
  }
  return BesideMain.empty() ? Found : BesideMain;
}

std::vector<const Function *> Linker::meaningsOf(const Instruction &Step,
                                                 const Function &Within,
                                                 const Function *Main,
                                                 bool OnDevice) const {
  if (Step.Callee >= 0)
    return {&moduleOf(Within).Functions[Step.Callee]};
  std::vector<const Function *> Found =
      resolve(Step.Symbol, Step.Kind == Op::LookUp ? nullptr : Main, OnDevice);
  if (Found.empty() ||
      any_of(Found, [&](const Function *Code) { return mayBeReplaced(*Code); }))
    Found.push_back(nullptr);
  return Found;
}

std::vector<const Function *>
Linker::deviceOverridersOf(Name Slot, const Function *Main) const {
  auto IsLinked = [&](const Summary *Unit) {
    return !Main || mainOf(*Unit) == Main || !ownsProgram(*Unit);
  };
  if (any_of(HidingOverriders, IsLinked))
    return {};
  std::vector<const Function *> Found;
  for (const Function *Method : all(Overriders, Slot)) {
    if (!IsLinked(&unitOf(*Method)))
      continue;
    if (Method->System || Method->OverridesLibrary || openness(*Method) ||
        !knowsInstances(*Method))
      return {};
    Found.push_back(Method);
  }
  return Found;
}

std::vector<const Function *> Linker::referencedBy(const Function &Code,
                                                   const Function *Main) const {
  std::vector<const Function *> Named;
  for (const Instruction &Step : Code.Body)
    if (Step.Kind == Op::Function && Step.Callee >= 0)
      Named.push_back(&moduleOf(Code).Functions[Step.Callee]);
    else if (Step.Kind == Op::Function || Step.Kind == Op::LookUp)
      append_range(Named, resolve(Step.Symbol, Main, /*OnDevice=*/false));
  return Named;
}

std::vector<const Function *> Linker::definedAt(Location Where) const {
  auto Found = all(ByPlace, Where);
  return {Found.begin(), Found.end()};
}

std::vector<const Function *> Linker::versionsOf(const Function &Code) const {
  auto Found = all(OnDevice, std::pair(&unitOf(Code), Code.Instance));
  if (Found.empty())
    return {&Code};
  return {Found.begin(), Found.end()};
}

/// Whether the unit has a function of that name, or could call one with so many
/// arguments.
static bool hasName(const Summary &Unit, Name Identifier, Arity Takes = {}) {
  if (Unit.Mentions.contains(Identifier) &&
      (Unit.failed() ||
       any_of(make_first_range(Unit.Usages.at(Identifier).Calls),
              [&](const Arity &Given) { return Takes.admits(Given); })))
    return true;
  for (const Module &Pass : Unit.Modules)
    for (const Function &Code : Pass.Functions)
      if (Code.Identifier == Identifier ||
          any_of(Code.Body, [&](const Instruction &Step) {
            return Step.Kind == Op::Function &&
                   Step.Symbol.text().contains(Identifier.text());
          }))
        return true;
  return false;
}

static Reason mentionIn(const Summary &Unit, Name Identifier) {
  return {Unit.Mentions.at(Identifier),
          formatv("'{0}' is mentioned in {1}", Identifier.text(),
                  Unit.failed() ? "a file that did not parse"
                                : "an inactive #if branch")};
}

std::optional<Reason> Linker::mention(Name Identifier, Reach Visibility,
                                      const Summary &Unit, Name File,
                                      std::optional<Arity> Takes) const {
  for (const Summary *Other : all(Mentioners, Identifier)) {
    bool Links = Visibility != Reach::Internal &&
                 Visibility != Reach::StaticInHeader &&
                 mayBeLinked(Unit, *Other);
    if (Other != &Unit && !Links && !Other->reads(File))
      continue;
    Reason Named = mentionIn(*Other, Identifier);
    if (!Takes || Other->failed())
      return Named;
    for (const auto &[Given, Where] : Other->Usages.at(Identifier).Calls)
      if (Takes->admits(Given))
        return Reason{Where, Named.Text};
  }
  std::optional<Reason> First;
  if (auto Found = OtherIncluders.find(File); Found != OtherIncluders.end())
    for (const auto &[Other, Why] : Found->second)
      if ((!Takes || hasName(*Other, Identifier, *Takes)) &&
          (!First || Why < *First))
        First = Why;
  return First;
}

bool Linker::isUsedBeside(Name Identifier, bool Usage::*How,
                          const Summary &Unit) const {
  return any_of(all(Mentioners, Identifier), [&](const Summary *Other) {
    return (Other == &Unit || mayBeLinked(Unit, *Other)) &&
           (Other->failed() || Other->Usages.at(Identifier).*How);
  });
}

std::optional<Reason> Linker::mentionByReaders(Name Identifier,
                                               const Edits &Changes) const {
  for (const Summary *Other : all(Mentioners, Identifier))
    for (const Edit &Change : Changes)
      if (Name File = Change.Range.File;
          isHeader(File.text()) &&
          (Other->reads(File) || OtherIncluders.contains(File)))
        return mentionIn(*Other, Identifier);
  return std::nullopt;
}

std::optional<Reason> Linker::overloadElsewhere(Name Identifier,
                                                const Summary &Unit) const {
  for (const Function *Own : all(Namesakes, Identifier)) {
    if (&unitOf(*Own) != &Unit)
      continue;
    for (const Function *Other : all(Namesakes, Identifier))
      if (Other->Spelling == Own->Spelling && Other->Where != Own->Where &&
          Other->Symbol != Own->Symbol &&
          Other->Parameters.size() == Own->Parameters.size() &&
          mayBeLinked(Unit, unitOf(*Other)))
        return Reason{Other->Where,
                      formatv("'{0}' is overloaded in another file",
                              Own->Spelling.text())};
    for (const Summary *Other : all(Mentioners, Identifier))
      if (Other != &Unit && !Other->reads(Own->Where.File) &&
          mayBeLinked(Unit, *Other))
        return mentionIn(*Other, Identifier);
  }
  return std::nullopt;
}

bool Linker::mayBeReplaced(const Function &Code) const {
  return Code.Optional && (Beyond != Outsiders::None || mentionOf(Code));
}

bool Linker::mayCall(const Summary &Unit, Name Symbol) {
  for (const Module &Pass : Unit.Modules)
    for (const Function &Code : Pass.Functions)
      for (const Instruction &Step : Code.Body)
        if (Step.Kind == Op::Function && Step.Callee < 0 &&
            Step.Symbol == Symbol)
          return true;
  return false;
}

bool Linker::isVisible(Reach Visibility, const Summary &Unit) const {
  if (Visibility == Reach::StaticInHeader)
    return Beyond == Outsiders::CallAndInclude;
  return Beyond != Outsiders::None && Visibility != Reach::Internal &&
         (Visibility != Reach::External || !ownsProgram(Unit));
}

bool Linker::knowsInstances(const Function &Code) const {
  return Code.Instantiators == Reach::Internal ||
         (!isVisible(Code.Instantiators, unitOf(Code)) &&
          !mention(Code.Identifier, Reach::Header, unitOf(Code),
                   Code.Where.File));
}

std::optional<Reason> Linker::mentionOf(const Function &Code) const {
  return mention(Code.Identifier, Code.Visibility, unitOf(Code),
                 Code.Where.File);
}

std::optional<Reason> Linker::openness(const Function &Code) const {
  if (Code.System || &Code == mainOf(unitOf(Code)))
    return std::nullopt;
  // A constructor, a destructor or an operator runs without being named.
  bool OnlyByCalls = (!Code.OnDevice || Code.Kernel) &&
                     Code.Serves == Role::Plain && !isOperator(Code.Identifier);
  std::optional<Reason> Mentioned =
      mention(Code.Identifier, Code.Visibility, unitOf(Code), Code.Where.File,
              OnlyByCalls ? std::optional(Code.Takes) : std::nullopt);
  return Mentioned ? Mentioned : exposure(Code);
}

std::optional<Reason> Linker::opennessByName(const Function &Code) const {
  const Name File = Code.Where.File;
  if (auto Why = mention(Code.Identifier, Code.Visibility, unitOf(Code)))
    return Why;
  for (const Summary *Other : all(Mentioners, Code.Identifier))
    if (Other->reads(File))
      return mentionIn(*Other, Code.Identifier);
  if (auto Found = OtherIncluders.find(File); Found != OtherIncluders.end())
    for (const auto &[Other, Why] : Found->second)
      if (hasName(*Other, Code.Identifier))
        return Why;
  return exposure(Code);
}

std::optional<Reason> Linker::exposure(const Function &Code) const {
  const Summary &Unit = unitOf(Code);
  if (Code.Exposed)
    return Reason{Code.Where,
                  formatv("a library calls '{0}'", Code.Spelling.text())};
  // Without -rdc, device code is called only from text that includes it.
  if (Code.OnDevice && !Code.OnHost && !Code.Kernel && !Unit.Relocatable &&
      Code.Visibility == Reach::External)
    return std::nullopt;
  // A header beside a program's `main` is taken as that program's own.
  bool IsPrivate = Code.Visibility == Reach::StaticInHeader &&
                   ownsProgram(Unit) &&
                   sys::path::parent_path(Code.Where.File.text()) ==
                       sys::path::parent_path(mainOf(Unit)->Where.File.text());
  if (IsPrivate || !isVisible(Code.Visibility, Unit))
    return std::nullopt;
  return Reason{Code.Where,
                formatv("'{0}' may be {1} from files that were not given{2}",
                        Code.Spelling.text(),
                        Code.Kernel ? "launched" : "called",
                        WholeProgramAdvice)};
}

bool Linker::isOpen(const Variable &Global, const Summary &Unit) const {
  return isVisible(Global.Visibility, Unit) ||
         mention(Global.Identifier, Global.Visibility, Unit);
}

} // namespace cuahead
