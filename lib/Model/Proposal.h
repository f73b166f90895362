// What a rule would do at one place, before the proof has spoken.
#ifndef CUAHEAD_MODEL_PROPOSAL_H
#define CUAHEAD_MODEL_PROPOSAL_H

#include "Model/Claim.h"
#include "Model/Edit.h"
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
  Name Function;
  Location FunctionWhere, FunctionStart;
  /// Tells it from the function's other proposals, and survives edits
  /// elsewhere: `parameter in`, `loop 2`.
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
  /// The rule's proposals, by their `Where`, that it may need in order to gain.
  /// nvcc judges them together.
  std::set<Location> Partners;
  std::variant<Refusal, Fault, Rewrite, Draft> Content;

  template <class Kind> const Kind *get() const {
    return std::get_if<Kind>(&Content);
  }
  CUAHEAD_FIELDS(Origin, Where, Range, Function, FunctionWhere, FunctionStart,
                 Subject, Headline, Fingerprint, Comments, ForUnseenInstances,
                 Silent, Partners, Content)
};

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
