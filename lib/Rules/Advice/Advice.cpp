#include "Rules/Advice/Advice.h"
#include "Analysis/Access.h"
#include "Analysis/Functions.h"
#include "Analysis/Uniformity.h"
#include "Rules/Advice/Holding.h"
#include "Rules/Loops/Elements.h"
#include "Rules/Loops/Trips.h"
#include "Rules/Vectorize/Vectorize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuahead {
namespace {

/// How far apart neighbouring threads are, where `threadIdx.x` is a plain part
/// of the address.
std::optional<Polynomial> strideAcrossWarp(const Polynomial &Offset) {
  Polynomial Stride;
  for (const auto &[Factors, Coefficient] : Offset.Terms) {
    std::vector<Factor> Others = Factors;
    size_t Lanes = std::erase_if(Others, [](const Factor &Each) {
      return Each.Is == Factor::Kind::ThreadIndex && Each.Axis == 0;
    });
    if (Lanes > 1 || llvm::any_of(Others, [](const Factor &Each) {
          return Each.AcrossWarp && Each.Is != Factor::Kind::ThreadIndex;
        }))
      return std::nullopt;
    if (Lanes)
      Stride.Terms[Others] = Coefficient;
  }
  return Stride;
}

/// In words, if each thread of a warp then has a sector of its own.
std::optional<std::string> describeWideStride(const Polynomial &Stride,
                                              int64_t Size) {
  if (Stride.Terms.size() != 1 || Size <= 0 || Size > PackBytes)
    return std::nullopt;
  const auto &[Factors, Bytes] = *Stride.Terms.begin();
  // A variable that scales the index may be 1 at times, as in a tree's sum.
  if (!llvm::isInt<48>(Bytes) ||
      (Factors.empty() && std::abs(Bytes) <= SectorBytes) ||
      llvm::any_of(Factors, isUnknown))
    return std::nullopt;
  const bool InElements = !Factors.empty() && Bytes % Size == 0;
  std::vector<std::string> Parts;
  if (int64_t Scale = std::abs(Bytes) / (InElements ? Size : 1); Scale != 1)
    Parts.push_back(std::to_string(Scale));
  for (const Factor &Each : Factors)
    Parts.push_back(Each.Spelling.str());
  return llvm::join(Parts, " * ") + (InElements ? " elements" : " bytes");
}

/// A whole object that is copied, such as `packs[i]` in `Pack p = packs[i]`.
const Expr *copiedFromMemory(const Stmt *Node) {
  auto InMemory = [](const Expr *Object) {
    Object = Object->IgnoreParenImpCasts();
    return accessedPointer(Object) && !isa<MemberExpr>(Object) ? Object
                                                               : nullptr;
  };
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Node);
      Copy && Copy->getNumArgs() == 1 && Copy->getConstructor()->isTrivial())
    return InMemory(Copy->getArg(0));
  const auto *Assignment = dyn_cast<CXXOperatorCallExpr>(Node);
  if (!Assignment || Assignment->getOperator() != OO_Equal ||
      !Assignment->getDirectCallee() ||
      !Assignment->getDirectCallee()->isTrivial())
    return nullptr;
  const Expr *Source = InMemory(Assignment->getArg(1));
  return Source ? Source : InMemory(Assignment->getArg(0));
}

bool isDouble(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Double);
}

bool isFloat(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

/// Whether it is a float that nobody asked to have widened.
bool isPromoted(const Expr *Value) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Value->IgnoreParens());
  return Cast && isDouble(Cast->getType()) &&
         isFloat(Cast->getSubExpr()->getType());
}

class Adviser {
public:
  Adviser(const Body &Code, std::set<Advice> &Found)
      : Code(Code), Source(Code.Source), Found(Found) {}

  void findUncoalesced() {
    std::set<Name> Named;
    for (const Touch &Each : touchesIn(Code.Function.getBody(), Code)) {
      if (Each.isOpen() || !accessedPointer(Each.Element) ||
          !isRunByWarps(Each.Part))
        continue;
      Access Made = Indices(Code, nullptr).describe(Each.Part);
      std::optional<Polynomial> Stride = strideAcrossWarp(Made.Offset.Value);
      // Only a kernel's own parameter surely points to global memory.
      if (!Stride || Made.Base.Is != Factor::Kind::Parameter)
        continue;
      if (auto Apart = describeWideStride(*Stride, Made.Size);
          Apart && Named.insert(Made.Base.Spelling).second)
        add(Each.Part, Advice::Kind::Uncoalesced,
            llvm::formatv("'{0}' does not coalesce: neighbouring threads are "
                          "{1} apart",
                          Source.quote(Each.Part), *Apart),
            llvm::formatv("lay '{0}' out, or assign the work, so that "
                          "threadIdx.x steps through neighbouring elements",
                          Made.Base.Spelling.text()),
            Each.Element, *Stride);
    }
  }

