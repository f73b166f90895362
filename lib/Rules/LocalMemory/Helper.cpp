// A helper that subscripts what its callers lend it gets the same edits as
// their own code would, if every caller lends a variable of its own thread.
//
//   void fill(float *w, int n) {       void fill(float (&w)[8], int n) {
//                                        #pragma unroll
//     for (int i = 0; i < n; ++i)        for (int i = 0; i < 8; ++i) if (i < n)
//       w[i] = i;                          w[i] = i;
//
// Each unit reads the helper and checks its own calls, and all must agree.

#include "Rules/Candidate.h"
#include "Rules/LocalMemory/ArrayParameter.h"
#include "Rules/LocalMemory/LocalMemory.h"
#include "Rules/LocalMemory/Obstacles.h"
#include "Rules/Merge.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// Parameters are known by their position, and `this` by -1.
int keyOf(const ParmVarDecl *Parameter) {
  return Parameter ? static_cast<int>(Parameter->getFunctionScopeIndex()) : -1;
}

struct HelperPlan {
  std::optional<Reason> Refusal;
  Rewrite Ready;
  std::set<int> Parameters;
  /// The edits to the functions that hand an array on, which differ by unit.
  Edits ToCallers;
  CUAHEAD_FIELDS(Refusal, Ready, Parameters, ToCallers)
};

struct HelperDraft {
  /// By parameter: a call that stands in the way, and what else must be
  /// checked.
  std::map<int, Reason> Objections;
  std::map<int, std::vector<CheckedCallee>> Callees;
  /// With the arrays' own length, and with a template's parameter. Empty if
  /// this unit lends it nothing.
  std::vector<HelperPlan> Plans;
  CUAHEAD_FIELDS(Objections, Callees, Plans)
};

using Loans = llvm::MapVector<const ParmVarDecl *, Lenders>;

Subscripted view(const ParmVarDecl *Parameter, const OwnMemory &Own,
                 const RuleContext &Context) {
  return {Context, Own, Parameter, flowOfLoan(Parameter, Own.Code)};
}

bool hasObstacles(const ParmVarDecl *Parameter, const RuleContext &Context,
                  bool UsesArguments) {
  OwnMemory Own{Context.Code, {{Parameter, {}}}, UsesArguments};
  return !findObstacles(view(Parameter, Own, Context)).All.empty();
}

/// The parameters through which the function subscripts at run time.
std::vector<const ParmVarDecl *>
subscriptedParameters(const RuleContext &Context) {
  const FunctionDecl &Function = Context.Code.Function;
  std::vector<const ParmVarDecl *> Found;
  if (!Context.Code.thisReferences().empty() &&
      !isLambdaCallOperator(&Function))
    Found.push_back(nullptr);
  llvm::copy_if(Function.parameters(), std::back_inserter(Found),
                [](const ParmVarDecl *Each) {
                  return Each->getType()->isPointerOrReferenceType();
                });
  llvm::erase_if(Found, [&](const ParmVarDecl *Each) {
    return !hasObstacles(Each, Context, /*UsesArguments=*/false);
  });
  return Found;
}

/// The edit touches every kernel that calls the helper, so it must be worth it.
std::optional<Reason> doubtSelects(const Subscripted &Found,
                                   const Expressions &Accesses) {
  constexpr int64_t MostPerAccess = 64;
  const Body &Code = Found.Code;
  if (Accesses.empty() || costOf(Code.Function.getBody(), Code).Instructions <=
                              MostPerAccess * std::ssize(Accesses))
    return std::nullopt;
  return Found.reason(Accesses.front(), "the function " + HardlyShows);
}

class HelperPlanner {
public:
  HelperPlanner(const RuleContext &Context, bool Generic)
      : Context(Context), Own{Context.Code, {}, /*UsesArguments=*/false},
        Generic(Generic) {}

  /// Leaves out each parameter that cannot be helped, and plans for the rest.
  HelperPlan run(Loans Given) {
    std::optional<Reason> First;
    while (!Given.empty()) {
      Plan = {};
      Own.Borrowed.clear();
      Lengths.clear();
      if (!refusesOne(Given, &HelperPlanner::borrow, First) &&
          !refusesOne(Given, &HelperPlanner::subscript, First))
        return finish();
    }
    return {First};
  }

private:
  using Step = std::optional<Reason> (HelperPlanner::*)(const ParmVarDecl *,
                                                        const Lenders &);

