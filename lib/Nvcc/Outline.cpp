#include "Nvcc/Outline.h"
#include "llvm/ADT/STLExtras.h"

using namespace clang;
using llvm::is_contained;

namespace cuahead {
namespace {

tok::TokenKind kindAt(Lexemes Text, size_t Index) {
  return Index < Text.size() ? Text[Index].Kind : tok::eof;
}

bool isWord(Lexemes Text, size_t Index, StringRef Spelling) {
  return kindAt(Text, Index) == tok::identifier &&
         Text[Index].Identifier->getName() == Spelling;
}

/// The index past an attribute or the like that starts here, or `Index`.
size_t pastAnnotation(Lexemes Text, size_t Index) {
  if (kindAt(Text, Index) == tok::l_square &&
      kindAt(Text, Index + 1) == tok::l_square)
    return pastGroup(Text, Index);
  if (kindAt(Text, Index + 1) == tok::l_paren &&
      (is_contained({tok::kw___attribute, tok::kw_alignas, tok::kw_decltype,
                     tok::kw_typeof, tok::kw_asm, tok::kw_noexcept,
                     tok::kw_throw, tok::kw_explicit, tok::kw_static_assert},
                    kindAt(Text, Index)) ||
       isWord(Text, Index, "requires")))
    return pastGroup(Text, Index + 1);
  return Index;
}

Namespace *innerNamed(const IdentifierInfo *Word, const Namespace &Scope,
                      unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  Namespace *Found = Scope.Inner.lookup(Word);
  for (const Namespace *Used : Scope.Used)
    if (!Found && Depth < MaxDepth)
      Found = innerNamed(Word, *Used, Depth + 1);
  return Found;
}

/// `Qualified` is null for a name that stands alone in `Scope`.
Namespace *namespaceNamed(const IdentifierInfo *Word,
                          const Namespace *Qualified, const Namespace &Scope) {
  if (!Word || Qualified)
    return Word ? innerNamed(Word, *Qualified) : nullptr;
  Namespace *Found = nullptr;
  for (const Namespace *Around = &Scope; Around && !Found;
       Around = Around->Parent)
    Found = innerNamed(Word, *Around);
  return Found;
}

/// How many tokens the declaration that starts the text has.
size_t lengthOfFirst(Lexemes Text) {
  bool MayBeFunction = false;
  for (size_t Index = 0; Index < Text.size();) {
    tok::TokenKind Kind = Text[Index].Kind;
    if (Kind == tok::semi)
      return Index + 1;
    if (size_t Past = pastAnnotation(Text, Index); Past != Index) {
      bool Requires = isWord(Text, Index, "requires") &&
                      isWord(Text, Index - 1, "requires") &&
                      kindAt(Text, Past) == tok::l_brace;
      Index = Requires ? pastGroup(Text, Past) : Past;
    } else if (Kind == tok::l_paren || Kind == tok::l_square) {
      MayBeFunction |= Kind == tok::l_paren;
      Index = pastGroup(Text, Index);
    } else if (Kind == tok::l_brace) {
      bool Requires = isWord(Text, Index - 1, "requires");
      Index = pastGroup(Text, Index);
      if (kindAt(Text, pastAnnotation(Text, Index)) == tok::semi)
        continue;
      tok::TokenKind Next = kindAt(Text, Index);

      if (MayBeFunction && !Requires && Next != tok::kw_catch &&
          (!tok::getPunctuatorSpelling(Next) ||
           is_contained({tok::r_brace, tok::coloncolon, tok::l_square}, Next)))
        return Index;
    } else {
      ++Index;
    }
  }
  return Text.size();
}

/// Reads what one declaration declares.
class HeadReader {
public:
  explicit HeadReader(Declaration &Made) : Made(Made), Text(Made.Text) {}

  void run() {
    while (Index < Text.size())
      if (size_t Past = pastAnnotation(Text, Index); Past != Index)
        Index = Past;
      else
        step();
  }

private:
  using enum Declaration::Kind;

  Lexemes takeGroup() {
    size_t Open = std::exchange(Index, pastGroup(Text, Index));
    Confused |= Index == Open + 1;
    return Text.slice(Open, Index - Open);
  }

  /// Without the last token.
  Lexemes afterThis() const {
    return Text.drop_back().drop_front(std::min(Index + 1, Text.size() - 1));
  }

