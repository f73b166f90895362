#include "Nvcc/Slice.h"
#include "Model/Twin.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Closure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;
using llvm::any_of;
using llvm::is_contained;

namespace cuahead {
namespace {

/// What the language and nvcc use without a word in the source.
constexpr StringRef Implied =
    "std::initializer_list std::tuple_size std::tuple_element dim3 uint3 "
    "exit free cudaStream_t cudaError_t size_t __cudaPushCallConfiguration "
    "__cudaGetKernel __cudaLaunchKernel_helper cudaLaunchKernel";

bool isDeviceVariable(const Declaration &Each) {
  return Each.Is == Declaration::Kind::Other && !Each.Names.empty() &&
         (hasAttribute(Each.Text, "device") ||
          hasAttribute(Each.Text, "constant"));
}

/// Whether host code may make instances of a loop, or of its rewrite, that no
/// kernel has.
bool isSharedTemplateWithLoop(const Declaration &Each) {
  return !Each.TemplateParameters.empty() && hasAttribute(Each.Text, "host") &&
         hasAttribute(Each.Text, "device") &&
         any_of(Each.Text, [](const Lexeme &Token) {
           return Token.Kind == tok::kw_for || Token.Kind == tok::kw_while ||
                  (Token.Identifier &&
                   Token.Identifier->getName() == "cuahead");
         });
}

/// Whether it names one of them other than to launch it.
bool handles(Lexemes Text,
             const llvm::DenseSet<const IdentifierInfo *> &Names) {
  for (size_t Index = 0; Index + 1 < Text.size(); ++Index) {
    if (!Names.contains(Text[Index].Identifier))
      continue;
    size_t Next = Index + 1;
    if (Text[Next].Kind == tok::less)
      Next = pastGroup(Text, Next);
    if (Next < Text.size() && Text[Next].Kind != tok::lesslessless)
      return true;
  }
  return false;
}

std::string print(ArrayRef<Declaration> All, const DeclarationSet &Needed,
                  const Preprocessed &Text) {
  using enum Declaration::Kind;
  std::string Out;
  // For each open scope, the text that goes if nothing follows it.
  std::vector<std::pair<size_t, size_t>> Open;
  for (const Declaration &Each : All) {
    size_t Before = Out.size();
    if (Each.Is == Closing && !Open.empty()) {
      auto [Begin, End] = Open.back();
      Open.pop_back();
      if (End == Before) {
        Out.resize(Begin);
        Text.copyLastingPragmas(Each.Text, Out);
        continue;
      }
    }
    if (is_contained({Opening, Reopening, Closing, Directive}, Each.Is) ||
        Needed.contains(&Each))
      Text.copy(Each.Text, Out);
    else
      Text.copyLastingPragmas(Each.Text, Out);
    if (Each.Is == Opening || Each.Is == Reopening)
      Open.emplace_back(
          Before, Each.Is == Reopening &&
                          !StringRef(Out).substr(Before).contains("#pragma")
                      ? Out.size()
                      : 0);
  }
  return Out + '\n';
}

} // namespace

bool Slice::keeps(const Location &Place) const {
  return any_of(llvm::make_range(Lines.equal_range(Place.File)),
                [&](const auto &Entry) {
                  auto [First, Last] = Entry.second;
                  return First <= Place.Line && Place.Line <= Last;
                });
}

Slice sliceUnit(std::string Source, const std::set<std::string> &Addresses,
                UserFileOf FileOf, const TrialScope &Scope,
                const llvm::StringSet<> &Variables) {
  auto AnyWanted = [&](llvm::function_ref<bool(StringRef)> Matches) {
    return !Scope.Kernels || any_of(*Scope.Kernels, [&](Name Each) {
      return Matches(Each.text());
    });
  };
  std::string Listed;
  for (StringRef Each : Addresses) {
    if (!AnyWanted([&](StringRef Kernel) {
          return Each.contains("::" + Kernel.str() + "<");
        }))
      continue;
    Listed += "(const void *)" + Each.str() + ", ";
    auto [Kernel, Arguments] = Each.split('<');
    if (StringRef(Source).contains(twinOf(Kernel.rsplit("::").second) + "("))
      Listed +=
          "(const void *)" + twinOf(Kernel) + "<" + Arguments.str() + ", ";
  }
  Source += "\n# 1 \"<kernels>\" 3\nconst void *cuahead_kernels[] = {" + Listed;
  Source += "0};\n{" + llvm::join(llvm::split(Implied, ' '), ";") + ";}";
  Preprocessed Text(std::move(Source));
  Outline Whole(Text.lexemes());
  ArrayRef<Declaration> All = Whole.Declarations;
  auto Wanted = llvm::to_vector_of<const Declaration *>(
      llvm::make_pointer_range(All.take_back(2)));

  llvm::StringMap<Name> Files;
  std::vector<std::pair<const Declaration *, Name>> Users;
  llvm::DenseSet<const IdentifierInfo *> Kernels, SharedTemplates;
  for (const Declaration &Each : All) {
    // The host's headers may declare it without `__device__`.
    if (Each.Is == Declaration::Kind::Other && !Each.Names.empty() &&
        Variables.contains(Each.Names.front()->getName()))
      Wanted.push_back(&Each);
    StringRef Marked = Text.markerBefore(Each.Text.back()).File;
    auto [File, New] = Files.try_emplace(Marked);
    if (New)
      File->second = FileOf(llvm::join(splitWords(Marked), ""));
    if (!File->second)
      continue;
    Users.emplace_back(&Each, File->second);
    bool Kernel = hasAttribute(Each.Text, "global");
    if (Kernel)
      Kernels.insert_range(Each.Names);
    bool UsesShared = !Kernel && handles(Each.Text, SharedTemplates);
    if (isSharedTemplateWithLoop(Each) ||
        (UsesShared && !Each.TemplateParameters.empty()))
      SharedTemplates.insert_range(Each.Names);
    auto Declares = [&](StringRef Asked) {
      return Each.Is != Declaration::Kind::Function || Each.IsMember ||
             any_of(Each.Names, [&](auto *Word) {
               return Word->getName() == Asked ||
                      Word->getName() == twinOf(Asked);
             });
    };
    if (Kernel ? AnyWanted(Declares)
               : hasAttribute(Each.Text, "device") ||
                     (Scope.HowFar == Depth::Host &&
                      (UsesShared || handles(Each.Text, Kernels))))
      Wanted.push_back(&Each);
  }
  DeclarationSet Needed = closureOf(Whole, Wanted);

  Slice Made{print(All.drop_back(), Needed, Text)};
  for (const Declaration &Each : All)
    if (Needed.contains(&Each) && isDeviceVariable(Each))
      Made.Variables.insert(Each.Names.front()->getName());
  for (auto [Each, File] : Users)
    if (Needed.contains(Each))
      Made.Lines.insert({File,
                         {Text.originOf(Each->Text.front()).Line,
                          Text.originOf(Each->Text.back()).Line}});
  return Made;
}

} // namespace cuahead
