// Loads and stores: of locals they change cells, and otherwise they are steps.
#include "Analysis/Functions.h"
#include "Rules/Directives.h"
#include "Rules/Warnings/Tracer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cuahead::warnings {

static constexpr int64_t MaxElements = 16;
static constexpr unsigned MaxUpdateDepth = 6;
/// No instruction needs more of its address.
static constexpr int64_t MaxAlignment = 16;

int64_t Tracer::offsetOf(const FieldDecl &Field) const {
  return Context.toCharUnitsFromBits(Context.getFieldOffset(&Field))
      .getQuantity();
}

bool Tracer::forEachLeaf(QualType Type, LeafVisitor Visit, int64_t Offset,
                         const FieldDecl *Field) const {
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
    QualType Element = Array->getElementType();
    bool Whole = Array->getSExtSize() <= MaxElements;
    for (int64_t Index = 0; Whole && Index < Array->getSExtSize(); ++Index)
      Whole = forEachLeaf(Element, Visit,
                          Offset + Index * sizeOf(Element, Context));
    return Whole;
  }
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class) {
    if (!Type->isScalarType() && !Type->isReferenceType())
      return false;
    Visit(Offset, Type, Field);
    return true;
  }
  if (!Class->hasDefinition() || Class->isUnion() || Class->getNumVBases())
    return false;
  bool Whole = true;
  for (const CXXBaseSpecifier &Base : Class->bases())
    Whole &= forEachLeaf(
        Base.getType(), Visit,
        Offset + Context.getASTRecordLayout(Class)
                     .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                     .getQuantity());
  for (const FieldDecl *Member : Class->fields())
    Whole &= !Member->isBitField() &&
             forEachLeaf(Member->getType(), Visit, Offset + offsetOf(*Member),
                         Member);
  return Whole;
}

Held Tracer::moved(Held Address, TermId Index, int64_t Scale) {
  Address.Number = Numbers.make(
      {Term::Kind::Add, Address.Number,
       Numbers.make({Term::Kind::Multiply, Index, Numbers.constant(Scale)})});
  return Address;
}

Held Tracer::addBuffer(Buffer Described) {
  BufferId Id = Made.Buffers.size();
  Made.Buffers.push_back(Described);
  Writes.push_back(0);
  return {Numbers.make({.Is = Term::Kind::Start, .Number = Id}), 0, Id};
}

void Tracer::bindParameters() {
  for (auto [Position, Parameter] : llvm::enumerate(Kernel.parameters())) {
    Held Address = frame().Variables[Parameter] = Memory.allocate();
    const bool Whole = !Parameter->getType()->isRecordType();
    forEachLeaf(Parameter->getType(), [&](int64_t Offset, QualType Type,
                                          const FieldDecl *Field) {
      std::string Spelling = Parameter->getNameAsString();
      if (Field)
        Spelling += "." + Field->getNameAsString();
      Held Value;
      if (Type->isPointerType() || Type->isReferenceType()) {
        Value = addBuffer({Name(Spelling), Position, Offset});
      } else {
        Value.Number = Numbers.make(
            {.Is = Term::Kind::Argument,
             .Number = static_cast<int64_t>(Made.Arguments.size()),
             .Bits = static_cast<uint8_t>(Type->isBooleanType() ? 1 : 64)});
        Made.Arguments.push_back(Whole && Type->isIntegralOrEnumerationType()
                                     ? Name(Spelling)
                                     : Name());
      }
      if (Whole)
        bind(*Parameter, Value);
      else
        initialize(moved(Address, Offset), Type, Value, Field, nullptr);
    });
  }
}

Held Tracer::addressOfGlobal(const VarDecl &Variable) {
  const bool Shared = Variable.hasAttr<CUDASharedAttr>();
  // All the `extern __shared__` arrays are one.
  auto [Entry, New] = Globals.try_emplace(
      Shared && Variable.hasExternalStorage() ? nullptr
                                              : Variable.getCanonicalDecl());
  if (!New)
    return Entry->second;
  using enum Term::Kind;
  Term::Kind BuiltIn = llvm::StringSwitch<Term::Kind>(Variable.getName())
                           .Case("threadIdx", ThreadIndex)
                           .Case("blockIdx", BlockIndex)
                           .Case("blockDim", BlockSize)
                           .Case("gridDim", GridSize)
                           .Default(Unknown);
  if (BuiltIn == Unknown || !Source.isPlatform(Variable))
    return Entry->second = addBuffer(
               {.Spelling = Name(Variable.getName()),
                .Alignment = Context.getDeclAlign(&Variable).getQuantity(),
                .Shared = Shared});
  Held Address = Memory.allocate();
  BuiltIns[Address.Local] = BuiltIn;
  return Entry->second = Address;
}