  void skipTo(std::initializer_list<tok::TokenKind> Kinds) {
    while (Index < Text.size() && !is_contained(Kinds, Text[Index].Kind))
      if (is_contained({tok::l_paren, tok::l_square, tok::l_brace, tok::less},
                       Text[Index].Kind))
        std::ignore = takeGroup();
      else
        ++Index;
  }

  void readName() {
    if (Last && Text[Index].Identifier &&
        Text[Index].Identifier->getName() == "final") {
      ++Index;
      return;
    }
    auto [Space, End] = qualifierAt(Text, Index, *Made.Scope);
    Within = Space ? Space : Made.Scope;
    Index = End;
    Last = nullptr;
    Member = false;
    while (kindAt(Text, Index) == tok::identifier) {
      const IdentifierInfo *Word = Text[Index++].Identifier;
      Lexemes Given =
          kindAt(Text, Index) == tok::less ? takeGroup() : Lexemes();
      if (!Last)
        std::tie(Last, Arguments) = std::pair(Word, Given);
      if (kindAt(Text, Index) != tok::coloncolon ||
          qualifierAt(Text, Index, *Made.Scope).End > Index + 1)
        return;
      Member = true;
      Index += 1 + (kindAt(Text, Index + 1) == tok::tilde);
    }
  }

  void declare() {
    if (!Last)
      return;
    if (Made.Names.empty() && Text.front().Kind != tok::kw_using) {
      Made.Scope = Within;
      Made.IsMember = Member;
      Made.TemplateArguments = Arguments;
    }
    Made.Names.push_back(std::exchange(Last, nullptr));
  }

  /// Those at the start of the group, or after one of its commas.
  void declareListed(Lexemes Group) {
    for (size_t At = 1; At < Group.size(); ++At)
      if (Group[At].Identifier &&
          is_contained({tok::l_brace, tok::comma}, Group[At - 1].Kind))
        Made.Names.push_back(Group[At].Identifier);
  }

  void readParentheses() {
    // As in `void (*name)(int)`.
    if (!Last || is_contained({tok::star, tok::amp}, kindAt(Text, Index + 1))) {
      Last = nullptr;
      for (const Lexeme &Each : takeGroup())
        if (Each.Identifier)
          Made.Names.push_back(Each.Identifier);
      if (kindAt(Text, Index) == tok::l_paren)
        std::ignore = takeGroup();
      return;
    }
    declare();
    Made.Parameters = takeGroup();
    if (Made.Is == Alias || Confused)
      return;
    Made.Is = Function;
    skipTo({tok::comma, tok::colon});
    if (kindAt(Text, Index) == tok::colon)
      Index = Text.size();
  }

  void readOperator() {
    if (kindAt(Text, Index - 1) == tok::coloncolon)
      declare();
    if (Made.Is != Alias)
      Made.Is = Made.Names.empty() ? Operator : Function;
    Index = std::min(Index + 2, Text.size());
    skipTo({tok::l_paren});
    if (Index < Text.size())
      Made.Parameters = takeGroup();
    Index = Text.size();
  }

  void step() {
    switch (Text[Index].Kind) {
    case tok::identifier:
    case tok::coloncolon:
      return readName();
    case tok::kw_operator:
      return readOperator();
    case tok::l_paren:
      return readParentheses();
    case tok::kw_template:
      if (kindAt(Text, ++Index) == tok::less)
        Made.TemplateParameters = takeGroup();
      return;
    case tok::l_brace:
    case tok::l_square:
      declare();
      if (Lexemes Group = takeGroup(); Enumerates)
        declareListed(Group);
      return;
    case tok::equal:
      declare();
      Made.Aliased = afterThis();
      return Confused ? void(++Index) : skipTo({tok::comma});
    case tok::colon:
      declare();
      return skipTo({tok::l_brace});
    case tok::comma:
    case tok::semi:
      declare();
      break;
    case tok::kw_enum:
      Enumerates = !is_contained({tok::kw_class, tok::kw_struct},
                                 kindAt(Text, Index + 1));
      [[fallthrough]];
    case tok::kw_class:
    case tok::kw_struct:
    case tok::kw_union:
      Made.Is = Made.Is == Alias ? Alias : Class;
      break;
    case tok::kw_typedef:
    case tok::kw_using:
      Made.Is = Alias;
      Made.Aliased = afterThis();
      break;

    default:
      Last = nullptr;
    }
    ++Index;
  }

