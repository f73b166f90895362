// Checks the part of a new loop that runs ahead of the body: its loads, and the
// statements that work out their addresses. That nothing writes what the loads
// read is for the proof to say, or for a test when the loop runs.
#ifndef CUAHEAD_VALIDATE_LOOKAHEAD_H
#define CUAHEAD_VALIDATE_LOOKAHEAD_H

#include "Analysis/Dependence.h"
#include "Validate/Comparison.h"

namespace cuahead {

class Comparison::Lookahead {
public:
  Lookahead(Comparison &Outer, const CountedLoop &Counted)
      : Outer(Outer), Old(Outer.Old), New(Outer.New), Code(Outer.oldCode()),
        Counted(Counted), Values(Code, Counted.Node, Counted.Counter.Variable) {
  }

protected:
  bool fail() {
    return Outer.differ(Counted.Node, "would load something else");
  }

  /// The statement of the old body that `After` is a copy of, if it is one of
  /// those that compute a local.
  const clang::Stmt *originalStep(const clang::Stmt *After) const;
  bool moveStep(const clang::Stmt *Before, const clang::Stmt *After);
  /// `Holder` gets the load `After`, if `Test` is true or null. Returns the old
  /// load, or null at a difference.
  const clang::Expr *moveLoad(const clang::Expr *After, const clang::Expr *Test,
                              const clang::VarDecl &Holder,
                              clang::QualType Type);
  /// Whether an edit made the walker's update a part of just one early load.
  bool advancesInOneLoad(const Advance &Walk) const;

  Comparison &Outer;
  const Version &Old, &New;
  const Body &Code;
  const CountedLoop &Counted;
  const LoopValues Values;
  Expressions Loads;
  /// Those that the early part names.
  Variables Walkers;

private:
  bool isKnownAhead(const Dependence &From,
                    const clang::Stmt *Within = nullptr);
  void splitTest(const clang::Expr *Test, Expressions &Into) const;
  bool sameCondition(const Condition &Before, const clang::Expr *After);

  /// In order.
  std::vector<const clang::Stmt *> Steps;
};

} // namespace cuahead

#endif
