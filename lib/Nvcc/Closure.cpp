#include "Nvcc/Closure.h"
#include "llvm/ADT/STLExtras.h"

using namespace clang;
using llvm::any_of;
using llvm::is_contained;

namespace cuahead {
namespace {

/// An arrow after a parameter list may start a type instead.
bool isMemberAt(Lexemes Text, size_t Index) {
  return Index > 1 &&
         (Text[Index - 1].Kind == tok::period ||
          (Text[Index - 1].Kind == tok::arrow && Text[Index - 2].Identifier));
}

/// Whether a type stands before the name. A token must follow it.
bool isDeclaredAt(Lexemes Text, size_t Index) {
  if (Index == 0 || !is_contained({tok::l_paren, tok::r_paren, tok::comma,
                                   tok::equal, tok::semi, tok::l_square},
                                  Text[Index + 1].Kind))
    return false;
  const Lexeme &Before = Text[Index - 1];
  return Before.Identifier
             ? !is_contained({"__extension__", "requires"},
                             Before.Identifier->getName())
             : is_contained({tok::kw_void, tok::kw_bool, tok::kw_char,
                             tok::kw_int, tok::kw_long, tok::kw_float,
                             tok::kw_double, tok::kw_auto},
                            Before.Kind);
}

/// What stands between the commas of a list in brackets.
SmallVector<Lexemes> entriesOf(Lexemes List) {
  SmallVector<Lexemes> Entries;
  for (size_t Begin = 1, Index = 1; Index < List.size(); ++Index) {
    tok::TokenKind Kind = List[Index].Kind;
    if (is_contained({tok::less, tok::l_paren, tok::l_brace}, Kind))
      Index = std::min(pastGroup(List, Index), List.size()) - 1;
    if (Kind == tok::comma || Index + 1 == List.size()) {
      // One token may close this list and the entry's own.
      Entries.push_back(List.slice(Begin, Index - Begin + (Kind == tok::less)));
      Begin = Index + 1;
    }
  }
  return Entries;
}

bool isLiteralOperator(Lexemes Text) {
  return Text.drop_until(
                 [](auto &Each) { return Each.Kind == tok::kw_operator; })[1]
             .Kind == tok::string_literal;
}

bool mayRunOnDevice(Lexemes Text) {
  return hasAttribute(Text, "device") || any_of(Text, [](const Lexeme &Each) {
           return Each.Kind == tok::kw_constexpr;
         });
}

class Closure {
public:
  explicit Closure(const Outline &Whole) {
    for (const Declaration &Each : Whole.Declarations) {
      for (const IdentifierInfo *Word : Each.Names) {
        ByScope[{Each.Scope, Word}].push_back(&Each);
        if (Each.Is == Function && !Each.IsMember)
          Functions[Word].push_back(&Each);
        else if (Each.Is == Class)
          Classes.insert(Word);
      }
      // The library's literals would bring in <complex> and <chrono>.
      if (Each.Is == Operator && !isLiteralOperator(Each.Text))
        Unnamed.push_back(&Each);
    }
  }

  void keep(const Declaration &Needed) {
    if (!Kept.insert(&Needed).second)
      return;
    Unread.push_back(&Needed);
    if (Needed.Is == Class)
      Inhabited.insert(Needed.Scope);
    for (const IdentifierInfo *Word : Needed.Names)
      KeptNames.insert({Needed.Scope, Word});
  }

  DeclarationSet complete() {
    while (!Unread.empty()) {
      while (!Unread.empty())
        read(*Unread.pop_back_val());
      llvm::erase_if(Conditional, [&](const Declaration *Each) {
        return keepIf(*Each, mayBeChosen(*Each));
      });
      llvm::erase_if(Unnamed, [&](const Declaration *Each) {
        return keepIf(*Each, mayBeFoundByArguments(*Each));
      });
      // A name must be declared, even where no call of it is ever resolved.
      while (Unread.empty() && !Mentioned.empty())
        if (Overloads All = ByScope.lookup(Mentioned.pop_back_val());
            llvm::none_of(All, [&](auto *Each) { return Kept.contains(Each); }))
          keep(*All.front());
    }
    return std::move(Kept);
  }

private:
  using enum Declaration::Kind;
  using Overloads = SmallVector<const Declaration *, 1>;
  using ScopedName = std::pair<const Namespace *, const IdentifierInfo *>;
  using Required = SmallVector<std::pair<ScopedName, bool>>;