const Tracer::Frame &Tracer::usersFrame() const {
  return *llvm::find_if(llvm::reverse(Frames), std::mem_fn(&Frame::IsUsers));
}

const Stmt *Tracer::inUsersCode(const Stmt *Node) const {
  for (const Frame &Each : llvm::reverse(Frames)) {
    if (Each.IsUsers)
      break;
    Node = Each.Call;
  }
  return Node ? Node : Kernel.getBody();
}

SiteId Tracer::addSite(const void *Key, llvm::function_ref<Site()> Describe,
                       const Frame &Owner) {
  auto [Entry, New] = Sites.try_emplace(Key, Made.Sites.size());
  if (!New)
    return Entry->second;
  Site &Added = Made.Sites.emplace_back(Describe());
  const FunctionDecl &Written = writtenFunction(*Owner.Function);
  Added.Function = Name(plainName(*Owner.Function));
  Added.FunctionWhere = Source.locate(Written.getLocation());
  Added.FunctionStart = definitionStart(Source, Written);
  std::vector<const Stmt *> Governing;
  if (Owner.Statement)
    Governing.push_back(Owner.Statement);
  for (const Jumps &Outer : llvm::reverse(Owner.Around))
    Governing.push_back(Outer.Of);
  Added.Comments = directivesOver(Source, *Owner.Function, Governing);
  readDirectives(Source, Added.Where, Added.Comments);
  return Entry->second;
}

SiteId Tracer::siteOf(const Expr *Node) {
  const Stmt *Own = inUsersCode(Node);
  auto Describe = [&] {
    return Site{Name(Source.quote(Own)), Source.locate(Own->getBeginLoc()),
                Source.extent(Own->getSourceRange())};
  };
  return addSite(Own, Describe, usersFrame());
}

SiteId Tracer::siteOf(const ValueDecl &Holder) {
  auto Describe = [&] {
    return Site{Name(Holder.getName()), Source.locate(Holder.getLocation()),
                Source.extent(Holder.getLocation())};
  };
  return addSite(&Holder, Describe,
                 isa<FieldDecl>(Holder) ? Frames.front() : usersFrame());
}

Step &Tracer::emit(Step::Kind Does, const Stmt *At) {
  Made.Steps.push_back(
      {Does, Source.locate(inUsersCode(At)->getBeginLoc()), Memory.guard()});
  if (Does == Step::Kind::Barrier || Does == Step::Kind::GridBarrier)
    BeforeBarrier = Made.Steps.size();
  return Made.Steps.back();
}

Step &Tracer::access(Step::Kind Does, const Held &Address, QualType Type,
                     const Expr *At) {
  Step &Added = emit(Does, At);
  Added.Address = Address.Number;
  Added.Into = Address.Into;
  Added.Through = Address.Through;
  if (Added.writes())
    ++Writes[Address.Into];
  for (PromiseId Id : Made.promisesOf(Added))
    if (OfMembers.contains(Id))
      Made.Promises[Id].End = Made.Steps.size();
  if (!Address.Into || !sizeOf(Type, Context))
    return Added;
  int64_t Alignment = Context.getTypeAlignInChars(Type).getQuantity();
  if (Alignment > 1 && (Address.Recast || Type->isRecordType()) &&
      !isPackedMember(At)) {
    Added.Alignment = std::min(Alignment, MaxAlignment);
    Added.Named = siteOf(At);
  }
  return Added;
}

Held Tracer::load(const Held &Address, QualType Type, const Expr *At) {
  if (auto BuiltIn = BuiltIns.find(Address.Local); BuiltIn != BuiltIns.end()) {
    for (int64_t Axis = 0; Axis < 3; ++Axis)
      if (Numbers.constantOf(Address.Number) == Axis * DimensionSize)
        return {Numbers.make({.Is = BuiltIn->second, .Number = Axis})};
    return unknown();
  }
  if (Address.Local)
    return Memory.read(Address, sizeOf(Type, Context));
  if (Type.isVolatileQualified()) {
    access(Step::Kind::Observe, Address, Type, At);
    return unknown();
  }
  access(Step::Kind::Read, Address, Type, At);
  TermId Value = Numbers.make({.Is = Term::Kind::Load,
                               .A = Address.Number,
                               .B = Numbers.constant(Writes[Address.Into]),
                               .Number = Address.Into});
  Reads[Value] = Made.Steps.size() - 1;
  return {Value};
}

