//   __global__ void scale(float *x, int n) { BODY }
// becomes
//   __device__ void scale_thread(uint3 blockIdx, float *x, int n) { BODY }
//   __global__ void scale(float *x, int n) { scale_thread(blockIdx, x, n); }
//   __global__ void scale_coarse(cuahead::InTurn<4> coarse, float *x, int n) {
//     coarse.run([&](uint3 block) { scale_thread(block, x, n); });
//   }
// This describes the kernel, Launches.cpp its launches, and Write.cpp writes
// both.
#include "Analysis/Coarsened.h"
#include "Analysis/Cost.h"
#include "Analysis/Uniformity.h"
#include "Rules/Coarsen/Coarsen.h"
#include "Rules/Coarsen/Read.h"
#include "Rules/Loops/Context.h"
#include "Rules/Loops/Elements.h"
#include "Rules/Loops/Names.h"
#include "Rules/Merge.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuahead {
namespace {

/// Whether one of the rules for loops has been at work in it.
bool hasRewrittenLoop(const Body &Code) {
  return findFirst(Code.Function.getBody(), [&](const Stmt *Node) {
    if (loopBody(Node))
      return isLongLoop(Node, Code) && isRewritten(Node);
    const auto *Call = dyn_cast<CallExpr>(Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (!Callee || !SourceText::isHelper(*Callee))
      return false;
    std::string Helper = Callee->getNameAsString();
    return llvm::any_of(
        std::array{"prefetch", "neighbours", "apart"},
        [&](StringRef Word) { return StringRef(Helper).contains(Word); });
  });
}

/// Every launch of its name must reach this text, in every build.
std::optional<Reason> findRival(const FunctionDecl &Written,
                                const SourceText &Source) {
  auto Because = [&](const Twine &Text) {
    return Source.reason(Written.getLocation(), Text);
  };
  if (!lookUpBeside(Written, Written.getName()).isSingleResult())
    return Because("it is overloaded");
  const FunctionTemplateDecl *Template = Written.getDescribedFunctionTemplate();
  if (Written.getTemplateSpecializationKind() == TSK_ExplicitSpecialization ||
      (Template &&
       llvm::any_of(Template->specializations(), [](const FunctionDecl *Each) {
         return Each->getTemplateSpecializationKind() ==
                TSK_ExplicitSpecialization;
       })))
    return Because("its template is specialised");
  if (Source.hasAlternative(Written) ||
      Source.Inactive.mayDeclare(Written.getName()))
    return Because("another build may declare it otherwise");
  if (const auto *Bounds = Written.getAttr<CUDALaunchBoundsAttr>();
      Bounds && Bounds->isInherited())
    return Because("only its prototype has its launch bounds");
  for (const FunctionDecl *Other : Written.redecls()) {
    Head Unused;
    if (std::optional<Reason> Why = describeHead(*Other, Source, Unused))
      return Why;
    if (Other->getStorageClass() == SC_Static &&
        Written.getStorageClass() != SC_Static)
      return Because("only its prototype says that it is static");
  }
  return findNameClash(Written, Source);
}

std::optional<Reason> describeArguments(const Body &Code,
                                        KernelDraft &Drafted) {
  const FunctionDecl &Written = writtenFunction(Code.Function);
  std::optional<Reason> Why;
  auto PassOn = [&](const NamedDecl *Each) {
    if (!Each->getIdentifier())
      Why = Code.Source.reason(Each->getLocation(), "a parameter has no name");
    else if (llvm::is_contained({"blockIdx", "gridDim"}, Each->getName()))
      Why = Code.Source.reason(Each->getLocation(),
                               "a parameter hides a built-in variable");
    return Each->getNameAsString() + (Each->isParameterPack() ? "..." : "");
  };
  llvm::append_range(Drafted.Arguments,
                     llvm::map_range(Written.parameters(), PassOn));
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate())
    Drafted.TemplateArguments =
        "<" +
        llvm::join(llvm::to_vector(llvm::map_range(
                       *Template->getTemplateParameters(), PassOn)),
                   ", ") +
        ">";
  for (const ParmVarDecl *Each : Code.Function.parameters())
    if (QualType Type = Each->getType();
        Each->hasAttrs() ||
        (Type->isRecordType() && !isPlainData(Type) &&
         !Type->getAsCXXRecordDecl()->hasTrivialCopyConstructor()) ||
        Type.isDestructedType())
      return Code.Source.reason(Each->getLocation(),
                                "'" + Each->getName() +
                                    "' cannot be copied for each thread");
  return Why;
}

bool changesMacros(const Span &Range, const SourceText &Source) {
  std::vector<StringRef> Text = Source.words(Range);
  return llvm::is_contained(Text, "pop_macro") ||
         std::ranges::adjacent_find(Text, [](StringRef First,
                                             StringRef Second) {
           return First == "#" &&
                  llvm::is_contained({"define", "undef", "include"}, Second);
         }) != Text.end();
}

/// Tiles are joined in columns, where neighbours take the same branches.
char axisOf(const Body &Code) {
  constexpr Coordinates ThreadY = ThreadX << 1, BlockY = BlockX << 1;
  Coordinates Read = 0;
  forEach<MemberExpr>(Code.Function.getBody(), [&](const Expr *Member) {
    if (builtInFactor(Member, Code.Source))
      Read |= coordinatesOf(Member, Code);
  });
  return (Read & BlockY) && (Read & ThreadY) ? 'y' : 'x';
}

void weigh(const Body &Code, Weight &Does) {
  llvm::StringSet<> Arrays;
  for (const Touch &Each : touchesIn(Code.Function.getBody(), Code)) {
    if (!(coordinatesOf(Each.Part, Code) & AnyThread))
      continue;
    int64_t Size = sizeOf(Each.Part->getType(), Code.Context);
    Does.Loads += Each.Loads;
    Does.Stores += Each.Assignment != nullptr;
    if (Each.Loads && Arrays.insert(stemOf(Each.Part)).second)
      Does.LoadedBytes += Size;
    Does.Widest = std::max(Does.Widest, Size);
  }
  Cost Whole = costOf(Code.Function.getBody(), Code);
  Does.Operations = Whole.Operations;
  Does.Divisions = Whole.Divisions;
}

std::optional<Reason> describe(const RuleContext &Context,
                               KernelDraft &Drafted) {
  const Body &Code = Context.Code;
  const SourceText &Source = Context.Source;
  const FunctionDecl &Written = writtenFunction(Code.Function);
  const Stmt *Block = Code.Function.getBody();
  auto Because = [&](const Twine &Text) {
    return Source.reason(Written.getLocation(), Text);
  };
  if (std::optional<Reason> Why =
          Context.Guarded ? findTieToLaunch(Code, Drafted) : std::nullopt)
    return Why;
  if (std::optional<Reason> Why =
          describeHead(Written, Source, Drafted.Declared))
    return Why;
  if (std::optional<Reason> Why = findRival(Written, Source))
    return Why;
  if (std::optional<Reason> Why = describeArguments(Code, Drafted))
    return Why;
  if (Block->getBeginLoc().isMacroID() || Block->getEndLoc().isMacroID())
    return Because("a macro writes its body");
  if (changesMacros(Source.extent(Block->getSourceRange()), Source))
    return Because("its body may change macros, and its declaration would be "
                   "written again after that");
  if (std::optional<Reason> Why = Code.findFragment(Block))
    return Why;

  Drafted.Identifier = Written.getName();
  Drafted.Body = Source.extent(Block->getSourceRange());
  Drafted.IndentStep = indentStepOf(Block, Source);
  Drafted.LaunchName = Context.unusedName("coarse");
  Drafted.BlockName = Context.unusedName("block");
  Drafted.OthersName = Context.unusedName("others");
  Drafted.OthersType = Context.unusedName("Others");
  Drafted.IsStatic = Written.getStorageClass() == SC_Static;
  Drafted.NeedsStatic = Written.isExternC() || !Written.isExternallyVisible() ||
                        !isHeader(Drafted.Body.File.text());
  Drafted.HasLimit =
      llvm::any_of(Source.words(Drafted.Declared.Whole), [](StringRef Word) {
        return Word == "__launch_bounds__" || Word == "__maxnreg__";
      });
  Drafted.Axis = axisOf(Code);
  weigh(Code, Drafted.Does);

  if (Drafted.Synced || Drafted.Does.HasLoop ||
      Source.holdsDirective(Drafted.Body)) {
    Reason Why = Because(
        Drafted.Synced         ? "its threads meet, or have shared memory"
        : Drafted.Does.HasLoop ? "it has a loop"
                               : "the preprocessor has a say in its body");
    Drafted.Packs = Why;
    Drafted.LoadsFirst = Why;
    return std::nullopt;
  }
  Drafted.Packs = planPacks(Context);
  if (!Code.Context.getLangOpts().CPlusPlus14)
    Drafted.LoadsFirst = Because("that form needs C++14");
  else if (Drafted.Declared.InBlockForC)
    Drafted.LoadsFirst = Because(
        "that form is a template, which cannot stand in 'extern \"C\"'");
  else
    Drafted.LoadsFirst = planLoads(Context, Drafted);
  return std::nullopt;
}

/// A form stays only if every reading has the same text for it.
template <class Plan>
void mergeForm(std::variant<Reason, Plan> &Kept,
               std::variant<Reason, Plan> &Other) {
  keepAgreed(Kept, Other, {{}, "its instances or builds need different edits"});
  Other = Kept;
}

} // namespace

