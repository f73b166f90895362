#include "Analysis/Inactive.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {

static std::string directivesFor(ArrayRef<std::string> Flags) {
  std::string Text;
  for (auto [Index, Flag] : llvm::enumerate(Flags))
    if (Flag.starts_with("-D")) {
      auto [Macro, Value] = StringRef(Flag == "-D" && Index + 1 < Flags.size()
                                          ? Flags[Index + 1]
                                          : StringRef(Flag).drop_front(2))
                                .split('=');
      Text += llvm::formatv("#define {0} {1}\n#ifdef {0}\n", Macro, Value);
    }
  return Text;
}

/// As `<nv/target>` does, whose macros then drop the other architectures' code.
static bool asksForArchitecture(Words Text) {
  return llvm::any_of(Text, [](const Word &Token) {
    return Token.Spelling.starts_with("NV_PROVIDES_SM") ||
           Token.Spelling.starts_with("NV_IS_EXACTLY_SM") ||
           Token.Spelling.starts_with("NV_HAS_FEATURE_SM");
  });
}

InactiveText::InactiveText(std::map<Name, const SourceFile *> Given,
                           ArrayRef<std::string> Flags, PassReading Pass)
    : Files(std::move(Given)), Own(std::move(Pass)),
      Predefined(directivesFor(Flags)) {
  readDirectives(lex({}, Predefined));
  std::map<Name, std::vector<Word>> Lexed;
  for (const auto &[File, Read] : Files) {
    Words Text = Lexed[File] = lex(File, Read->Contents);
    if (Own.Files.contains(File))
      ClosedToOwn[File] = branchesClosedTo(Own.Reader, Text);
    readDirectives(Text);
  }
  // The macros of the platform's that a user's flags commonly change.
  if (Defined.isDefined("NDEBUG")) {
    Defined.define(lex({}, "assert(test)"), /*Active=*/true);
    Defined.define(lex({}, "assert(test) __assert_fail(test)"),
                   /*Active=*/false);
  }
  if (llvm::any_of(llvm::make_second_range(Lexed), asksForArchitecture))
    for (StringRef Keeping : {"NV_IF_TARGET(...) {__VA_ARGS__;}",
                              "NV_IF_ELSE_TARGET(...) {__VA_ARGS__;}",
                              "NV_DISPATCH_TARGET(...) {__VA_ARGS__;}"}) {
      std::vector<Word> Line = lex({}, Keeping);
      Defined.define(useAt(Line, 0), /*Active=*/true);
      Defined.define(Line, /*Active=*/false);
    }
  for (const auto &[File, Text] : Lexed) {
    for (Words Run : runsOf(Text, /*Skipped=*/true))
      readSkipped(Run);
    DeclaredIn[File] = findSkippedDeclarators(
        Text, Defined, [&](const Location &Place) { return isSkipped(Place); });
    llvm::sort(DeclaredIn[File],
               [](const Declarator &First, const Declarator &Second) {
                 return First.Where < Second.Where;
               });
    for (const Declarator &Each : DeclaredIn[File])
      DeclaredAs[Each.Identifier].push_back(Each);
  }
  findMaskingMacros(Lexed);
  for (Words Text : llvm::make_second_range(Lexed)) {
    readNames(Text);
    readIncludes(Text);
  }
}

static bool isSkippedIn(const std::map<Name, const SourceFile *> &Files,
                        const Location &Place) {
  auto Read = Files.find(Place.File);
  return Read != Files.end() &&
         llvm::all_of(Read->second->Skipped, [&](ArrayRef<Span> Ranges) {
           const Span *Next =
               llvm::partition_point(Ranges, [&](const Span &Range) {
                 return Range.End <= Place.Offset;
               });
           return Next != Ranges.end() && Next->contains(Place);
         });
}

bool InactiveText::isSkipped(const Location &Place) const {
  // Another pass of a CUDA file must have compiled what is closed to this one.
  return (Own.Reader != Side::HostCompiler && isSkippedIn(Files, Place)) ||
         (isSkippedIn(Own.Files, Place) &&
          llvm::none_of(ClosedToOwn.at(Place.File), [&](const Span &Branch) {
            return Branch.contains(Place);
          }));
}

