// A program that runs past the end of a local array works only by the layout of
// its frame, and any edit of this rule changes that.

#include "Analysis/Access.h"
#include "Analysis/Callees.h"
#include "Rules/LocalMemory/Rewrites.h"
#include "Rules/LocalMemory/Unroll.h"

using namespace clang;

namespace cuahead::local {

/// How many different values the subscript is certain to take, at least.
static int64_t countSubscripts(const ArraySubscriptExpr &Access,
                               const Body &Code) {
  const VarDecl *Index = namedVariable(Access.getIdx());
  for (const Stmt *Loop = &Access; Loop && Index; Loop = Code.parent(Loop))
    if (isa<ForStmt>(Loop) && Code.encloses(loopBody(Loop), &Access) &&
        inductionOf(Index, Loop, Code))
      return operandsOf(loopCondition(Loop), BO_LAnd).size() == 1 &&
                     alwaysRuns(Code, Loop, &Access) &&
                     !findFirst(Loop,
                                llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt>)
                 ? constantTrips(Loop, Code).value_or(1)
                 : 1;
  return 1;
}

std::optional<Reason> findOverrun(const Body &Code) {
  for (const Body *Each : bodiesReachedFrom(Code)) {
    std::optional<Reason> Found;
    forEach<ArraySubscriptExpr>(
        Each->Function.getBody(), [&](const auto *Access) {
          const Expr *Array = Access->getBase()->IgnoreParenImpCasts();
          std::optional<Address> Place =
              !Found && Array->getType()->isArrayType()
                  ? addressOfAccess({*Each}, Access)
                  : std::nullopt;
          if (int64_t Taken = Place ? countSubscripts(*Access, *Each) : 0;
              Place && Place->count() && Taken > Place->count())
            Found = Code.Source.reason(
                Access->getBeginLoc(),
                "'" + Code.Source.quote(Access) + "' takes " + Twine(Taken) +
                    " elements of an array that has " + Twine(Place->count()) +
                    ", and an edit could change what that overruns");
        });
    if (Found)
      return Found;
  }
  return std::nullopt;
}

} // namespace cuahead::local