void proposeCoarse(RuleContext &Context) {
  const Body &Code = Context.Code;
  if (!Code.Function.hasAttr<CUDAGlobalAttr>() || hasRewrittenLoop(Code))
    return;
  const FunctionDecl &Written = writtenFunction(Code.Function);
  Proposal &Offer =
      Context.propose(Written.getLocation(), Written.getLocation(), "kernel");
  Offer.Headline = "kernel not coarsened";
  Offer.Fingerprint = fingerprint(
      Context.Source, Context.Source.extent(Written.getSourceRange()));
  KernelDraft Drafted;
  Offer.NeedsTiming = Drafted.Does.HasLoop =
      findFirst(Code.Function.getBody(), [&](const Stmt *Node) {
        return loopBody(Node) && isLongLoop(Node, Code);
      });
  if (std::optional<Reason> Why = describe(Context, Drafted))
    Offer.Content = Refusal{*Why};
  else
    Offer.Content = Draft::of(Drafted);
}

bool mergeKernels(Draft &Into, const Draft &From) {
  auto Kept = Into.as<KernelDraft>(), Other = From.as<KernelDraft>();
  mergeForm(Kept.Packs, Other.Packs);
  mergeForm(Kept.LoadsFirst, Other.LoadsFirst);
  Other.Synced = Kept.Synced |= Other.Synced;
  Other.ReadsGridSize = Kept.ReadsGridSize |= Other.ReadsGridSize;
  Other.Axis = Kept.Axis = std::min(Kept.Axis, Other.Axis);
  Weight &Mine = Kept.Does;
  const Weight &Theirs = Other.Does;
  // The narrowest instance has the most to gain, and the heaviest to lose.
  for (auto Size : {&Weight::LoadedBytes, &Weight::Widest})
    Mine.*Size = std::min(Mine.*Size, Theirs.*Size);
  for (auto Work : {&Weight::Operations, &Weight::Divisions})
    Mine.*Work = std::max(Mine.*Work, Theirs.*Work);
  Mine.HasAtomics |= Theirs.HasAtomics;
  Mine.HasLoop |= Theirs.HasLoop;
  Mine.CallsLoop |= Theirs.CallsLoop;
  Other.Does = Mine;
  Into = Draft::of(Kept);
  return Kept == Other;
}

} // namespace cuahead