  void findSplitPacks() {
    std::set<const CXXRecordDecl *> Told;
    forEachOutsideLambdas(Code.Function.getBody(), [&](const Stmt *Node) {
      const Expr *Object = copiedFromMemory(Node);
      const CXXRecordDecl *Class =
          Object ? Object->getType()->getAsCXXRecordDecl() : nullptr;
      if (!Class || Source.isPlatform(*Class) || !isRunByWarps(Object) ||
          placeOfObject(Object, Code.Context).BaseIsObject)
        return;
      int64_t Size = sizeOf(Object->getType(), Code.Context),
              Wanted = std::min(Size, PackBytes),
              Aligned = Code.Context.getTypeAlignInChars(Object->getType())
                            .getQuantity();
      const TypedefNameDecl *Alias = Class->getTypedefNameForAnonDecl();
      const std::string Named = Alias ? plainName(*Alias) : plainName(*Class);
      if (llvm::isPowerOf2_64(Size) && Size <= 4 * PackBytes &&
          Aligned < Wanted && Told.insert(Class).second)
        add(Object, Advice::Kind::SplitPack,
            llvm::formatv("'{0}' moves in up to {1} accesses, since its type "
                          "has {2} bytes and is aligned to {3}",
                          Source.quote(Object), Size / Aligned, Size, Aligned),
            llvm::formatv("declare '{0}' alignas({1}), if every one of them "
                          "lies at such an address",
                          Named, Wanted),
            Object);
    });
  }

  void findDoubleArithmetic() {
    const Stmt *Block = Code.Function.getBody();
    // A function that reads or keeps a double means to compute in them.
    if (findFirst<Expr>(Block, [&](const Expr *Each) {
          return Each->isGLValue() && isDouble(Each->getType()) &&
                 !Each->isEvaluatable(Code.Context);
        }))
      return;
    if (const Expr *First = findFirst<Expr>(Block, [&](const Expr *Each) {
          return !Code.inLambda(Each) && widensFloat(Each) &&
                 isRunByWarps(Each);
        }))
      add(First, Advice::Kind::DoubleArithmetic,
          llvm::formatv("'{0}' is computed in double, in code that otherwise "
                        "uses float",
                        Source.quote(First)),
          "if float is precise enough, give its constants the suffix f, and "
          "call the functions for float");
  }

private:
  /// Not if it is never evaluated, or by one chosen thread.
  bool isRunByWarps(const Stmt *Node) const {
    for (const Stmt *Outer = nullptr; (Outer = Code.parent(Node));
         Node = Outer) {
      if (isa<UnaryExprOrTypeTraitExpr>(Outer))
        return false;
      const auto *If = dyn_cast<IfStmt>(Outer);
      if (!If || !If->getCond() || Node == bare(If->getCond()))
        continue;
      const bool InThen = Code.encloses(If->getThen(), Node);
      if (std::optional<int64_t> Known =
              constantValue(If->getCond(), Code.Context);
          Known && (*Known != 0) != InThen)
        return false;
      for (const Expr *Test : operandsOf(If->getCond(), BO_LAnd))
        if (const auto *Equal =
                dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
            InThen && Equal && Equal->getOpcode() == BO_EQ &&
            (coordinatesOf(Equal, Code) & ThreadX))
          return false;
    }
    return true;
  }

  bool widensFloat(const Expr *Value) const {
    if (const auto *Call = dyn_cast<CallExpr>(Value))
      return isDouble(Call->getType()) && Call->getDirectCallee() &&
             Source.isPlatform(*Call->getDirectCallee()) &&
             llvm::any_of(Call->arguments(),
                          [](const Expr *Each) {
                            return isFloat(
                                Each->IgnoreParenImpCasts()->getType());
                          }) &&
             !Call->isEvaluatable(Code.Context);
    const auto *Binary = dyn_cast<BinaryOperator>(Value);
    if (const auto *Update = dyn_cast<CompoundAssignOperator>(Value))
      return isFloat(Update->getType()) &&
             isDouble(Update->getComputationResultType()) &&
             !fitsFloat(Update->getRHS());
    if (!Binary || !(Binary->isAdditiveOp() || Binary->isMultiplicativeOp()) ||
        !(isPromoted(Binary->getLHS()) || isPromoted(Binary->getRHS())) ||
        Binary->isEvaluatable(Code.Context))
      return false;
    // nvcc narrows one such operation itself, as the result is the same.
    const auto *Next = dyn_cast_or_null<CastExpr>(Code.parent(Binary));
    return !Next || !isFloat(Next->getType()) ||
           !(fitsFloat(Binary->getLHS()) || fitsFloat(Binary->getRHS()));
  }

  /// Whether it is a constant that a float holds exactly.
  bool fitsFloat(const Expr *Value) const {
    llvm::APFloat Constant(0.0);
    bool Inexact = true;
    if (Value->EvaluateAsFloat(Constant, Code.Context))
      Constant.convert(llvm::APFloat::IEEEsingle(),
                       llvm::RoundingMode::NearestTiesToEven, &Inexact);
    return !Inexact;
  }

  void add(const Expr *At, Advice::Kind About, std::string Text,
           std::string Remedy, const Expr *Accessed = nullptr,
           Polynomial Stride = {}) {
    Found.insert({Source.locate(At->getBeginLoc()),
                  Source.locate(writtenFunction(Code.Function).getLocation()),
                  About, std::move(Text), std::move(Remedy),
                  Accessed ? Source.locate(accessSite(Accessed)) : Location(),
                  std::move(Stride)});
  }

  const Body &Code;
  const SourceText &Source;
  std::set<Advice> &Found;
};

} // namespace

void advise(const Body &Code, std::set<Advice> &Found) {
  Adviser Reader(Code, Found);
  Reader.findUncoalesced();
  Reader.findSplitPacks();
  Reader.findDoubleArithmetic();
}

} // namespace cuahead
