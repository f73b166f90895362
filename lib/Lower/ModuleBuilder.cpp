#include "Lower/ModuleBuilder.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Instances.h"
#include "Lower/Lowering.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuahead {
namespace {

/// Members past this many are not told apart, and count as unknown pointers.
constexpr size_t MaxRoots = 128;
/// The pointers of a longer array count as one.
constexpr int64_t MaxSeparatePointers = 16;

void findRoots(QualType Type, const Root &Place, const ASTContext &Context,
               std::vector<Root> &Roots) {
  if (!holdsPointers(Type))
    return;
  auto Descend = [&](QualType Inner, int64_t Offset, const Twine &Suffix) {
    if (Roots.size() >= MaxRoots)
      return;
    Root Member = Place;
    Member.Offset += Offset;
    Member.Spelling = Name((Place.Spelling.text() + Suffix).str());
    findRoots(Inner, Member, Context, Roots);
  };
  if (Type->isPointerType() || Type->isReferenceType()) {
    Roots.push_back(Place);
    Roots.back().Restrict = Type.isRestrictQualified();
  } else if (Context.getBaseElementType(Type)->isPointerType() &&
             sizeOf(Type, Context) > MaxSeparatePointers * PointerSize) {
    Roots.push_back(Place);
    Roots.back().Count = sizeOf(Type, Context) / PointerSize;
  } else if (const auto *Array = Context.getAsConstantArrayType(Type)) {
    QualType Element = Array->getElementType();
    for (int64_t Index = 0; Index < Array->getSExtSize(); ++Index)
      Descend(Element, Index * sizeOf(Element, Context),
              "[" + Twine(Index) + "]");
  } else if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl()) {
    if (!Class->isCompleteDefinition() || Class->isUnion())
      return;
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Base.isVirtual())
        Descend(Base.getType(),
                Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                    .getQuantity(),
                "");
    for (const FieldDecl *Field : Class->fields())
      Descend(Field->getType(), fieldOffset(*Field), "." + Field->getName());
  }
}

bool isAlwaysRestrict(const ParmVarDecl &Parameter, const SourceText &Source) {
  if (!Parameter.getType().isLocalRestrictQualified() ||
      Source.isSystem(Parameter) || Source.hasAlternative(Parameter))
    return false;
  Span Written = Source.extent(Parameter.getSourceRange());
  return !Source.mayDiffer(Written) && !Source.holdsDirective(Written);
}

bool hasOtherRestrict(const FunctionDecl &Definition,
                      const SourceText &Source) {
  auto MayBeOne = [&](const Decl *Each) {
    const auto *Pointer = dyn_cast<VarDecl>(Each);
    QualType Target =
        Pointer ? Pointer->getType()->getPointeeType() : QualType();
    if (Target.isNull() || Target.isConstQualified())
      return false;
    if (Pointer->getType().isRestrictQualified())
      return !isa<ParmVarDecl>(Pointer) ||
             !Definition.hasAttr<CUDAGlobalAttr>();
    return Pointer->getBeginLoc().isValid() &&
           Pointer->getLocation().isValid() &&
           Source.mayDiffer(
               Source.extent({Pointer->getBeginLoc(), Pointer->getLocation()}));
  };
  return llvm::any_of(Definition.parameters(), MayBeOne) ||
         llvm::any_of(Definition.decls(), MayBeOne);
}

Role roleOf(const FunctionDecl &Function) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    return Constructor->isCopyConstructor()   ? Role::CopyConstructor
           : Constructor->isMoveConstructor() ? Role::MoveConstructor
                                              : Role::Constructor;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Method && Method->isCopyAssignmentOperator())
    return Role::CopyAssignment;
  if (Method && Method->isMoveAssignmentOperator())
    return Role::MoveAssignment;
  return isa<CXXDestructorDecl>(Function) ? Role::Destructor : Role::Plain;
}

Arity arityOf(const FunctionDecl &Function) {
  if (Function.isVariadic() || Function.getPrimaryTemplate() ||
      isa<CXXConstructorDecl>(Function) ||
      llvm::any_of(writtenFunction(Function).parameters(),
                   std::mem_fn(&ParmVarDecl::isParameterPack)))
    return {};
  // Another declaration of a function, or a method that this one overrides, may
  // have defaults.
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  unsigned Least =
      Method ? Method->getMostRecentDecl()->getMinRequiredExplicitArguments()
             : 0;
  if (Method)
    for (const CXXMethodDecl *Base : Method->overridden_methods())
      Least = std::min(Least, arityOf(*Base).Least);
  return {Least, Function.getNumParams()};
}

} // namespace