  Declaration &Made;
  Lexemes Text;
  size_t Index = 0;
  /// The name that was read last: its first part that is no namespace.
  const IdentifierInfo *Last = nullptr;
  const Namespace *Within = nullptr;
  Lexemes Arguments;
  bool Member = false;
  bool Enumerates = false;
  /// A `<` was a comparison, so the brackets around it were not recognised.
  bool Confused = false;
};

class Splitter {
public:
  Splitter(Outline &Whole, Lexemes Text) : Whole(Whole), Rest(Text) {}

  void run() {
    Open = {&Whole.Namespaces.emplace_back()};
    while (!Rest.empty()) {
      Declaration &Made = Whole.Declarations.emplace_back();
      Made.Scope = Open.back();
      size_t Length = readStructure(Made.Is);
      Made.Text = Rest.take_front(Length ? Length : lengthOfFirst(Rest));
      Rest = Rest.drop_front(Made.Text.size());
      if (!Length)
        HeadReader(Made).run();
    }
  }

private:
  /// Its length, or 0 if a declaration comes next.
  size_t readStructure(Declaration::Kind &Is) {
    using enum Declaration::Kind;
    if (Rest.front().Kind == tok::r_brace) {
      if (Open.size() > 1)
        Open.pop_back();
      Is = Closing;
      return 1;
    }
    if (Rest.front().Kind == tok::kw_extern &&
        kindAt(Rest, 2) == tok::l_brace) {
      Open.push_back(Open.back());
      Is = Reopening;
      return 3;
    }
    size_t Keyword = Rest.front().Kind != tok::kw_namespace;
    if (kindAt(Rest, Keyword) != tok::kw_namespace)
      return 0;
    Identifiers Path;
    size_t End = Keyword + 1;
    for (;
         !is_contained({tok::l_brace, tok::semi, tok::eof}, kindAt(Rest, End));
         End = std::max(End + 1, pastAnnotation(Rest, End)))
      if (Rest[End].Identifier)
        Path.push_back(Rest[End].Identifier);
    Is = Directive;
    if (kindAt(Rest, End) == tok::l_brace) {
      Is = enter(Path, /*Inline=*/Keyword) ? Opening : Reopening;
    } else if (!Path.empty()) {
      size_t First = Keyword ? 2 : 3;
      if (Namespace *Meant = namespaceAt(Rest, First, *Open.back())) {
        if (Keyword)
          Open.back()->Used.insert(Meant);
        else
          Open.back()->Inner[Path.front()] = Meant;
      }
    }
    return End + 1;
  }

  /// Returns whether it is new.
  bool enter(const Identifiers &Path, bool Inline) {
    bool First = Path.empty();
    Namespace *Inner = Open.back();
    for (const IdentifierInfo *Word : Path) {
      auto [Known, New] = Inner->Inner.try_emplace(Word, Inner);
      if (New && !Inline) {
        Known->second = &Whole.Namespaces.emplace_back();
        Known->second->Parent = Inner;
      }
      Inner = Known->second;
      First |= New;
    }
    Open.push_back(Inner);
    return First;
  }

  Outline &Whole;
  Lexemes Rest;
  std::vector<Namespace *> Open;
};

} // namespace

Qualifier qualifierAt(Lexemes Text, size_t Index, const Namespace &Scope) {
  const Namespace *Found = nullptr;
  if (kindAt(Text, Index) == tok::coloncolon)
    for (++Index, Found = &Scope; Found->Parent;)
      Found = Found->Parent;
  for (; kindAt(Text, Index + 1) == tok::coloncolon; Index += 2) {
    const Namespace *Inner =
        namespaceNamed(Text[Index].Identifier, Found, Scope);
    if (!Inner)
      break;
    Found = Inner;
  }
  return {Found, Index};
}

Namespace *namespaceAt(Lexemes Text, size_t Index, const Namespace &Scope) {
  auto [Outer, Last] = qualifierAt(Text, Index, Scope);
  return Last < Text.size()
             ? namespaceNamed(Text[Last].Identifier, Outer, Scope)
             : nullptr;
}

Outline::Outline(Lexemes Text) { Splitter(*this, Text).run(); }

} // namespace cuahead
