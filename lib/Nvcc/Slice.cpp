#include "Nvcc/Slice.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Outline.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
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
    "exit free cudaStream_t cudaError_t size_t  __cudaPushCallConfiguration "
    "__cudaGetKernel __cudaLaunchKernel_helper cudaLaunchKernel";

bool isAttributeAt(Lexemes Text, size_t Index) {
  return Index > 2 && Text[Index - 3].Kind == tok::kw___attribute &&
         Text[Index].Identifier;
}

bool hasAttribute(Lexemes Text, StringRef Attribute) {
  return any_of(llvm::seq(Text.size()), [&](size_t Index) {
    return isAttributeAt(Text, Index) &&
           Text[Index].Identifier->getName() == Attribute;
  });
}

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

bool isDeviceVariable(const Declaration &Each) {
  return Each.Is == Declaration::Kind::Other && !Each.Names.empty() &&
         (hasAttribute(Each.Text, "device") ||
          hasAttribute(Each.Text, "constant"));
}

/// Keeps every declaration that a name in a kept one could mean.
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

  bool keeps(const Declaration &Each) const { return Kept.contains(&Each); }

  void complete() {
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
            llvm::none_of(All, [&](auto *Each) { return keeps(*Each); }))
          keep(*All.front());
    }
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
  llvm::DenseSet<const Declaration *> Kept;
  SmallVector<const Declaration *> Unread;
  /// They are kept once the classes that they are for are.
  std::vector<const Declaration *> Conditional, Unnamed;
};

/// Whether it names one of them other than to launch it.
bool handles(Lexemes Text,
             const llvm::DenseSet<const IdentifierInfo *> &Kernels) {
  for (size_t Index = 0; Index + 1 < Text.size(); ++Index) {
    if (!Kernels.contains(Text[Index].Identifier))
      continue;
    size_t Next = Index + 1;
    if (Text[Next].Kind == tok::less)
      Next = pastGroup(Text, Next);
    if (Next < Text.size() && Text[Next].Kind != tok::lesslessless)
      return true;
  }
  return false;
}

std::string print(ArrayRef<Declaration> All, const Closure &Needed,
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
        Needed.keeps(Each))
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
  Source += "\n# 1 \"<kernels>\" 3\nconst void *cuahead_kernels[] = {";
  for (StringRef Each : Addresses)
    if (AnyWanted([&](StringRef Kernel) {
          return Each.contains("::" + Kernel.str() + "<");
        }))

      Source += "(const void *)" + Each.str() + ", ";
  Source += "0};\n{" + llvm::join(llvm::split(Implied, ' '), ";") + ";}";
  Preprocessed Text(std::move(Source));
  Outline Whole(Text.lexemes());
  ArrayRef<Declaration> All = Whole.Declarations;
  Closure Needed(Whole);
  for (const Declaration &Added : All.take_back(2))
    Needed.keep(Added);

  llvm::StringMap<Name> Files;
  std::vector<std::pair<const Declaration *, Name>> Users;
  llvm::DenseSet<const IdentifierInfo *> KernelNames;
  for (const Declaration &Each : All) {
    if (isDeviceVariable(Each) &&
        Variables.contains(Each.Names.front()->getName()))
      Needed.keep(Each);
    StringRef Marked = Text.markerBefore(Each.Text.back()).File;
    auto [File, New] = Files.try_emplace(Marked);
    if (New)
      File->second = FileOf(llvm::join(splitWords(Marked), ""));
    if (!File->second)
      continue;
    Users.emplace_back(&Each, File->second);
    bool Kernel = hasAttribute(Each.Text, "global");
    if (Kernel)
      KernelNames.insert_range(Each.Names);
    auto Declares = [&](StringRef Wanted) {
      return Each.Is != Declaration::Kind::Function || Each.IsMember ||
             any_of(Each.Names,
                    [&](auto *Word) { return Word->getName() == Wanted; });
    };
    if (Kernel ? AnyWanted(Declares)
               : hasAttribute(Each.Text, "device") ||
                     (Scope.HowFar == Depth::Host &&
                      handles(Each.Text, KernelNames)))
      Needed.keep(Each);
  }
  Needed.complete();

  Slice Made{print(All.drop_back(), Needed, Text)};
  for (const Declaration &Each : All)
    if (Needed.keeps(Each) && isDeviceVariable(Each))
      Made.Variables.insert(Each.Names.front()->getName());
  for (auto [Each, File] : Users)
    if (Needed.keeps(*Each))
      Made.Lines.insert({File,
                         {Text.originOf(Each->Text.front()).Line,
                          Text.originOf(Each->Text.back()).Line}});
  return Made;
}

} // namespace cuahead
