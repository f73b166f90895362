#include "Validate/Validate.h"
#include "Analysis/Functions.h"
#include "Edit/Helpers.h"
#include "Parse/Arguments.h"
#include "Parse/FileStates.h"
#include "Parse/Preambles.h"
#include "Support/Cache.h"
#include "Support/Isolation.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {
namespace {

Differences unchecked(const Twine &Why) {
  return {Difference{{{}, ("the edit cannot be checked: " + Why).str()}}};
}

class Validator {
public:
  Validator(const Summary &Unit, const Rewriting &Tried, const Toolkit &Cuda)
      : Unit(Unit), Tried(Tried), Cuda(Cuda),
        Flags(translateFlags(Unit.Compile)) {}

  Differences run() {
    if (Error Failure = rewrite())
      return unchecked(toString(std::move(Failure)));
    std::vector<Architecture> Passes = passesOf(Flags, Cuda);
    for (Architecture Pass : Passes) {
      // The others read the same text, and compile none of what has changed.
      if (Pass != Passes.front() && !Unit.DependsOnPass &&
          !(Pass == HostPass && EditsHostCode))
        continue;
      if (Differences Found = comparePass(Pass); !Found.empty())
        return Found;
    }
    return {};
  }

private:
  Error rewrite() {
    Expected<Splicing> Spliced = spliceEdits(Tried.Originals, Tried.Changes);
    if (!Spliced)
      return Spliced.takeError();
    Rewritten = std::move(Spliced->Added);
    for (const auto &[File, Splices] : Spliced->Changed) {
      StringRef Source = Tried.Originals.at(File);
      Splice Whole = joinSplices(Source, Splices, 0, Source.size());
      Rewritten[File] = std::move(Whole.Text);
      Edited[File] = std::move(Whole.Origins);
    }
    Rewritten.insert(Tried.Unsaved.begin(), Tried.Unsaved.end());
    return provideHelpersForLinks(Unit, Rewritten);
  }

  Differences comparePass(Architecture Pass) {
    auto Parse = [&](const Files &Text, AstUser Use) {
      return runPass({clangArguments(Unit.Compile, Flags, Cuda, Pass),
                      Unit.Compile.Directory, Cuda, Text,
                      Tried.Reused ? Tried.Reused : &Preambles::shared()},
                     Use)
          .Errors;
    };
    Differences Found;
    std::vector<Reason> OldErrors;
    std::vector<Reason> NewErrors =
        Parse(Rewritten, [&](ASTContext &After, const PassRecord &NewFiles) {
          OldErrors = Parse(Tried.Unsaved, [&](ASTContext &Before,
                                               const PassRecord &OldFiles) {
            Found = compare(Version(Before, OldFiles, Origins()),
                            Version(After, NewFiles, Edited));
          });
        });
    // A host pass that Clang cannot read was no part of the analysis either.
    if (Pass == HostPass && Unit.Compile.Dialect == Language::Cuda &&
        !Unit.DependsOnPass &&
        (!OldErrors.empty() ||
         (!NewErrors.empty() &&
          !Parse(Tried.Unsaved, [](auto &, auto &) {}).empty())))
      return {};
    if (!OldErrors.empty())
      return unchecked(OldErrors.front().Text);
    if (!NewErrors.empty())
      return {Difference{
          {{}, "the edit would not compile: " + NewErrors.front().Text}}};
    return Found;
  }