void InactiveText::readDefinition(Words Line, bool Active) {
  if (Line.empty())
    return;
  if (Active)
    OtherMacros.erase(Name(Line[0].Spelling));
  else if (!Defined.isDefined(Line[0].Spelling))
    OtherMacros.emplace(Name(Line[0].Spelling), Line[0].Where);
  Defined.define(Line, Active);
}

void InactiveText::readDirectives(Words Text) {
  for (auto [Index, Token] : llvm::enumerate(Text))
    if (Token.Directive == "define" && startsDirective(Text, Index))
      readDefinition(restOfLine(Text, Index), !isSkipped(Token.Where));
    else if (Token.Directive.starts_with("if") ||
             Token.Directive.starts_with("elif"))
      Defined.markSettable(Token.Spelling);
    else if (Token.Directive == "pragma" && Token.Spelling == "threadprivate")
      for (const Word &Listed : restOfLine(Text, Index))
        ThreadPrivate.insert(Listed.Spelling);
    else if (Token.Directive == "pragma" && Token.Spelling == "pack")
      Packings.push_back(Token.Where);
    else if (Token.Kind == tok::raw_identifier)
      Defined.addIdentifier(Token.Spelling);
}

void InactiveText::readNames(Words Text) {
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    if (Token.Kind != tok::raw_identifier)
      continue;
    if (Token.Directive.empty())
      InCode.insert(Token.Spelling);
    if (!isKind(Text, Index + 1, tok::l_paren) &&
        (Token.Directive == "define" || isSkipped(Token.Where))) {
      Uncalled.insert(Token.Spelling);
      if (!isKind(Text, Index + 1, tok::lesslessless))
        Unlaunched.insert(Token.Spelling);
    }
    if (Index == 0 || Token.Spelling != "namespace" ||
        Text[Index - 1].Spelling != "using" || isSkipped(Token.Where))
      continue;
    bool Chosen = !UsedNamespaces.empty() && isConditional(Token.Where);
    for (const Word &Part :
         Text.drop_front(Index + 1).take_until(isDelimiter)) {
      if (Chosen)
        ChosenNamespaces.insert(Part.Spelling);
      Defined.mayDifferBy(Part.Spelling, [&](const Word &Inner) {
        return ChosenNamespaces.insert(Inner.Spelling), false;
      });
    }
  }
}

void InactiveText::readIncludes(Words Text) {
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    if (Token.Directive != "include" || !startsDirective(Text, Index))
      continue;
    Words Named = restOfLine(Text, Index);
    std::vector<Words> Spellings;
    if (!Named.empty() && Defined.isDefined(Named.front().Spelling))
      Spellings = Defined.bodiesOf(Named.front().Spelling);
    else if (isSkipped(Token.Where))
      Spellings = {Named};
    for (Words Each : Spellings) {
      std::string Path;
      for (const Word &Part : Each)
        Path += Part.Spelling.trim("\"<>");
      OtherIncludes.emplace(Name(llvm::sys::path::filename(Path)), Token.Where);
    }
  }
}

std::vector<std::vector<Word>> InactiveText::runsOf(Words Text,
                                                    bool Skipped) const {
  std::vector<std::vector<Word>> Runs(1);
  for (const Word &Token : Text)
    if (isSkipped(Token.Where) != Skipped) {
      if (Skipped && !Runs.back().empty())
        Runs.emplace_back();
    } else if (Token.Directive.empty()) {
      Runs.back().push_back(Token);
    }
  return Runs;
}

/// The index past the body of the class whose name is at `Index`, or 0.
static size_t endOfClass(Words Code, size_t Index) {
  if (Index == 0 || Index + 1 == Code.size() ||
      (Code[Index - 1].Spelling != "class" &&
       Code[Index - 1].Spelling != "struct"))
    return 0;
  size_t Open = Index + 1 + (Code[Index + 1].Spelling == "final");
  if (isKind(Code, Open, tok::colon))
    Open += Code.drop_front(Open).take_until(isDelimiter).size();
  return isKind(Code, Open, tok::l_brace) ? skipGroup(Code, Open, tok::r_brace)
                                          : 0;
}

