#include "Analysis/Slices.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Constants.h"
#include "Analysis/Extents.h"
#include "Analysis/Pointer.h"
#include "Analysis/Sameness.h"

using namespace clang;

namespace cuahead {
namespace {

/// Whether evaluating it changes nothing, and so gives the same each time.
bool onlyReads(const Expr *Value, const SourceText &Source) {
  return !findFirst<Expr>(Value, [&](const Expr *Part) {
    const auto *Call = dyn_cast<CallExpr>(Part);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Part))
      return !Construct->getConstructor()->isTrivial();
    if (!Call)
      return assignedBy(Part) || Part->getType().isVolatileQualified() ||
             isa<StmtExpr, CXXNewExpr, CXXDeleteExpr, CXXDefaultArgExpr,
                 AtomicExpr, VAArgExpr>(Part);
    const FunctionDecl *Callee = Call->getDirectCallee();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Method || Method->isVirtual() || !Method->hasBody() ||
        mayRunOtherCode(*Method, Source))
      return true;
    if (Source.isPlatform(*Method))
      return !llvm::is_contained({"size", "data", "get"},
                                 Method->getNameAsString());
    Span Text = Source.extent(Method->getBody()->getSourceRange());
    std::vector<const Stmt *> Steps = statementsOf(Method->getBody());
    const auto *Return =
        Steps.size() == 1 ? dyn_cast<ReturnStmt>(Steps.front()) : nullptr;
    return !Return || !Return->getRetValue() || Source.mayDiffer(Text) ||
           Source.holdsDirective(Text) ||
           findFirst<CallExpr>(Return,
                               [&](const CallExpr *Inner) {
                                 return !Inner->getDirectCallee() ||
                                        !Source.isPlatform(
                                            *Inner->getDirectCallee());
                               }) ||
           !onlyReads(Return->getRetValue(), Source);
  });
}

/// The arguments of one launch, as polynomials in the values that they read.
class LaunchValues {
public:
  explicit LaunchValues(const Body &Host) : Host(Host) {}

  /// A pointer is a number of elements. What is `Earlier` than the launch may
  /// read only variables that never change.
  std::optional<Polynomial> valueOf(const Expr *Value, bool Earlier = false) {
    Value = cast<Expr>(bare(Value));
    QualType Type = Value->getType();
    if (Type->isIntegerType())
      if (std::optional<int64_t> Known = Host.fixedConstant(Value))
        return Polynomial::constant(*Known);
    if (const auto *Cast = dyn_cast<CastExpr>(Value); Cast && keepsValue(*Cast))
      return valueOf(Cast->getSubExpr(), Earlier);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value);
        Binary && (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul) &&
        !Type->isFloatingType()) {
      auto Left = valueOf(Binary->getLHS(), Earlier),
           Right = valueOf(Binary->getRHS(), Earlier);
      if (!Left || !Right ||
          Left->Terms.size() * Right->Terms.size() > MaxTerms)
        return std::nullopt;
      return Binary->getOpcode() == BO_Add   ? *Left + *Right
             : Binary->getOpcode() == BO_Sub ? *Left - *Right
                                             : *Left * *Right;
    }
    if (PointerStep Step = stepBack(Value);
        Type->isPointerType() && Step.Is == PointerStep::Address)
      if (const auto *Element =
              dyn_cast<ArraySubscriptExpr>(Step.From->IgnoreParens())) {
        auto Base = valueOf(Element->getBase(), Earlier),
             Index = valueOf(Element->getIdx(), Earlier);
        return Base && Index ? std::optional(*Base + *Index) : std::nullopt;
      }
    const VarDecl *Variable =
        isa<DeclRefExpr>(Value) ? namedVariable(Value) : nullptr;
    if (const Expr *Fixed = Host.fixedValue(Variable);
        Fixed && --Budget > 0 && isSettled(Variable->getSourceRange()) &&
        !mayBeNarrower(*Value))
      if (std::optional<Polynomial> Known = valueOf(Fixed, /*Earlier=*/true))
        return Known;
    if (Earlier && !(Variable && Host.neverChanges(Variable)))
      return std::nullopt;
    auto Same = llvm::find_if(Atoms, [&](const Expr *Each) {
      return areSame(Each, Value, Host.Source);
    });
    uint64_t Identity = Same - Atoms.begin();
    if (Same == Atoms.end())
      Atoms.push_back(Value);
    return Polynomial::variable({.Identity = Identity});
  }

  bool isSettled(SourceRange Tokens) const {
    Span Text = Host.Source.extent(Tokens);
    return !Host.Source.mayDiffer(Text) && !Host.Source.holdsDirective(Text);
  }

