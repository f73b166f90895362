// Where restrict cannot be written, or does nothing:
//   sum += view.data[i];            Particle p = particles[i];
// become
//   sum += __ldg(&view.data[i]);    Particle p =
//   cuahead::read_only(particles[i]);
#include "Analysis/Constants.h"
#include "Analysis/Pointer.h"
#include "Analysis/Use.h"
#include "Rules/Context.h"
#include "Rules/Restrict/Restrict.h"

using namespace clang;

namespace cuahead {

/// The member, variable or parameter that a pointer was made from.
static const Expr *originOf(const Expr *Pointer, const ASTContext &Context) {
  const Expr *Base = placeOfPointer(Pointer, Context).Base;
  const VarDecl *Local = stepBack(Base).Variable;
  if (Local && Local->isLocalVarDecl() && Local->getType()->isPointerType())
    return Local->hasInit() && !namedVariables(Local->getInit()).contains(Local)
               ? originOf(Local->getInit(), Context)
               : nullptr;
  if (Local && isa<UnaryOperator>(Base))
    return assignedBy(Base)->IgnoreParens();
  return isa<MemberExpr, DeclRefExpr>(Base) ? Base : nullptr;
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
  const Stmt *User = Context.Code.parent(Load);
  while (isa_and_nonnull<ImplicitCastExpr, CXXConstructExpr>(User))
    User = Context.Code.parent(User);
  const auto *Call = dyn_cast_or_null<CallExpr>(User);
  return Call && Call->getDirectCallee() &&
         SourceText::isHelper(*Call->getDirectCallee());
}

/// Whether another build may put something else where its `__device__` stands.
static bool mayLeaveDevice(const NamedDecl &Named, const SourceText &Source) {
  const auto *Space = Named.getAttr<CUDADeviceAttr>();
  return Space && (Source.hasAlternative(Named) ||
                   comesFromConfigurableMacro(Space->getLocation(), Source));
}

/// Edits the first and the last token, so that edits between them compose.
static Edits wrap(const RuleContext &Context, const Expr *Load) {
  const SourceText &Source = Context.Source;
  std::optional<Span> Whole = Source.span(Load);
  if (!Whole || Context.Code.mayRunAtCompileTime() ||
      comesFromConfigurableMacro(Load->getExprLoc(), Source) ||
      comesFromConfigurableMacro(Load->getEndLoc(), Source) ||
      Context.Code.mayBeIterator(Load) || Context.Code.findFragment(Load))
    return {};
  bool Intrinsic = hasLdgOverload(Load->getType()) &&
                   !runsOnHost(Context.Code.Function) &&
                   !mayLeaveDevice(Context.Code.Function, Source) &&
                   !Context.Code.Function.isTemplateInstantiation() &&
                   certaintyOfType(Load, Source) != Certainty::PerBuild;
  auto Tokens = Source.tokens(*Whole);
  Span First = Tokens.front().second, Last = Tokens.back().second;
  if (First == Last)
    return {};
  return {{First, (Intrinsic ? "__ldg(&" : "cuahead::read_only(") + Text(First),
           !Intrinsic},
          {Last, Text(Last) + ")"}};
}

void proposeReadOnlyLoads(RuleContext &Context) {
  const SourceText &Source = Context.Source;
  std::map<std::string, Rewrite *> ByOrigin;
  llvm::DenseSet<const Expr *> Covered;
  forEachOutsideLambdas<Expr>(
      Context.Code.Function.getBody(), [&](const Expr *Access) {
        const Expr *Pointer = accessedPointer(Access);
        if (!Pointer || !Pointer->getType()->isPointerType())
          return;
        const Expr *Origin = originOf(Pointer, Source.Context);
        const Expr *Load = Context.Code.outermostPart(Access);
        QualType Type = Load->getType();
        if (!Origin || !restrictCannotHelp(Origin, Load) ||
            !isRead(Load, Context.Code) || Type.isVolatileQualified() ||
            Type->isArrayType() || holdsPointers(Type) ||
            !Type.isTriviallyCopyableType(Source.Context) ||
            Load->refersToBitField() || Context.Code.mayBePacked(Load) ||
            isHelperArgument(Context, Load) ||
            isa<ConditionalOperator>(Context.Code.parent(Load)) ||
            !Covered.insert(Load).second)
          return;
        if (const VarDecl *Array = namedVariable(Origin);
            Array && mayLeaveDevice(*Array, Source))
          return;
        Edits Wrapping = wrap(Context, Load);
        if (Wrapping.empty())
          return;
        std::string Spelling = Source.quote(Origin);
        Rewrite *&Made = ByOrigin[Spelling];
        if (!Made)
          Made = &Context
                      .propose(Load->getBeginLoc(), Load->getSourceRange(),
                               "loads through " + Spelling, Load)
                      .Content.emplace<Rewrite>(
                          Rewrite{.Message = "load through '" + Spelling +
                                             "' with the read-only cache",
                                  .MustShow = Benefit::MoreReadOnlyLoads});
        llvm::append_range(Made->Changes, Wrapping);
        Made->Claims.push_back(
            {ClaimKind::ReadOnly, {}, Source.locate(accessSite(Access))});
      });
}

} // namespace cuahead