  bool keepIf(const Declaration &Each, bool Needed) {
    if (Needed)
      keep(Each);
    return Needed;
  }

  /// The classes that the entries of a bracketed list must be made of, and
  /// whether each has template arguments.
  Required classesIn(Lexemes List, const Declaration &Owner) const {
    Required Found;
    for (Lexemes Entry : entriesOf(List))
      if (llvm::none_of(Entry,
                        [](auto &Each) { return Each.Kind == tok::equal; }))
        addClassesOf(Entry, Owner, Found);
    return Found;
  }

  /// A token follows `Type`.
  void addClassesOf(Lexemes Type, const Declaration &Owner,
                    Required &Found) const {
    Type = Type.drop_while([](const Lexeme &Each) {
      return is_contained({tok::kw_const, tok::kw_volatile, tok::kw_struct},
                          Each.Kind);
    });
    auto [Space, Start] = qualifierAt(Type, 0, *Owner.Scope);
    const Namespace *Scope = Space ? Space : Owner.Scope;
    Type = Type.drop_front(Start);
    const IdentifierInfo *Word = Type.empty() ? nullptr : Type[0].Identifier;
    if (!Word || any_of(Owner.TemplateParameters, [&](const Lexeme &Each) {
          return Each.Identifier == Word;
        }))
      return;
    size_t End = Type.data()[1].Kind == tok::less ? pastGroup(Type, 1) : 1;
    const Declaration *Meant = firstVisible(Word, Scope);
    bool Nested = Type.data()[End].Kind == tok::coloncolon;
    if (!Meant || (Nested && End > 1))
      return;
    if (Meant->Is == Class) {
      Found.push_back({{Meant->Scope, Word}, End > 1});
      llvm::append_range(Found, classesIn(Type.slice(1, End - 1), Owner));
    } else if (Meant->Is == Alias && !Nested && Meant < &Owner) {
      addClassesOf(Meant->Aliased, *Meant, Found);
    }
  }

  /// What the name is first declared as, in the scope or around it.
  const Declaration *firstVisible(const IdentifierInfo *Word,
                                  const Namespace *Scope) const {
    for (; Scope; Scope = Scope->Parent) {
      if (auto Own = ByScope.find({Scope, Word}); Own != ByScope.end())
        return Own->second.front();
      for (const Namespace *Used : Scope->Used)
        if (auto Own = ByScope.find({Used, Word}); Own != ByScope.end())
          return Own->second.front();
    }
    return nullptr;
  }

  /// A class that nothing names is no template's argument. It is a function's
  /// only by conversion, and a host function that is missed for that is an
  /// error at worst.
  bool mayBeChosen(const Declaration &Each) const {
    auto IsKept = [&](auto Named) { return KeptNames.contains(Named.first); };
    return llvm::all_of(classesIn(Each.TemplateArguments, Each), IsKept) &&
           (Each.IsMember ||
            llvm::all_of(classesIn(Each.Parameters, Each), [&](auto Named) {
              bool Deduced = Named.second && !Each.TemplateParameters.empty();
              return IsKept(Named) || (!Deduced && mayRunOnDevice(Each.Text));
            }));
  }

  bool mayBeFoundByArguments(const Declaration &Callee) const {
    Required Named = classesIn(Callee.Parameters, Callee);
    bool AnyScope = Callee.Is == Operator || !Callee.TemplateParameters.empty();
    auto Leads = [&](ScopedName Class) {
      return KeptNames.contains(Class) &&
             (AnyScope || Class.first == Callee.Scope);
    };
    return Inhabited.contains(Callee.Scope) &&
           (Named.empty() ? !Callee.Scope->Parent || mayRunOnDevice(Callee.Text)
                          : any_of(llvm::make_first_range(Named), Leads)) &&
           mayBeChosen(Callee);
  }

