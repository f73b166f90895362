// What a rule would do at one place, before the proof has spoken.
#ifndef CUAHEAD_MODEL_PROPOSAL_H
#define CUAHEAD_MODEL_PROPOSAL_H

#include "Model/Claim.h"
#include "Model/Edit.h"
#include "Model/Polynomial.h"
#include "Model/Rule.h"

namespace cuahead {

/// What nvcc must show for an edit to be worth keeping.
enum class Benefit : uint8_t { None, MoreReadOnlyLoads, LessLocalMemory };

/// The rule's own reason to leave the code alone.
struct Refusal {
  Reason Why;
  CUAHEAD_FIELDS(Why)
};

/// The source is wrong as it stands.
struct Fault {
  std::string Message;
  CUAHEAD_FIELDS(Message)
};

/// A function whose edit is right only for the calls that were checked.
struct CheckedCallee {
  Name Spelling;
  Location Where;
  /// Its symbol, or its lack of one, would matter to a unit that only declares
  /// it.
  bool Linked = false;
  bool OnHost = false;
  /// Into `Namings::Loose`.
  std::set<Name> Keys;
  CUAHEAD_FIELDS(Spelling, Where, Linked, OnHost, Keys)
};

/// Edits that are made as they are, if their claims hold.
struct Rewrite {
  std::string Message;
  Edits Changes;
  std::vector<Claim> Claims;
  Benefit MustShow = Benefit::None;
  /// A user who names the rule gets the edit without that benefit.
  bool KeptIfNamed = false;
  /// As `Finding::Title`.
  std::string Title;
  /// The function whose declarations must all take the edit, if any.
  Name Redeclared;
  std::vector<CheckedCallee> Callees;
  /// Why it may not pay, so that only a measurement can ask for it.
  std::optional<Reason> Doubt;
  CUAHEAD_FIELDS(Message, Changes, Claims, MustShow, KeptIfNamed, Title,
                 Redeclared, Callees, Doubt)
};

/// A record of a type that only its rule knows. The half of the rule that reads
/// the AST leaves it for the half that decides.
struct Draft {
  template <Record T> static Draft of(const T &Value) {
    return {encode(Value)};
  }
  template <Record T> T as() const { return *decode<T>(Encoded); }

  std::string Encoded;
  bool operator==(const Draft &) const = default;
  CUAHEAD_FIELDS(Encoded)
};

struct Proposal {
  RuleId Origin{};
  Location Where;
  /// The parameter, loop or variable, for an editor to mark.
  Span Range;
  /// The enclosing function, and where its definition starts.
  Name Function, Signature;
  Location FunctionWhere, FunctionStart;
  /// The instance of the function that was read, for messages.
  Name Instance;
  /// Tells it from the function's other proposals: `parameter in`, `loop 2`.
  std::string Subject;
  /// Comes before the reason, if it is left alone.
  std::string Headline;
  /// A digest of the tokens that a tuned choice depends on; empty if none can
  /// be stale.
  std::string Fingerprint;
  Directives Comments;
  /// A template in a header is read twice: for the instances in sight, and, as
  /// here, for any that another file may make.
  bool ForUnseenInstances = false;
  /// It is made only so that this reading has a say in another's.
  bool Silent = false;
  /// It is silent unless it is chosen, or a profile shows short blocks.
  bool NeedsTiming = false;
  /// Its function has a loop that a rule wrote.
  bool BesideRewrite = false;
  /// The rule's proposals, by their `Where`, that it may need in order to gain.
  /// nvcc judges them together.
  std::set<Location> Partners;
  std::variant<Refusal, Fault, Rewrite, Draft> Content;

  template <class Kind> const Kind *get() const {
    return std::get_if<Kind>(&Content);
  }
  CUAHEAD_FIELDS(Origin, Where, Range, Function, Signature, FunctionWhere,
                 FunctionStart, Instance, Subject, Headline, Fingerprint,
                 Comments, ForUnseenInstances, Silent, NeedsTiming,
                 BesideRewrite, Partners, Content)
};

/// A subject without the number that tells it from its like.
inline llvm::StringRef unnumbered(llvm::StringRef Subject) {
  auto [Start, Last] = Subject.rsplit(' ');
  return !Last.empty() && Last.ltrim("0123456789").empty() ? Start : Subject;
}

/// A subject for people: `loop at line 12`.
inline std::string labelOf(llvm::StringRef Subject, Location Where) {
  return unnumbered(Subject).str() +
         (unnumbered(Subject) == Subject
              ? ""
              : " at line " + std::to_string(Where.Line));
}

/// What slows a function, and is for its author to change.
struct Advice {
  enum class Kind : uint8_t { Uncoalesced, SplitPack, DoubleArithmetic };
  Location Where, Function;
  Kind About{};
  std::string Text, Remedy;
  /// The access that it is about, as the proof knows it.
  Location Site;
  /// The bytes between neighbouring threads, for one that does not coalesce.
  Polynomial Stride;
  auto operator<=>(const Advice &) const = default;
  CUAHEAD_FIELDS(Where, Function, About, Text, Remedy, Site, Stride)
};

inline llvm::StringRef spelling(Advice::Kind About) {
  static constexpr std::array Names = {"uncoalesced", "split-pack",
                                       "double-arithmetic"};
  return Names[static_cast<size_t>(About)];
}

/// What a rule notes of a function, for decisions that are made elsewhere.
struct Remark {
  RuleId Origin{};
  /// The function's linkage symbol, and the declaration that was read.
  Name Symbol;
  Location Where;
  /// This unit only declares it.
  bool DefinedElsewhere = false;
  Draft Content;
  CUAHEAD_FIELDS(Origin, Symbol, Where, DefinedElsewhere, Content)
};

} // namespace cuahead

#endif