void InactiveText::readSkipped(Words Code) {
  // The names of the classes around the token, and their ends.
  std::vector<std::pair<StringRef, size_t>> Classes;
  for (auto [Index, Token] : llvm::enumerate(Code)) {
    SkippedNames.insert(Token.Spelling);
    while (!Classes.empty() && Classes.back().second <= Index)
      Classes.pop_back();
    if (size_t End = endOfClass(Code, Index))
      Classes.emplace_back(Token.Spelling, End);
    // A friend is no member.
    else if (Token.Spelling == "friend" && !Classes.empty())
      Classes.back().first = {};
    if (Index > 0 && Token.Spelling == "namespace" &&
        Code[Index - 1].Spelling == "using")
      UsedNamespaces.push_back(
          Code.drop_front(Index + 1).take_until(isDelimiter).vec());
    // As in an explicit instantiation.
    if (Index > 0 && Code[Index - 1].Spelling == "void" &&
        isKind(Code, Index + 1, tok::less))
      SkippedFunctions.insert(Token.Spelling);
    if (!isCallee(Code, Index))
      continue;
    // A call follows an operator or a keyword, and a declarator follows a type.
    if (Index > 0 &&
        !llvm::is_contained({"return", "else"}, Code[Index - 1].Spelling) &&
        llvm::is_contained(
            {tok::raw_identifier, tok::star, tok::amp, tok::greater},
            Code[Index - 1].Kind))
      SkippedFunctions.insert(Token.Spelling);
    size_t Open = skipGroup(Code, Index + 1, tok::r_paren);
    while (isKind(Code, Open, tok::raw_identifier))
      ++Open;
    StringRef Scope = isKind(Code, Index - 1, tok::coloncolon)
                          ? (isKind(Code, Index - 2, tok::raw_identifier)
                                 ? Code[Index - 2].Spelling
                                 : "")
                      : Classes.empty() ? ""
                                        : Classes.back().first;
    // Only the signature differs if the text stops short of a body.
    if (isKind(Code, Open, tok::l_brace))
      llvm::append_range(
          Definitions[Name(Token.Spelling)]
                     [Defined.isDefined(Scope) ? "" : Scope],
          Defined.mentionsOfSkipped(
              Code.slice(Open, skipGroup(Code, Open, tok::r_brace) - Open)));
  }
}

const InactiveText::FileText &InactiveText::textOf(Name File) const {
  auto [Entry, New] = Texts.try_emplace(File);
  FileText &Made = Entry->second;
  auto Read = Files.find(File);
  if (!New || Read == Files.end())
    return Made;
  std::vector<Word> Text = lex(File, Read->second->Contents);
  llvm::copy_if(Text, std::back_inserter(Made.Code),
                [](const Word &Token) { return Token.Directive.empty(); });
  Made.Compiled = std::move(runsOf(Text, /*Skipped=*/false).front());
  Made.Named = Defined.mentionsOfCompiled(Made.Compiled);
  for (Words Run : runsOf(Text, /*Skipped=*/true))
    llvm::append_range(Made.Named, Defined.mentionsOfSkipped(Run));
  llvm::sort(Made.Named, actsEarlier);
  Made.Branches = branchesOf(Text);
  Made.Marks = parallelMarksOf(Text, Defined);
  Made.Fragments = findFragments(Text, Made.Compiled, Made.Branches, Defined);
  return Made;
}

template <class T, class Offset>
static ArrayRef<T> within(const std::vector<T> &Sorted, const Span &Range,
                          Offset OffsetOf) {
  auto From = [&](unsigned Place) {
    return std::to_address(
        std::ranges::lower_bound(Sorted, Place, {}, OffsetOf));
  };
  // Within one macro's use, a range may end before it begins.
  return {From(Range.Begin), From(std::max(Range.Begin, Range.End))};
}

ArrayRef<Mention> InactiveText::mentionsIn(const Span &Range) const {
  return within(textOf(Range.File).Named, Range, &Mention::ActsAt);
}

Mentions InactiveText::asIfSkipped(const Span &Range) const {
  return Defined.mentionsOfSkipped(
      within(textOf(Range.File).Compiled, Range,
             [](const Word &Token) { return Token.Where.Offset; }));
}

const std::map<StringRef, Mentions> &
InactiveText::otherDefinitionsOf(Name Function) const {
  static const std::map<StringRef, Mentions> None;
  auto Found = Definitions.find(Function);
  return Found == Definitions.end() ? None : Found->second;
}

bool InactiveText::isConditional(const Location &Place, unsigned Outer) const {
  std::optional<Span> Branch = branchAround(Place);
  return Branch && Branch->Begin > Outer;
}

