//   int t[64];                         static constexpr auto t_table = [] {
//                                        struct { int t[64]; } table = {};
//                                        auto &t = table.t;
//   FILL                                 FILL
//                                        return table;
//                                      }();
//                                      const auto &t = t_table.t;
//
// What the compiler can run reads and writes nothing but its own variables.
#include "Analysis/Flow.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

/// The field, if the variable is a reference to that of `Object`.
static const ValueDecl *fieldOf(const Decl *Object, const VarDecl *Reference) {
  const auto *Member = dyn_cast_or_null<MemberExpr>(initialValueOf(Reference));
  return Member && Reference->getType()->isLValueReferenceType() &&
                 namedVariable(Member->getBase()) == Object
             ? Member->getMemberDecl()
             : nullptr;
}

/// The statements of the lambda that initialises an added table.
static std::vector<const Stmt *> fillerOf(const VarDecl *Table,
                                          const Version &New) {
  const auto *Call = Table && Table->isConstexpr() && Table->isStaticLocal() &&
                             New.isAdded(Table->getLocation())
                         ? dyn_cast_or_null<CallExpr>(initialValueOf(Table))
                         : nullptr;
  const auto *Lambda = Call && Call->getNumArgs() == 1
                           ? dyn_cast<LambdaExpr>(essenceOf(Call->getArg(0)))
                           : nullptr;
  return Lambda ? statementsOf(Lambda->getBody()) : std::vector<const Stmt *>();
}

void Comparison::unfoldTables(std::vector<const Stmt *> &Before,
                              std::vector<const Stmt *> &After) const {
  for (size_t Index = 0; Index + 1 < After.size(); ++Index) {
    const VarDecl *Table = declaredBy(After[Index]),
                  *Outer = declaredBy(After[Index + 1]);
    std::vector<const Stmt *> Filler = fillerOf(Table, New);
    if (Filler.size() < 3 || !Outer || !isa<DeclStmt>(Filler[0]))
      continue;
    const Decl *Built = *std::prev(cast<DeclStmt>(Filler[0])->decl_end());
    const VarDecl *Inner = declaredBy(Filler[1]);
    const ValueDecl *Field = fieldOf(Built, Inner);
    const auto *Return = dyn_cast<ReturnStmt>(Filler.back());
    auto Declaration = find_if(Before, [&](const Stmt *Each) {
      const VarDecl *Was = declaredBy(Each);
      return Was && Field && startsBlank(*Was) && Was->hasLocalStorage() &&
             Old.identify(Was) == New.identify(Outer) &&
             Old.identify(Was) == New.identify(Inner) &&
             Old.identify(Was->getType()) == New.identify(Field->getType());
    });
    if (Declaration == Before.end() || fieldOf(Table, Outer) != Field ||
        !Return || namedVariable(essenceOf(Return->getRetValue())) != Built ||
        flowOf(*Outer, newCode()).Write)
      continue;
    std::vector<const Stmt *> Fill;
    for (const Stmt *Each : ArrayRef(Filler).drop_front(2).drop_back())
      append_range(Fill, isa<CompoundStmt>(Each) ? std::vector{Each}
                                                 : listOf(Each, New));
    if (any_of(Fill,
               [](const Stmt *Each) { return findFirst<ReturnStmt>(Each); }))
      continue;
    Before.erase(Declaration);
    After.insert(After.erase(After.begin() + Index, After.begin() + Index + 2),
                 Fill.begin(), Fill.end());
  }
}

} // namespace cuahead