  /// Pairs the declarations, and gives the first difference within each.
  template <class Declaration, class Compare>
  Differences
  compareAll(const Version &Old, const std::vector<const Declaration *> &Before,
             const Version &New, const std::vector<const Declaration *> &After,
             Compare Same) {
    DenseMap<Identity, SmallVector<const Declaration *, 1>> Unpaired;
    for (const Declaration *Each : reverse(After))
      Unpaired[New.identify(Each)].push_back(Each);
    Differences Found;
    for (const Declaration *Each : Before) {
      if (Each->isImplicit() || SourceText::isHelper(*Each))
        continue;
      Comparison Pair(Old, New, Each->getLocation());
      auto &Others = Unpaired[Old.identify(Each)];
      if (!Others.empty() && New.addedTemplateParameters(*Others.back()))
        for (const Declaration *Instance : Others)
          (Pair.*Same)(*Each, *Instance);
      else if (!Others.empty())
        (Pair.*Same)(*Each, *Others.pop_back_val());
      // Whatever used an instance that is gone now differs itself.
      else if (!isTemplateInstantiation(
                   Each->getTemplateSpecializationKind()) &&
               !Each->getParentFunctionOrMethod())
        Pair.Difference = Old.Source.reason(
            Each->getLocation(),
            "'" + plainName(*Each) + "' would no longer match its declaration");
      const Decl *Outer = Each;
      while (const DeclContext *Around = Outer->getParentFunctionOrMethod())
        Outer = cast<Decl>(Around);
      if (Pair.Difference)
        Found.push_back(
            {{Pair.Difference->Where,
              "the edit would change the meaning: " + Pair.Difference->Text},
             Old.Source.extent(Outer->getSourceRange())});
    }
    return Found;
  }

  Differences compare(const Version &Old, const Version &New) {
    UserDeclarations Before = findUserDeclarations(Old.Source),
                     After = findUserDeclarations(New.Source);
    for (const FunctionDecl *Each : After.Functions)
      identifyThread(*Each, New);
    erase_if(After.Functions, [&](const FunctionDecl *Each) {
      return New.isAdded(Each->getLocation()) && !isa<CXXMethodDecl>(Each);
    });
    // One that became a template has no instance where nothing calls it.
    DenseSet<Identity> Templates;
    for (const FunctionDecl *Each : After.Templates)
      Templates.insert(New.identify(Each));
    erase_if(Before.Functions, [&](const FunctionDecl *Each) {
      return !Each->isUsed() && Templates.contains(Old.identify(Each));
    });
    EditsHostCode |= any_of(Before.Functions, [&](const FunctionDecl *Each) {
      if (!runsOnHost(*Each) || Each->isImplicit())
        return false;
      Span Extent = Old.Source.extent(writtenFunction(*Each).getSourceRange());
      return any_of(Tried.Changes, [&](const Edit &Change) {
        return Extent.contains(Change.Range);
      });
    });
    if (auto Found = compareAll(Old, Before.Functions, New, After.Functions,
                                &Comparison::sameFunction);
        !Found.empty())
      return Found;
    // A static local is compared with its function.
    for (UserDeclarations *Declared : {&Before, &After})
      erase_if(Declared->Globals, std::mem_fn(&VarDecl::isStaticLocal));
    return compareAll(Old, Before.Globals, New, After.Globals,
                      &Comparison::sameVariable);
  }

  const Summary &Unit;
  const Rewriting &Tried;
  const Toolkit &Cuda;
  Translation Flags;
  Files Rewritten;
  Origins Edited;
  bool EditsHostCode = false;
};

std::string cacheKey(const Summary &Unit, const Edits &Changes) {
  std::string Key = "validated";
  Encoder Parts(Key);
  Parts.put(Unit.Compile);
  Parts.put(Unit.Dependencies);
  Parts.put(FileStates().stampOf(Unit.SystemHeaders));
  Parts.put(Changes);
  return Key;
}

} // namespace

Differences validate(const Summary &Unit, const Rewriting &Tried) {
  std::string Key = cacheKey(Unit, Tried.Changes);
  if (loadCached<bool>(Key))
    return {};
  Expected<const Toolkit &> Cuda = findToolkit(Unit.Compile);
  if (!Cuda)
    return unchecked(toString(Cuda.takeError()));
  Differences Found;
  if (!runIsolated([&] { Found = Validator(Unit, Tried, *Cuda).run(); }))
    return unchecked("cuahead crashed; please report that, with the file");
  if (Found.empty())
    storeCached(Key, true);
  return Found;
}

} // namespace cuahead
