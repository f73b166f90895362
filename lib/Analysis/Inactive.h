// Text that this build does not compile and another may: skipped `#if`
// branches, and the other definitions of macros.
#ifndef CUAHEAD_ANALYSIS_INACTIVE_H
#define CUAHEAD_ANALYSIS_INACTIVE_H

#include "Analysis/Declarators.h"
#include "Analysis/Fragments.h"
#include "Analysis/Parallel.h"
#include "Analysis/Sides.h"
#include "Parse/Frontend.h"

namespace cuahead {

/// What one of several passes read.
struct PassReading {
  Side Reader = Side::Device;
  std::map<Name, const SourceFile *> Files;
};

class InactiveText {
public:
  /// Nothing is inactive.
  InactiveText() = default;
  /// Text is inactive if every inclusion skipped it, or if those of `Own` did
  /// and another build may open it to that side. The files must outlive this.
  /// `Flags` are Clang's.
  InactiveText(std::map<Name, const SourceFile *> Files,
               llvm::ArrayRef<std::string> Flags, PassReading Own = {});
  InactiveText(const InactiveText &) = delete;

  /// Those that would act in the range, in order.
  llvm::ArrayRef<Mention> mentionsIn(const Span &Range) const;
  /// What the range would mention if it had been skipped.
  Mentions asIfSkipped(const Span &Range) const;
  /// What skipped definitions of a function of that name mention, by the class
  /// or namespace that each is plainly of, if any.
  const std::map<llvm::StringRef, Mentions> &
  otherDefinitionsOf(Name Function) const;
  /// Whether an `#if` that starts after `Outer` holds the place.
  bool isConditional(const Location &Place, unsigned Outer = 0) const;
  /// The innermost branch of an `#if` that holds it.
  std::optional<Span> branchAround(const Location &Place) const;
  llvm::ArrayRef<Declarator> declaratorsOf(Name Identifier) const;
  llvm::ArrayRef<Declarator> declaratorsIn(const Span &Range) const;
  /// What follows each `using namespace` that was skipped.
  llvm::ArrayRef<std::vector<Word>> skippedUsingDirectives() const {
    return UsedNamespaces;
  }
  /// The last name of each file that a skipped `#include` or a macro names.
  const std::map<Name, Location> &otherIncludes() const {
    return OtherIncludes;
  }
  /// The macros that only skipped text defines.
  const std::map<Name, Location> &otherMacros() const { return OtherMacros; }
  /// Compiled or not, without directives.
  Words codeIn(const Span &Range) const;
  bool isInCode(llvm::StringRef Identifier) const {
    return InCode.contains(Identifier);
  }
  /// Whether a macro or skipped text names it other than in a call.
  bool mayTakeAddressOf(llvm::StringRef Function) const {
    return Uncalled.contains(Function);
  }
  /// The same, other than in a launch too.
  bool mayRedefine(llvm::StringRef Function) const {
    return Unlaunched.contains(Function);
  }
  /// Whether a `using namespace` names it, and another build has another there.
  bool isUsedByChoice(llvm::StringRef Namespace) const {
    return ChosenNamespaces.contains(Namespace);
  }
  /// Whether a `#pragma pack` under an `#if` comes before the place.
  bool mayBePacked(const Location &Place) const;
  /// From the start of a declaration to its name.
  Words wordsUpTo(const Location &Declared, bool IsParameter) const;
  /// Whether another build may add or drop such a word before the declared
  /// name.
  bool
  specifiersMayDiffer(const Location &Declared, bool IsParameter,
                      llvm::function_ref<bool(const Word &)> Matches) const;
  /// Whether skipped text may declare in its stead what is declared here.
  bool hasAlternative(llvm::StringRef Identifier, const Location &Declared,
                      unsigned Outer) const;
  /// Whether skipped text has a declaration or a definition of such a function.
  bool mayDeclare(llvm::StringRef Function) const {
    return SkippedFunctions.contains(Function);
  }
  /// Those that join text in the range.
  std::vector<Fragment> fragmentsIn(const Span &Range) const;
  bool isThreadPrivate(llvm::StringRef Variable) const {
    return ThreadPrivate.contains(Variable);
  }
  std::vector<ParallelMark> parallelMarksIn(const Span &Range) const;

  const Macros &macros() const { return Defined; }

private:
  struct FileText {
    /// Without directives.
    std::vector<Word> Code, Compiled;
    Mentions Named;
    std::vector<Span> Branches;
    std::vector<ParallelMark> Marks;
    std::vector<Fragment> Fragments;
  };

  bool isSkipped(const Location &Place) const;
  void readDefinition(Words Line, bool Active);
  void readDirectives(Words Text);
  void readSkipped(Words Text);
  void readNames(Words Text);
  void readIncludes(Words Text);
  void findMaskingMacros(const std::map<Name, std::vector<Word>> &Lexed);
  /// The runs of code, without directives, that are or are not skipped.
  std::vector<std::vector<Word>> runsOf(Words Text, bool Skipped) const;
  const FileText &textOf(Name File) const;

  std::map<Name, const SourceFile *> Files;
  PassReading Own;
  std::map<Name, std::vector<Span>> ClosedToOwn;
  /// The flags' macros and `assert`, as directives.
  std::string Predefined;
  Macros Defined;
  std::map<Name, std::map<llvm::StringRef, Mentions>> Definitions;
  std::map<Name, std::vector<Declarator>> DeclaredAs, DeclaredIn;
  std::vector<std::vector<Word>> UsedNamespaces;
  llvm::StringSet<> SkippedNames, SkippedFunctions, ThreadPrivate, InCode,
      Uncalled, Unlaunched, ChosenNamespaces;
  std::vector<Location> Packings;
  std::map<Name, Location> OtherIncludes, OtherMacros;
  /// Most of a library's files are never asked for.
  mutable std::map<Name, FileText> Texts;
};

} // namespace cuahead

#endif
