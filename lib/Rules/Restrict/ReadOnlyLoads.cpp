// Where restrict cannot be written, or does nothing:
//   sum += view.data[i];            Particle p = particles[i];
// become
//   sum += __ldg(&view.data[i]);    Particle p =
//   cuahead::read_only(particles[i]);
#include "Analysis/VariableUses.h"
#include "Rules/Rules.h"

using namespace clang;

namespace cuahead {

/// The member, variable or parameter that a pointer was made from.
static const Expr *originOf(const Expr *Pointer) {
  Pointer = Pointer->IgnoreParenCasts();
  if (const auto *Sum = dyn_cast<BinaryOperator>(Pointer);
      Sum && Sum->isAdditiveOp())
    return originOf(Sum->getLHS()->getType()->isPointerType() ? Sum->getLHS()
                                                              : Sum->getRHS());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Pointer)) {
    const Expr *Operand = Unary->getSubExpr()->IgnoreParens();
    if (Unary->getOpcode() == UO_AddrOf && accessedPointer(Operand))
      return originOf(accessedPointer(Operand));
    return Unary->isIncrementDecrementOp() ? originOf(Operand) : nullptr;
  }
  if (Pointer->getType()->isArrayType() && isa<ArraySubscriptExpr>(Pointer))
    return originOf(accessedPointer(Pointer));
  const VarDecl *Local = namedVariable(Pointer);
  if (Local && Local->isLocalVarDecl() && Local->getType()->isPointerType())
    return Local->hasInit() &&
                   !llvm::is_contained(namedVariables(Local->getInit()), Local)
               ? originOf(Local->getInit())
               : nullptr;
  return isa<MemberExpr, DeclRefExpr>(Pointer) ? Pointer : nullptr;
}

static bool hasLdgOverload(QualType Type) {
  if (const auto *Builtin = Type->getAs<BuiltinType>())
    return Builtin->getKind() == BuiltinType::Float ||
           Builtin->getKind() == BuiltinType::Double ||
           (Builtin->isInteger() && !Type->isBooleanType() &&
            !Type->isWideCharType() && !Type->isChar16Type() &&
            !Type->isChar32Type() &&
            Builtin->getKind() != BuiltinType::Int128 &&
            Builtin->getKind() != BuiltinType::UInt128);
  const RecordDecl *Vector = Type->getAsRecordDecl();
  return Vector && Vector->getIdentifier() &&
         llvm::is_contained({"float2", "float4", "double2", "int2", "int4",
                             "uint2", "uint4", "uchar2", "uchar4", "ushort2",
                             "ushort4"},
                            Vector->getName());
}

static bool restrictCannotHelp(const Expr *Origin, const Expr *Load) {
  if (const auto *Member = dyn_cast<MemberExpr>(Origin))
    return Member->getType()->isPointerType();
  const VarDecl *Variable = namedVariable(Origin);
  if (!Variable)
    return false;
  if (isa<ParmVarDecl>(Variable))
    return Variable->getType()->isPointerType() &&
           Load->getType()->isRecordType() && !hasLdgOverload(Load->getType());
  return Variable->hasAttr<CUDADeviceAttr>() &&
         Variable->getType()->isArrayType() &&
         !Variable->hasAttr<CUDAConstantAttr>() &&
         !Variable->hasAttr<CUDASharedAttr>() &&
         !Variable->getType().isConstant(Variable->getASTContext());
}

static bool isHelperArgument(const RuleContext &Context, const Expr *Load) {
  const Stmt *User = Context.parent(Load);
  while (isa_and_nonnull<ImplicitCastExpr, CXXConstructExpr>(User))
    User = Context.parent(User);
  const auto *Call = dyn_cast_or_null<CallExpr>(User);
  return Call && Call->getDirectCallee() &&
         SourceText::isHelper(*Call->getDirectCallee());
}

/// Edits the first and the last token, so that edits between them compose.
static Edits wrap(const RuleContext &Context, const Expr *Load) {
  const SourceText &Source = Context.Source;
  std::optional<Span> Whole = Source.span(Load);
  if (!Whole)
    return {};
  bool Intrinsic = hasLdgOverload(Load->getType()) &&
                   !runsOnHost(Context.Function) &&
                   !Context.Function.isTemplateInstantiation();
  auto Tokens = Source.tokens(*Whole);
  Span First = Tokens.front().second, Last = Tokens.back().second;
  if (First == Last)
    return {};
  return {{First,
           (Intrinsic ? "__ldg(&" : "cuahead::read_only(") +
               Source.text(First).str(),
           !Intrinsic},
          {Last, Source.text(Last).str() + ")"}};
}

void proposeReadOnlyLoads(const RuleContext &Context, Proposals &Found) {
  const SourceText &Source = Context.Source;
  std::map<std::string, Proposal> ByOrigin;
  llvm::DenseSet<const Expr *> Covered;
  forEachOutsideLambdas<Expr>(
      Context.Function.getBody(), [&](const Expr *Access) {
        const Expr *Pointer = accessedPointer(Access);
        if (!Pointer || !Pointer->getType()->isPointerType())
          return;
        const Expr *Origin = originOf(Pointer);
        const Expr *Load =
            outermostPart(Access, Context.Parents)->IgnoreParens();
        QualType Type = Load->getType();
        if (!Origin || !restrictCannotHelp(Origin, Load) ||
            !isOnlyRead(Load, Context.Parents) || Type.isVolatileQualified() ||
            Type->isArrayType() || holdsPointers(Type) ||
            !Type.isTriviallyCopyableType(Source.Context) ||
            Load->refersToBitField() || isPackedMember(Load) ||
            isHelperArgument(Context, Load) ||
            isa<ConditionalOperator>(Context.parent(Load)) ||
            !Covered.insert(Load).second)
          return;
        Edits Wrapping = wrap(Context, Load);
        if (Wrapping.empty())
          return;
        std::string Spelling = Source.quote(Origin);
        auto [Entry, New] = ByOrigin.try_emplace(Spelling);
        Proposal &Offer = Entry->second;
        if (New) {
          Offer = Context.propose(Rule::Restrict, Load->getBeginLoc(),
                                  Load->getSourceRange(),
                                  "loads through " + Spelling, Load);
          Offer.Message =
              "load through '" + Spelling + "' with the read-only cache";
          Offer.Needs = Benefit::MoreReadOnlyLoads;
        }
        llvm::append_range(Offer.Changes, Wrapping);
        Offer.Claims.push_back(
            {ClaimKind::ReadOnly, {}, Source.locate(accessSite(Access))});
      });
  llvm::append_range(Found, llvm::make_second_range(ByOrigin));
}

} // namespace cuahead