/// Only by operations that give another result if they are repeated.
bool Tracer::isMadeFromLoad(TermId Value, TermId Address,
                            unsigned Depth) const {
  using enum Term::Kind;
  const Term &Outer = Numbers[Value];
  if (Outer.Is == Load)
    return Depth > 0 && Outer.A == Address &&
           Reads.lookup(Value) >= BeforeBarrier;
  if (Outer.Is == Convert)
    return isMadeFromLoad(Outer.A, Address, Depth);
  return Depth < MaxUpdateDepth &&
         llvm::is_contained({Real, Add, Subtract, Multiply, Divide, Xor,
                             ShiftLeft, ShiftRight},
                            Outer.Is) &&
         (isMadeFromLoad(Outer.A, Address, Depth + 1) ||
          isMadeFromLoad(Outer.B, Address, Depth + 1));
}

void Tracer::markUpdate(const Expr *At, std::optional<TermId> Mask) {
  Step &Last = Made.Steps.back();
  Last.Updates = true;
  Last.Mask = Mask;
  Last.Named = siteOf(At);
}

void Tracer::store(const Held &Address, QualType Type, const Held &Value,
                   const Expr *At) {
  if (Address.Local)
    return Memory.write(Address, sizeOf(Type, Context), Value);
  Memory.escape(Value);
  access(Type.isVolatileQualified() ? Step::Kind::Signal : Step::Kind::Write,
         Address, Type, At);
  if (!Value.Local && isMadeFromLoad(Value.Number, Address.Number, 0))
    markUpdate(At);
}

void Tracer::initialize(const Held &Address, QualType Type, Held Value,
                        const ValueDecl *Holder, const Expr *At) {
  if (isObject(Type))
    return copy(Address, Value, Type, At, At);
  if (Holder && Holder->getType().isRestrictQualified() &&
      Holder->getType()->isPointerType() && Holder->getIdentifier() &&
      isUsers(*Holder) && Address.Local && Value.Into)
    Value = promised(Address, Value, *Holder);
  store(Address, Type, Value, At);
}

void Tracer::copy(const Held &To, const Held &From, QualType Type,
                  const Expr *Target, const Expr *Origin) {
  if (!From.Local)
    access(Step::Kind::Read, From, Type, Origin);
  if (!To.Local) {
    for (const Cell &Each : Memory.cellsOf(From))
      Memory.escape(Each.Value);
    access(Step::Kind::Write, To, Type, Target);
    return;
  }
  auto CopyLeaf = [&](int64_t Offset, QualType Leaf, const FieldDecl *Field) {
    initialize(moved(To, Offset), Leaf, load(moved(From, Offset), Leaf, Origin),
               Field, Target);
  };
  if (From.Local && forEachLeaf(Type, [](auto...) {})) {
    forEachLeaf(Type, CopyLeaf);
    return;
  }
  // Bytes are copied as they are, and those from a buffer are not known.
  Memory.write(To, sizeOf(Type, Context), unknown());
  std::optional<int64_t> Start = Numbers.constantOf(From.Number);
  for (const Cell &Each : Memory.cellsOf(From))
    if (!Start)
      Memory.escape(Each.Value);
    else if (Each.Offset >= *Start &&
             Each.Offset + Each.Size <= *Start + sizeOf(Type, Context))
      Memory.write(
          moved(To, Each.Offset - *Start), Each.Size,
          Memory.read({Numbers.constant(Each.Offset), From.Local}, Each.Size));
}

void Tracer::clobber(const Held &Address) {
  if (Address.Local) {
    for (const Cell &Each : Memory.cellsOf(Address))
      ++Writes[Each.Value.Into];
    Memory.forget(Address);
  } else {
    ++Writes[Address.Into];
  }
}

Held Tracer::promised(const Held &Address, Held Pointer,
                      const ValueDecl &Holder) {
  PromiseId &Current = Holders[{Address.Local, Address.Number}];
  if (llvm::is_contained(Made.promisesFrom(Pointer.Through), Current))
    return Pointer;
  // Another pointer's value ends the promise that it made of its last one.
  llvm::erase(Scoped, std::pair(Address.Local, Current));
  OfMembers.erase(Current);
  Current = Made.Promises.size();
  unsigned Now = Made.Steps.size();
  Made.Promises.push_back({siteOf(Holder), Pointer.Through, Now, Now});
  // A kernel's parameters are bound before its first statement.
  if (!isa<FieldDecl>(Holder) || !Frames.front().Statement)
    Scoped.emplace_back(Address.Local, Current);
  else
    OfMembers.insert(Current);
  Pointer.Through = Current;
  return Pointer;
}

void Tracer::release(LocalId First) {
  Memory.release(First);
  llvm::erase_if(Scoped, [&](std::pair<LocalId, PromiseId> Each) {
    Made.Promises[Each.second].End = Made.Steps.size();
    return Each.first >= First;
  });
}

} // namespace cuahead::warnings