/// The objects of a class with two polymorphic bases escape, so one chain will
/// do.
static const CXXMethodDecl &firstOverridden(const CXXMethodDecl &Method) {
  return Method.size_overridden_methods()
             ? firstOverridden(**Method.begin_overridden_methods())
             : Method;
}

Name vtableSlot(const CXXMethodDecl &Method) {
  return linkageSymbol(firstOverridden(Method));
}

Function ModuleBuilder::describe(const FunctionDecl &Definition) {
  Function Described;
  Described.Spelling = Name(plainName(Definition));
  Described.Identifier = Name(Definition.getNameAsString());
  Described.Where = Source.locate(writtenFunction(Definition).getLocation());
  Described.System =
      Source.isSystem(Definition) || SourceText::isHelper(Definition);
  Described.Kernel = Definition.hasAttr<CUDAGlobalAttr>();
  Described.OnHost = runsOnHost(Definition);
  Described.OnDevice = runsOnDevice(Definition);
  Described.Exposed = Definition.hasAttr<ConstructorAttr>() ||
                      Definition.hasAttr<DestructorAttr>();
  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  if (Method && Method->isVirtual()) {
    Described.Slot = vtableSlot(*Method);
    Described.OverridesLibrary = Source.isSystem(firstOverridden(*Method));
  }
  if (Method && Method->isInstance())
    Described.Class = Layouts.keyOf(*Method->getParent());
  Described.Serves = roleOf(Definition);
  Described.Defaulted = Definition.isDefaulted();
  if (!Described.System) {
    Described.Takes = arityOf(Definition);
    Described.Visibility = reachOf(writtenFunction(Definition), Source);
    Described.Instantiators = instantiatorsOf(Definition, Source);
    Described.Instance = linkageSymbol(Definition);
    Described.HasOtherRestrict =
        Described.OnDevice && hasOtherRestrict(Definition, Source);
    if (Definition.isExternallyVisible()) {
      Described.Symbol = Described.Instance;
      Described.Optional = isOptional(Definition, Source);
    }
  }
  const ASTContext &Context = Source.Context;
  if (Method && Method->isInstance())
    Described.Roots.push_back({Name("this"), Described.Where, ThisRegister});
  for (auto [Index, Declared] : llvm::enumerate(Definition.parameters())) {
    QualType Type = Declared->getType();
    Name Spelling(Declared->getName());
    const FunctionDecl &Written = writtenFunction(Definition);
    SourceLocation Place = Index < Written.getNumParams()
                               ? Written.getParamDecl(Index)->getLocation()
                               : Declared->getLocation();
    Described.Parameters.push_back(
        {Spelling, sizeOf(Type, Context), isAggregate(Type),
         Type->isPointerType() || Type->isReferenceType()});
    if (Described.Kernel)
      Layouts.disownTargets(Type);
    if (Described.Kernel || (Described.OnDevice && !Described.System))
      findRoots(Type,
                {Spelling, Source.locate(Place),
                 FirstParameterRegister + static_cast<Register>(Index), 0, 1,
                 false, isAlwaysRestrict(*Declared, Source)},
                Context, Described.Roots);
  }
  return Described;
}

int ModuleBuilder::enqueue(const FunctionDecl &Definition, bool FromDevice) {
  auto [Entry, New] = Indices.try_emplace(&Definition, Functions.size());
  if (New) {
    Functions.push_back(describe(Definition));
    Queue.emplace_back(&Definition, FromDevice);
  }
  return Entry->second;
}

int ModuleBuilder::follow(const FunctionDecl &Callee, bool FromDevice) {
  const FunctionDecl *Definition = nullptr;
  if (!Callee.hasBody(Definition) || !Definition->getBody() ||
      Definition->isDependentContext()) {
    Layouts.noteUndefined(Callee);
    return -1;
  }
  if (!FromDevice && !Indices.contains(Definition) &&
      Source.isSystem(*Definition) &&
      isAlgorithmLibrary(plainName(*Definition))) {
    exposeCallbacks(*Definition);
    return -1;
  }
  return enqueue(*Definition, FromDevice);
}

void ModuleBuilder::exposeCallbacks(const FunctionDecl &Callee) {
  std::vector<const FunctionDecl *> Pending;
  auto Note = [&](const Decl *Used) {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Used);
    if (Function && Function->hasBody(Function) &&
        Searched.insert(Function).second)
      Pending.push_back(Function);
  };
  auto Search = [&](const Stmt *Node) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(Node))
      Note(Use->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Note(Member->getMemberDecl());
    else if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node)) {
      Note(Construct->getConstructor());
      Note(Construct->getConstructor()->getParent()->getDestructor());
    }
  };
  for (Note(&Callee); !Pending.empty();) {
    const FunctionDecl *Function = Pending.back();
    Pending.pop_back();
    if (Function->isDependentContext())
      continue;
    if (!Source.isSystem(*Function)) {
      Functions[enqueue(*Function, runsOnDevice(*Function))].Exposed = true;
    } else if (Function->isTemplateInstantiation() ||
               !Source.isPlatform(*Function)) {
      forEach(Function->getBody(), Search);
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
        for (const CXXCtorInitializer *Initializer : Constructor->inits())
          forEach(Initializer->getInit(), Search);
    }
  }
}