  bool refusesOne(Loans &Given, Step Try, std::optional<Reason> &First) {
    for (const auto &[Parameter, Callers] : Given)
      if (std::optional<Reason> Why = (this->*Try)(Parameter, Callers)) {
        keepFirst(First, Why);
        Given.erase(Parameter);
        return true;
      }
    return false;
  }

  std::optional<Reason> borrow(const ParmVarDecl *Parameter,
                               const Lenders &Given) {
    Lent &Loan = Own.Borrowed[Parameter];
    Loan.Whole = Given.Whole;
    if (Given.Objection)
      return Given.Objection;
    if (Parameter && Parameter->getType()->isPointerType() &&
        !Context.Code.neverChanges(Parameter))
      return because("it moves '" + Parameter->getName() + "'");
    if (Given.Arrays.empty())
      return std::nullopt;
    Loan.Array =
        (*llvm::max_element(Given.Arrays, [&](auto *Left, auto *Right) {
          return bytesOf(Left->getType()) < bytesOf(Right->getType());
        }))->getType();
    std::optional<std::string> Spelled = spellLength(Given, Context);
    if (!Generic && !Spelled)
      return because("its callers' arrays have no one length that it can name");
    Loan.Generic = Generic;
    auto Refer = [&](const ParmVarDecl *Each, Edits &Changes) {
      const auto *Owner = cast<FunctionDecl>(Each->getDeclContext());
      Loan.Length = Generic
                        ? RuleContext{Context, Context.Code.Others.of(*Owner),
                                      Context.Called}
                              .unusedName(Each->getNameAsString() + "_length")
                        : *Spelled;
      if (Generic)
        Lengths[Owner][Each->getFunctionScopeIndex()] = Loan.Length;
      return referToArray(*Each, Loan.Length, Context, Changes);
    };
    for (const ParmVarDecl *Each : Given.HandedOnBy)
      if (std::optional<Reason> Why = Refer(Each, Plan.ToCallers))
        return Why;
    return Refer(Parameter, Plan.Ready.Changes);
  }

  std::optional<Reason> subscript(const ParmVarDecl *Parameter,
                                  const Lenders &) {
    Subscripted Found = view(Parameter, Own, Context);
    if (Found.Uses.OutOfLineCall)
      return Found.reason(Found.Uses.OutOfLineCall,
                          "its address goes to a function that is not inlined");
    QualType Type = Own.Borrowed[Parameter].Array;
    if (Type.isNull())
      Type = Parameter ? Parameter->getType()->getPointeeType()
                       : cast<CXXMethodDecl>(Context.Code.Function)
                             .getFunctionObjectParameterType();
    const Obstacles Against = findObstacles(Found);
    Remedy Made =
        keepInRegisters(Found, Against, bytesOf(Type),
                        Parameter ? "what callers lend as '" +
                                        Parameter->getNameAsString() + "'"
                                  : "the object");
    llvm::append_range(Plan.Ready.Changes, Made.Changes);
    keepFirst(Plan.Ready.Doubt, Made.Doubt);
    keepFirst(Plan.Ready.Doubt, doubtSelects(Found, Against.Indexed));
    Plan.Ready.Message +=
        Plan.Parameters.empty()
            ? Made.Message
            : ", and '" + Parameter->getNameAsString() + "' too";
    Plan.Parameters.insert(keyOf(Parameter));
    return Made.Refusal;
  }

  HelperPlan finish() {
    const Body &Code = Context.Code;
    if (Code.Function.hasAttr<NoInlineAttr>())
      return {because("it is not inlined")};
    if (std::optional<Reason> Why = Code.findFragment(Code.Function.getBody()))
      return {Why};
    if (std::optional<Reason> Why = findOverrun(Code))
      return {Why};
    for (const auto &[Owner, Names] : Lengths)
      if (auto Why = addLengthParameters(
              *Owner, llvm::to_vector(llvm::make_second_range(Names)),
              Code.Source,
              Owner == &Code.Function ? Plan.Ready.Changes : Plan.ToCallers))
        return {Why};
    Plan.Ready = finished(std::move(Plan.Ready));
    return Plan;
  }

  int64_t bytesOf(QualType Type) const {
    return sizeOf(Type, Context.Code.Context);
  }
  Reason because(const Twine &Text) const {
    return Context.Source.reason(Context.Code.Function.getLocation(), Text);
  }

  const RuleContext &Context;
  OwnMemory Own;
  const bool Generic;
  /// The template parameters that each function gains, by their arrays'
  /// position.
  llvm::MapVector<const FunctionDecl *, std::map<unsigned, std::string>>
      Lengths;
  HelperPlan Plan;
};

} // namespace