private:
  bool mayBeNarrower(const Expr &Value) const {
    return Value.getType()->isIntegerType() &&
           hasTypeOfBuild(&Value, Host.Source);
  }

  bool keepsValue(const CastExpr &Cast) const {
    return llvm::is_contained({CK_LValueToRValue, CK_NoOp},
                              Cast.getCastKind()) ||
           (Cast.getCastKind() == CK_IntegralCast &&
            Host.Context.getIntWidth(Cast.getType()) >= 32 &&
            !(isa<ExplicitCastExpr>(Cast) && mayBeNarrower(Cast)));
  }

  static constexpr size_t MaxTerms = 64;
  const Body &Host;
  Expressions Atoms;
  int Budget = 256;
};

using Values = std::map<Name, std::optional<Polynomial>>;

std::optional<Polynomial> substitute(const Polynomial &Formula,
                                     const Values &Given) {
  Polynomial Sum;
  for (const auto &[Factors, Coefficient] : Formula.Terms) {
    Polynomial Term = Polynomial::constant(Coefficient);
    for (const Factor &Each : Factors) {
      auto Known = Given.find(Each.Spelling);
      if (Known == Given.end() || !Known->second)
        return std::nullopt;
      Term = Term * *Known->second;
    }
    Sum = Sum + Term;
  }
  return Sum;
}

/// A length is positive wherever an element is touched.
bool endsBefore(const Extent &First, const Extent &Second) {
  Polynomial Gap = Second.Start - First.Start - First.Length;
  for (const auto &[Factors, Coefficient] : First.Length.Terms)
    if (auto Own = Gap.Terms.find(Factors);
        !Factors.empty() && Own != Gap.Terms.end() && Coefficient > 0 &&
        Own->second > 0) {
      Gap =
          Gap - First.Length * Polynomial::constant(Own->second / Coefficient);
      break;
    }
  return Gap.asConstant() >= 0;
}

} // namespace

std::vector<std::pair<int, int>> apartSlices(const CUDAKernelCallExpr &Launch,
                                             const Body &Host,
                                             Bodies &Indexed) {
  const FunctionDecl *Kernel = Launch.getDirectCallee()
                                   ? Launch.getDirectCallee()->getDefinition()
                                   : nullptr;
  LaunchValues Read(Host);
  if (!Kernel || !Kernel->getBody() ||
      Kernel->getNumParams() != Launch.getNumArgs() ||
      !Read.isSettled(Launch.getSourceRange()) ||
      Host.mayBindOtherwise(&Launch) || Host.Source.hasAlternative(*Kernel) ||
      !llvm::all_of(Launch.arguments(), [&](const Expr *Each) {
        return onlyReads(Each, Host.Source);
      }))
    return {};
  Values Given;
  for (auto [Parameter, Argument] :
       llvm::zip(Kernel->parameters(), Launch.arguments()))
    if (Parameter->getType()->isIntegerType() ||
        Parameter->getType()->isPointerType())
      Given[Name(Parameter->getName())] = Read.valueOf(Argument);

  std::map<int, std::optional<std::vector<Extent>>> Touched;
  auto TouchedBy = [&](int Position) -> const auto & {
    auto [Known, New] = Touched.try_emplace(Position);
    const ParmVarDecl &Pointer = *Kernel->getParamDecl(Position);
    if (auto Own =
            New ? extentsOf(Pointer, Indexed.of(*Kernel)) : std::nullopt) {
      Known->second.emplace();
      for (const Extent &Each : *Own) {
        auto Start = substitute(Each.Start, Given),
             Length = substitute(Each.Length, Given);
        if (!Start || !Length)
          return Known->second = std::nullopt;
        Known->second->push_back(
            {*Given.at(Name(Pointer.getName())) + *Start, *Length});
      }
    }
    return Known->second;
  };
  auto ShareBase = [&](const ParmVarDecl *First, const ParmVarDecl *Second) {
    if (!First->getType()->isPointerType() ||
        !Second->getType()->isPointerType() || !First->getIdentifier() ||
        !Second->getIdentifier() ||
        !Host.Context.hasSameUnqualifiedType(
            First->getType()->getPointeeType(),
            Second->getType()->getPointeeType()))
      return false;
    const auto &Left = Given.at(Name(First->getName())),
               &Right = Given.at(Name(Second->getName()));
    return Left && Right && llvm::any_of(Left->Terms, [&](const auto &Term) {
             return Right->Terms.contains(Term.first);
           });
  };

  std::vector<std::pair<int, int>> Found;
  for (int Second = 0; std::cmp_less(Second, Kernel->getNumParams()); ++Second)
    for (int First = 0; First < Second; ++First)
      if (ShareBase(Kernel->getParamDecl(First),
                    Kernel->getParamDecl(Second)) &&
          TouchedBy(First) && TouchedBy(Second) &&
          llvm::all_of(*TouchedBy(First), [&](const Extent &Mine) {
            return llvm::all_of(*TouchedBy(Second), [&](const Extent &Theirs) {
              return endsBefore(Mine, Theirs) || endsBefore(Theirs, Mine);
            });
          }))
        Found.emplace_back(First, Second);
  return Found;
}

} // namespace cuahead