  /// A name means nothing that is first declared after its user. A friend's
  /// needs no more than that first declaration.
  void lookUp(const Namespace *Scope, const IdentifierInfo *Word,
              const Declaration &User, bool AsFriend) {
    llvm::SmallSetVector<const Namespace *, 8> Reached;
    Reached.insert(Scope);
    for (size_t Next = 0; Next < Reached.size(); ++Next) {
      Reached.insert_range(Reached[Next]->Used);
      auto All = ByScope.find({Reached[Next], Word});
      if (All == ByScope.end() || All->second.front() > &User ||
          !Sought[AsFriend].insert(All->first).second)
        continue;
      Mentioned.push_back(All->first);
      if (!AsFriend)
        for (const Declaration *Each : All->second)
          if (!keepIf(*Each, mayBeChosen(*Each)))
            Conditional.push_back(Each);
    }
  }

  void read(const Declaration &User) {
    Lexemes Text = User.Text;
    std::vector<const Namespace *> Visible;
    for (const Namespace *Scope = User.Scope; Scope; Scope = Scope->Parent)
      Visible.push_back(Scope);
    for (const IdentifierInfo *Word : User.Names)
      if (User.Is != Class && !User.IsMember)
        lookUp(User.Scope, Word, User, /*AsFriend=*/false);
    bool AsFriend = false;
    for (size_t Index = 0; Index + 1 < Text.size(); ++Index) {
      tok::TokenKind Kind = Text[Index].Kind, Next = Text[Index + 1].Kind;
      if (Kind == tok::semi || Kind == tok::kw_friend)
        AsFriend = Kind == tok::kw_friend &&
                   is_contained({tok::kw_class, tok::kw_struct}, Next);
      // A local alias counts as a directive.
      if (Kind == tok::kw_namespace)
        for (size_t At : {Index + 1, Index + 3})
          if (const Namespace *Used = namespaceAt(Text, At, *User.Scope))
            Visible.push_back(Used);
      if ((Kind != tok::identifier && Kind != tok::coloncolon) ||
          isMemberAt(Text, Index) || isDeclaredAt(Text, Index) ||
          isAttributeAt(Text, Index))
        continue;
      auto [Space, Last] = qualifierAt(Text, Index, *User.Scope);
      // A class, or an alias of a namespace that this declaration made.
      const IdentifierInfo *Other =
          Kind == tok::coloncolon && Last == Index + 1 && Index
              ? Text[Index - 1].Identifier
              : nullptr;
      if (Last + 1 >= Text.size() || !Text[Last].Identifier)
        continue;
      const IdentifierInfo *Word = Text[Index = Last].Identifier;
      if (Classes.contains(Other))
        continue;
      for (const Namespace *Scope :
           Space && !Other ? ArrayRef(Space) : ArrayRef(Visible))
        lookUp(Scope, Word, User, AsFriend);
      if (!Space &&
          is_contained({tok::l_paren, tok::less}, Text[Last + 1].Kind) &&
          Called.insert(Word).second)
        llvm::append_range(Unnamed, Functions.lookup(Word));
    }
  }

  llvm::DenseMap<ScopedName, SmallVector<const Declaration *, 1>> ByScope;
  llvm::DenseMap<const IdentifierInfo *, SmallVector<const Declaration *, 1>>
      Functions;
  llvm::DenseSet<const IdentifierInfo *> Classes, Called;
  llvm::DenseSet<ScopedName> KeptNames, Sought[2];
  SmallVector<ScopedName> Mentioned;
  llvm::DenseSet<const Namespace *> Inhabited;
  DeclarationSet Kept;
  SmallVector<const Declaration *> Unread;
  /// They are kept once the classes that they are for are.
  std::vector<const Declaration *> Conditional, Unnamed;
};

} // namespace

DeclarationSet closureOf(const Outline &Whole,
                         ArrayRef<const Declaration *> Wanted) {
  Closure Needed(Whole);
  for (const Declaration *Each : Wanted)
    Needed.keep(*Each);
  return Needed.complete();
}

} // namespace cuahead