std::optional<ApiModel> ModuleBuilder::modelOf(const FunctionDecl &Callee) {
  auto [Entry, New] = Models.try_emplace(&Callee);
  if (New)
    Entry->second = cuahead::modelOf(Callee, Source);
  return Entry->second;
}

bool ModuleBuilder::mayBehaveOtherwise(QualType Type) {
  const CXXRecordDecl *Class =
      Source.Context.getBaseElementType(Type)->getAsCXXRecordDecl();
  if (!Class)
    return false;
  auto [Entry, New] = Unsettled.try_emplace(Class);
  if (New)
    Entry->second = cuahead::mayBehaveOtherwise(*Class, Source);
  return Entry->second;
}

Name ModuleBuilder::symbolOf(const VarDecl &Global) {
  Name &Symbol = Symbols[Global.getCanonicalDecl()];
  if (!Symbol) {
    Symbol = linkageSymbol(Global);
    if (!Global.isExternallyVisible())
      Symbol = Name(Unit.str() + "|" + Symbol.str());
  }
  return Symbol;
}

void ModuleBuilder::lowerQueued() {
  for (; !Queue.empty(); Queue.pop_front()) {
    auto [Definition, FromDevice] = Queue.front();
    Lowering(*this, Functions[Indices[Definition]], FromDevice)
        .lowerFunction(*Definition);
  }
}

void ModuleBuilder::lowerGlobals(ArrayRef<const VarDecl *> Globals) {
  std::vector<const VarDecl *> Constant, Dynamic;
  for (const VarDecl *Global : Globals) {
    auto Add = [&](StringRef Prefix) -> Function & {
      return Functions.emplace_back(
          Function{.Spelling = Name(Prefix.str() + Global->getNameAsString()),
                   .Where = Source.locate(Global->getLocation()),
                   .OnHost = true});
    };
    // What an entry point touches holds everything that any thread stored.
    if (Global->getTLSKind() != VarDecl::TLS_None ||
        Source.Inactive.isThreadPrivate(Global->getName())) {
      Function &Late = Add("");
      Late.Exposed = true;
      Lowering(*this, Late, false).lowerThreadLocal(*Global);
    }
    if (Global->hasInit() &&
        (Global->hasConstantInitialization() || !Global->isStaticLocal()))
      (Global->hasConstantInitialization() ? Constant : Dynamic)
          .push_back(Global);
    if (Global->getType().isDestructedType()) {
      Function &Destruction = Add("~");
      Destruction.AtExit = true;
      Lowering(*this, Destruction, false).lowerDestruction(*Global);
    }
  }
  Lowering(*this, Functions[0], false).lowerGlobals(Constant);
  Lowering(*this, Functions[1], false).lowerGlobals(Dynamic);
}

Module ModuleBuilder::build(const UserDeclarations &Declared) {
  Functions.resize(2, {.OnHost = true});
  GlobalsNamed = Declared.GlobalsNamed;
  for (const FunctionDecl *Definition : Declared.Functions)
    Named.emplace(Name(Definition->getNameAsString()), Definition);
  // Device code comes first, so that the library code that it shares with the
  // host is followed in full.
  for (bool Device : {true, false}) {
    for (const FunctionDecl *Definition : Declared.Functions)
      if (runsOnDevice(*Definition) == Device)
        enqueue(*Definition, Device);
    lowerQueued();
  }
  lowerGlobals(Declared.Globals);
  lowerQueued();

  Module Built;
  Built.ForDevice = Source.Context.getLangOpts().CUDAIsDevice;
  Built.Functions.assign(std::make_move_iterator(Functions.begin()),
                         std::make_move_iterator(Functions.end()));
  for (const VarDecl *Global : Declared.Globals)
    Built.Globals.push_back(
        {symbolOf(*Global), Name(Global->getName()), reachOf(*Global, Source),
         pointsToNumbers(Global->getType(), Source.Context)});
  Built.DeviceClasses = std::move(DeviceClasses);
  Built.HidesOverriders = HidesOverriders;
  Built.Parts = std::move(Layouts.Parts);
  llvm::append_range(Built.Classes, llvm::make_second_range(Layouts.Classes));
  return Built;
}

} // namespace cuahead