std::optional<Span> InactiveText::branchAround(const Location &Place) const {
  for (const Span &Branch : llvm::reverse(textOf(Place.File).Branches))
    if (Branch.contains(Place))
      return Branch;
  return std::nullopt;
}

ArrayRef<Declarator> InactiveText::declaratorsOf(Name Identifier) const {
  auto Found = DeclaredAs.find(Identifier);
  return Found == DeclaredAs.end() ? ArrayRef<Declarator>()
                                   : ArrayRef(Found->second);
}

ArrayRef<Declarator> InactiveText::declaratorsIn(const Span &Range) const {
  auto Found = DeclaredIn.find(Range.File);
  if (Found == DeclaredIn.end())
    return {};
  return within(Found->second, Range,
                [](const Declarator &Each) { return Each.Where.Offset; });
}

Words InactiveText::codeIn(const Span &Range) const {
  return within(textOf(Range.File).Code, Range,
                [](const Word &Token) { return Token.Where.Offset; });
}

bool InactiveText::mayBePacked(const Location &Place) const {
  return llvm::any_of(Packings, [&](const Location &Pragma) {
    std::optional<Span> Branch = branchAround(Pragma);
    return Pragma.File == Place.File && Pragma.Offset < Place.Offset &&
           Branch && !Branch->contains(Place);
  });
}

Words InactiveText::wordsUpTo(const Location &Declared,
                              bool IsParameter) const {
  Words Before = codeIn({Declared.File, 0, Declared.Offset + 1});
  size_t Begin = Before.size();
  for (int Depth = 0; Begin > 0 && !isDelimiter(Before[Begin - 1]); --Begin) {
    tok::TokenKind Kind = Before[Begin - 1].Kind;
    Depth += (Kind == tok::r_paren) - (Kind == tok::l_paren);
    // The name may be a macro's argument.
    if (Depth < 0 && Begin > 1 && Defined.isDefined(Before[Begin - 2].Spelling))
      Depth = 0;
    if (Depth < 0 || (Depth == 0 && (Kind == tok::colon ||
                                     (IsParameter && Kind == tok::comma))))
      break;
  }
  // A macro that brings its own semicolon or braces is a statement before it.
  for (Before = Before.drop_front(Begin);
       Before.size() > 1 && Defined.isDefined(Before.front().Spelling);) {
    StringRef Macro = Before.front().Spelling;
    size_t Length = Defined.takesArguments(Macro) ? useAt(Before, 0).size() : 1;
    std::vector<Words> Bodies = Defined.bodiesOf(Macro);
    auto IsStatement = [](Words Body) {
      return !Body.empty() && isBalanced(Body) &&
             (Body.back().Kind == tok::semi ||
              (Body.front().Kind == tok::l_brace &&
               Body.back().Kind == tok::r_brace));
    };
    if (Length >= Before.size() || llvm::none_of(Bodies, IsStatement) ||
        !llvm::all_of(Bodies, [&](Words Body) {
          return Body.empty() || IsStatement(Body);
        }))
      break;
    Before = Before.drop_front(Length);
  }
  return Before;
}

bool InactiveText::specifiersMayDiffer(
    const Location &Declared, bool IsParameter,
    llvm::function_ref<bool(const Word &)> Matches) const {
  return llvm::any_of(
      withoutValues(wordsUpTo(Declared, IsParameter)), [&](const Word &Token) {
        std::optional<Span> Branch =
            Matches(Token) ? branchAround(Token.Where) : std::nullopt;
        return (Branch && !Branch->contains(Declared)) ||
               Defined.mayDifferBy(Token.Spelling, Matches);
      });
}

bool InactiveText::hasAlternative(StringRef Identifier,
                                  const Location &Declared,
                                  unsigned Outer) const {
  return SkippedNames.contains(Identifier) && isConditional(Declared, Outer);
}

std::vector<Fragment> InactiveText::fragmentsIn(const Span &Range) const {
  std::vector<Fragment> Found;
  llvm::copy_if(textOf(Range.File).Fragments, std::back_inserter(Found),
                [&](const Fragment &Each) {
                  return Each.Joined.Begin < Range.End &&
                         Range.Begin < Each.Joined.End;
                });
  return Found;
}

std::vector<ParallelMark>
InactiveText::parallelMarksIn(const Span &Range) const {
  return within(textOf(Range.File).Marks, Range, &ParallelMark::Offset);
}

} // namespace cuahead
