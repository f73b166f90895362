// Every definition of the user's macros, compiled or not, and what their uses
// could expand to in another build.
#ifndef CUAHEAD_ANALYSIS_MACROS_H
#define CUAHEAD_ANALYSIS_MACROS_H

#include "Analysis/Vocabulary.h"
#include "Analysis/Words.h"
#include "Model/Code.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace cuahead {

/// What the text around a name could do, as far as its tokens tell.
struct Conduct {
  /// More than compute a value: it assigns, calls or holds a statement.
  bool Acts = false;
  bool TakesAddresses = false, Dereferences = false;
  /// With a named cast, which cannot drop `const`.
  bool Casts = false;
  /// It has a lambda that captures by reference, and may run at any later time.
  bool Captures = false;
  bool Loops = false;
  /// With a cast of any kind.
  bool MakesPointers = false;
  Conduct &operator|=(const Conduct &Other);
};

/// A name in text that was not compiled.
struct Mention : Conduct {
  Name Identifier;
  /// The token itself.
  Location Where;
  /// Its offset, or that of the macro use that would expand to it.
  unsigned ActsAt = 0;
  bool Called = false;
  /// It is passed by value to a function that keeps and changes nothing.
  bool Harmless = false;
  /// It follows a function's result type.
  bool Declared = false;
  /// It, or an object of the class that it names, is assigned, moved from or
  /// swapped.
  bool Replaced = false;
  /// It follows `.` or `->`.
  bool Selected = false;
  Arity Arguments;
  /// No scope and no object stands before it.
  bool StandsAlone = false;
  /// It is subscripted, or stands after `*` or before `->`.
  bool Followed = false;
  /// It is a label that a `goto` may name.
  bool IsLabel = false;
  /// If it is a pointer, the tokens beside it take only its value.
  bool OnlyRead = false;
  /// The function, or the kernel, that it is a whole argument of.
  Name Receiver;
  /// Of a kernel that it launches, each argument that is one name; the others
  /// are empty.
  std::vector<Name> Launched;
};

using Mentions = std::vector<Mention>;

inline bool actsEarlier(const Mention &First, const Mention &Second) {
  return std::tie(First.ActsAt, First.Where, First.Identifier) <
         std::tie(Second.ActsAt, Second.Where, Second.Identifier);
}

class Macros {
public:
  /// `Line` follows a `#define`.
  void define(Words Line, bool Active);
  /// Another build lacks the macro, and its name is a function or a variable
  /// there.
  void markAsMasking(llvm::StringRef Macro);
  /// A condition tests it, or a flag sets it.
  void markSettable(llvm::StringRef Macro) {
    Settable.insert(Macro);
    Configurable.insert(Macro);
  }

  /// The files spell it somewhere, so `##` could be meant to.
  void addIdentifier(llvm::StringRef Spelling) { Spelled.add(Spelling); }

  bool isDefined(llvm::StringRef Macro) const {
    return Definitions.contains(Macro);
  }
  /// A flag may give it any value.
  bool isSettable(llvm::StringRef Macro) const {
    return Settable.contains(Macro);
  }
  /// That, or it has a skipped definition.
  bool isConfigurable(llvm::StringRef Macro) const;
  /// The same, of it or of a macro that it expands to.
  bool mayDiffer(llvm::StringRef Macro) const;
  /// Whether another build may add or drop such a word of its expansion.
  bool mayDifferBy(llvm::StringRef Macro,
                   llvm::function_ref<bool(const Word &)> Matches) const;
  bool hasSeveralDefinitions(llvm::StringRef Macro) const;
  bool takesArguments(llvm::StringRef Macro) const;
  /// Whether parentheses after it hold plain code here, and in another build
  /// arguments that a macro need not evaluate.
  bool maySwallowArguments(llvm::StringRef Macro) const;
  /// Of each definition. One that only uses another macro gives that one's.
  std::vector<Words> bodiesOf(llvm::StringRef Macro, unsigned Depth = 0) const;
  /// Whether the word is in some expansion of the macro.
  bool mayExpandTo(llvm::StringRef Macro,
                   llvm::function_ref<bool(const Word &)> Matches) const;

  /// The identifiers that a macro's use may put together, in any build.
  llvm::ArrayRef<llvm::StringRef> pastedBy(Words Use) const;

  /// What text that was not compiled names, its macros' expansions included.
  Mentions mentionsOfSkipped(Words Text) const;
  /// What the macros in compiled text name under their other definitions.
  Mentions mentionsOfCompiled(Words Text) const;

private:
  struct Definition {
    std::vector<llvm::StringRef> Parameters;
    std::vector<Word> Body;
    bool Active, TakesArguments = false;
  };
  /// What a macro's inactive definitions come to.
  struct Alternative {
    Mentions Named;
    /// A use of a parameter, which stands for the worst of them.
    std::optional<Mention> Parameter;
    /// This build does not compile one of its arguments.
    bool DropsArgument = false;
  };

  /// In every build.
  bool isMacro(llvm::StringRef Word) const {
    return isDefined(Word) && !Masking.contains(Word);
  }
  Mentions readTokens(Words Text) const;
  // SkippedUses.cpp.
  void classifyUse(Words Text, size_t Index, Mention &Found) const;
  void classifyArgument(Words Text, size_t Index, Mention &Found) const;
  void readLaunch(Words Text, size_t Index, Mention &Found) const;
  bool followsType(Words Text, size_t Index) const;
  Arity arityAt(Words Text, size_t Open) const;
  void addPasted(Words Use, Mentions &Found) const;
  const Alternative &alternativeOf(llvm::StringRef Macro) const;
  void
  forEachExpansion(Words Text, llvm::StringSet<> &Seen,
                   llvm::function_ref<void(const Definition &)> Visit) const;

  llvm::StringMap<std::vector<Definition>> Definitions;
  llvm::StringSet<> Settable, Configurable, Masking;
  Vocabulary Spelled;
  mutable llvm::StringMap<Alternative> Alternatives;
  /// By the spelling of a use. A library's macros repeat theirs many times.
  mutable llvm::StringMap<std::vector<llvm::StringRef>> Pastings;
};

} // namespace cuahead

#endif