void proposeHelper(RuleContext &Context) {
  const FunctionDecl &Function = Context.Code.Function;
  if (Function.hasAttr<CUDAGlobalAttr>())
    return;
  HelperDraft Drafted;
  Loans Wanted, Others;
  for (const ParmVarDecl *Parameter : subscriptedParameters(Context)) {
    Lenders Given = findLenders(Parameter, Context);
    Drafted.Callees[keyOf(Parameter)] = Given.Callees;
    if (Given.Objection)
      Drafted.Objections[keyOf(Parameter)] = *Given.Objection;
    if (Given.Wanted &&
        hasObstacles(Parameter, Context, /*UsesArguments=*/true))
      Wanted[Parameter] = std::move(Given);
    else if (Given.Any)
      Others[Parameter] = std::move(Given);
  }
  if (Drafted.Callees.empty())
    return;
  // The edit must suit what this unit lends, even if it gains nothing here.
  if (const Loans &Planned = Wanted.empty() ? Others : Wanted; !Planned.empty())
    for (bool Generic : {false, true})
      Drafted.Plans.push_back(HelperPlanner(Context, Generic).run(Planned));
  SourceLocation Named = writtenFunction(Function).getLocation();
  Proposal &Offer = Context.propose(Named, Named, "lent arrays");
  Offer.Headline = "what callers lend it";
  Offer.Silent = Wanted.empty();
  Offer.Content = Draft::of(Drafted);
}

} // namespace cuahead::local

namespace cuahead {

bool mergeHelpers(Draft &Into, const Draft &From) {
  auto Kept = Into.as<local::HelperDraft>(),
       Other = From.as<local::HelperDraft>();
  if (!llvm::equal(llvm::make_first_range(Kept.Callees),
                   llvm::make_first_range(Other.Callees)))
    return false;
  Kept.Objections.merge(Other.Objections);
  for (const auto &[Parameter, Callees] : Other.Callees)
    mergeCallees(Kept.Callees[Parameter], Callees);
  if (Kept.Plans.empty())
    std::swap(Kept.Plans, Other.Plans);
  for (auto [Mine, Theirs] : llvm::zip(Kept.Plans, Other.Plans)) {
    keepFirst(Mine.Refusal, Theirs.Refusal);
    keepFirst(Mine.Ready.Doubt, Theirs.Ready.Doubt);
    if (Mine.Ready.Changes != Theirs.Ready.Changes)
      keepFirst(Mine.Refusal,
                {Reason{{},
                        "its callers in other files or instances need "
                        "another edit"}});
    for (const Edit &Change : Theirs.ToCallers)
      if (!llvm::is_contained(Mine.ToCallers, Change))
        Mine.ToCallers.push_back(Change);
  }
  Into = Draft::of(Kept);
  return true;
}

static void adoptPlan(Candidate &Offered, const local::HelperDraft &Drafted,
                      local::HelperPlan Plan, const Circumstances &Given) {
  for (int Parameter : Plan.Parameters) {
    if (Drafted.Objections.contains(Parameter))
      return Offered.leave(Drafted.Objections.at(Parameter));
    mergeCallees(Plan.Ready.Callees, Drafted.Callees.at(Parameter));
  }
  llvm::append_range(Plan.Ready.Changes, Plan.ToCallers);
  adopt(Offered, Plan.Ready, Given);
}

void decideHelper(Candidate &Offered, const Circumstances &Given) {
  const auto Drafted = Offered.Offer->get<Draft>()->as<local::HelperDraft>();
  const local::HelperPlan &Spelled = Drafted.Plans.front(),
                          &Generic = Drafted.Plans.back();
  if (Spelled.Refusal && Generic.Refusal) {
    const Reason &Why = *Generic.Refusal;
    return Offered.leave(
        Reason{Why.Where ? Why.Where : Offered.Report.Where, Why.Text});
  }
  if (Spelled.Refusal || (!Generic.Refusal && Generic.Parameters.size() >
                                                  Spelled.Parameters.size()))
    return adoptPlan(Offered, Drafted, Generic, Given);
  // Another unit that reads the helper may not know the length's name.
  if (!Generic.Refusal && Generic.Ready.Changes != Spelled.Ready.Changes)
    Offered.OnRejection = [Drafted, Given](Candidate &Rejected,
                                           const Reason &) {
      adoptPlan(Rejected, Drafted, Drafted.Plans.back(), Given);
    };
  adoptPlan(Offered, Drafted, Spelled, Given);
}

} // namespace cuahead
