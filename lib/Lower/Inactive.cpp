// What text that other builds and instances compile could do to the function
// around it.
#include "Analysis/Alternatives.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Instances.h"
#include "Analysis/Redirection.h"
#include "Analysis/Unsettled.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead {

using llvm::SaveAndRestore;

bool Lowering::lowerMentions(SourceLocation Place) {
  if (Pending.empty() || Place.isInvalid())
    return false;
  unsigned Offset = Source.extent(Place).Begin;
  ArrayRef<Mention> Due = Pending.take_while(
      [&](const Mention &Each) { return Each.ActsAt <= Offset; });
  Pending = Pending.drop_front(Due.size());
  bool NamedVariable = false;
  for (const Mention &Found : Due) {
    if (Found.IsLabel || NamedLabels.contains(&Found))
      place(labelOf(&Found));
    NamedVariable |= lowerMention(Found);
  }
  for (const Mention &Found : Due)
    followSkippedLaunch(Found);
  return NamedVariable;
}

void Lowering::branchToSkipped(
    llvm::function_ref<bool(const Mention &)> Matches) {
  for (const Mention &Found : Uncompiled)
    if (Matches(Found))
      branch(labelOf(&Found));
}

void Lowering::lowerMentionedCall(const Mention &Found) {
  StringRef Word = Found.Identifier.text();
  std::string Description =
      "'" + Word.str() + "' in code that is not compiled here";
  bool OwnFunction = llvm::any_of(
      Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Word)),
      [&](const NamedDecl *Each) {
        return Each->getAsFunction() && !Source.isPlatform(*Each) &&
               !Builder.modelOf(*Each->getAsFunction());
      });
  std::optional<ApiModel> Model =
      OwnFunction || Builder.Named.contains(Found.Identifier) ? std::nullopt
                                                              : apiModel(Word);
  if (!Model && FromDevice && followSkippedCall(Found))
    return;
  if (!Model || Model->Causes)
    cause(Model ? *Model->Causes : Event::Unrecognised, Description);
  // On the device, these change what they are given.
  else if (FromDevice &&
           (Word.starts_with("cudaMem") || Model->Effect == Behaviour::Release))
    cause(Event::Unrecognised, Description);
  else if (Model->Effect == Behaviour::Atomic)
    cause(Found.Loops ? Event::Wait : Event::Exchange, Description);
}

/// Those that text may call on an object without naming them, assignment aside.
static std::vector<const FunctionDecl *>
operatorsOn(QualType Type,
            const std::multimap<Name, const FunctionDecl *> &Named) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  std::vector<const FunctionDecl *> Found;
  for (auto Each = Named.lower_bound(Name("operator"));
       Class && Each != Named.end() &&
       Each->first.text().starts_with("operator");
       ++Each) {
    const FunctionDecl &Code = *Each->second;
    // The proof finds those of a class with pointers by the object that
    // escapes.
    bool IsOwn = Code.getParent() == Class &&
                 (Class->isLambda() || !holdsPointers(Type));
    if (!Code.getIdentifier() && runsOnHost(Code) &&
        (IsOwn ||
         llvm::any_of(Code.parameters(), [&](const ParmVarDecl *Operand) {
           return Code.getOverloadedOperator() != OO_Equal &&
                  Operand->getType()
                          .getNonReferenceType()
                          ->getAsCXXRecordDecl() == Class;
         })))
      Found.push_back(&Code);
  }
  return Found;
}

/// Whether the variable may have got, or given away, a pointer.
bool Lowering::lowerMentionedVariable(const Mention &Found,
                                      const VarDecl &Variable) {
  QualType Type = Variable.getType().getNonReferenceType();
  QualType Element(Type->getPointeeOrArrayElementType(), 0);
  if (Found.Harmless &&
      (FromDevice || Element == Type || !mayHoldAddresses(Element, Context))) {
    if (FromDevice && Type->isPointerType())
      produce(
          Op::Load,
          {produce(Op::Derive, {produce(Op::Load, {variableAddress(Variable)},
                                        PointerSize)})},
          1);
    return false;
  }
  // A copy may read the addresses that it points to, or replace them.
  if (Found.Harmless) {
    Register Address = variableAddress(Variable);
    emit(Op::Lend,
         {Type->isPointerType() ? produce(Op::Load, {Address}, PointerSize)
                                : Address});
    return false;
  }
  if (!FromDevice)
    for (const FunctionDecl *Operator : operatorsOn(Element, Builder.Named))
      escape(functionAddress(*Operator));
  if (!FromDevice && !InDiscarded && Variable.getType()->isPointerType() &&
      Builder.Callees.onlyReads(Found)) {
    escape(produce(Op::Load, {variableAddress(Variable)}, PointerSize),
           /*ByName=*/true);
    return true;
  }
  // No summary lists a discarded branch's names, as it does those of skipped
  // text.
  if (InDiscarded && Found.Replaced)
    Builder.Layouts.disownTargets(Type);
  // Without `&` or a call, which stops the proof, a number can only be
  // assigned.
  if (FromDevice && Found.Acts && !Found.TakesAddresses &&
      Variable.hasLocalStorage() && Variable.getType()->isArithmeticType() &&
      !mayHoldAddresses(Type, Context))
    emit(Op::Fill, {variableAddress(Variable), NoRegister}, size(Type));
  else if (Found.Acts || Found.TakesAddresses || Variable.hasGlobalStorage() ||
           mayHoldAddresses(Type, Context))
    escape(variableAddress(Variable),
           /*ByName=*/!Found.Replaced && !InDiscarded &&
               !isa<DecompositionDecl>(Variable));
  return holdsPointers(Variable.getType());
}

static bool mayHoldPointers(const CXXRecordDecl &Class, StringRef Member) {
  if (const auto *Field =
          Class.lookup(&Class.getASTContext().Idents.get(Member))
              .find_first<FieldDecl>())
    return holdsPointers(Field->getType());
  return Member == "this" || Class.isLambda() ||
         llvm::any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
           return mayHoldPointers(*Base.getType()->getAsCXXRecordDecl(),
                                  Member);
         });
}

bool Lowering::lowerMention(const Mention &Found) {
  SaveAndRestore Live(NextRegister);
  SaveAndRestore Inactive(Skipped, std::optional(Found.Where));
  StringRef Word = Found.Identifier.text();
  if (Word == "return")
    perhaps([&] {
      escape(ResultRegister);
      emit(Op::Return, {NoRegister});
    });
  // It may as well belong to a loop of the skipped text's own.
  else if (Exit Target = Word == "break" ? Break : Continue;
           (Word == "break" || Word == "continue") && Target.Label >= 0)
    branch(Target.Label);
  else if (Word == "throw")
    mayThrow();
  else if (Word == "goto") {
    forEachOutsideLambdas<LabelStmt>(
        Current->getBody(),
        [&](const LabelStmt *Label) { branch(labelOf(Label->getDecl())); });
    branchToSkipped(std::mem_fn(&Mention::IsLabel));
  } else if (Word == "catch" && !Found.StandsAlone && !FromDevice)
    cause(Event::Resumption, "a handler that only another build's macro has");
  else if (Found.Called || Word == "asm" || Word == "__asm__" ||
           (FromDevice && Word == "delete"))
    lowerMentionedCall(Found);

  Variables Meant = code().variablesMeantBy(Found);
  Meant.remove_if([&](const VarDecl *Variable) {
    return Variable->hasLocalStorage()
               ? !Slots.contains(Variable) && !Captures.contains(Variable)
               : Source.isPlatform(*Variable) || Variable->isTemplated();
  });
  if (FromDevice && !Found.Harmless)
    lowerSkippedAccess(Found, Meant);
  bool NamedPointer = false;
  for (const VarDecl *Variable : Meant)
    NamedPointer |= lowerMentionedVariable(Found, *Variable);
  if (Found.Harmless)
    return false;
  if (code().mayMeanMember(Found) && Current->isCXXInstanceMember()) {
    const CXXRecordDecl &Class = *cast<CXXMethodDecl>(Current)->getParent();
    // In a constructor, what looks like a call may initialise the member.
    bool Replaces = (Found.Replaced ||
                     (Found.Called && isa<CXXConstructorDecl>(Current))) &&
                    mayHoldPointers(Class, Word);
    const auto *Field =
        Class.lookup(&Context.Idents.get(Word)).find_first<FieldDecl>();
    if (Replaces && Field)
      escape(member(ThisRegister, *Field));
    escape(ThisRegister, /*ByName=*/!InDiscarded && (!Replaces || Field));
    NamedPointer = true;
  }
  MentionedEarly.emplace(Found.Identifier, Found.Where);
  if (NamedPointer)
    LastSkipped = Found.Where;
  return NamedPointer;
}

/// In another build, the skipped text stands in for a part of this statement.
void Lowering::distrustVariablesOf(const Stmt *Node) {
  SaveAndRestore Live(NextRegister);
  SaveAndRestore Inactive(Skipped, std::optional(LastSkipped));
  // Text that only opens or closes a block leaves each name to mean what it
  // does.
  Span Own = Source.extent(Node->getSourceRange());
  bool ByName = LastSkipped.File == Own.File &&
                LastSkipped.Offset < Own.Begin &&
                llvm::any_of(
                    Fragments,
                    [&](const Fragment &Each) {
                      return Each.Where == LastSkipped && Each.Unbalanced;
                    });
  for (const VarDecl *Variable : namedVariables(Node))
    if (holdsPointers(Variable->getType()))
      escape(variableAddress(*Variable), ByName);
  if (!ByName && findFirst<CXXThisExpr>(Node))
    forEach<MemberExpr>(Node, [&](const MemberExpr *Member) {
      if (isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()) &&
          isa<FieldDecl>(Member->getMemberDecl()) &&
          holdsPointers(Member->getType()))
        escape(evaluate(Member));
    });
}

/// The skipped text may have been another declaration of it.
void Lowering::distrustIfMentioned(const VarDecl &Variable) {
  if (Current && !Trusted && code().contested().contains(&Variable))
    escape(variableAddress(Variable));
  if (!Trusted && isUnsettled(Variable, Source)) {
    cause(Event::Unrecognised,
          "a variable that another build may declare otherwise");
    distrustVariable(Variable);
    for (const VarDecl *Given : namedVariables(Variable.getInit()))
      distrustVariable(*Given);
  }
  if (const TagDecl *Bound =
          Variable.getType().getNonReferenceType()->getAsTagDecl();
      Bound && isa<DecompositionDecl>(Variable) &&
      hasOtherMembers(*Bound, Source))
    escape(variableAddress(Variable));
  if (MentionedEarly.empty() || !Variable.getIdentifier() ||
      !(holdsPointers(Variable.getType()) || Selectors.contains(&Variable)))
    return;
  auto Found = MentionedEarly.find(Name(Variable.getName()));
  if (Found == MentionedEarly.end() ||
      (!holdsPointers(Variable.getType()) && !Source.hasAlternative(Variable)))
    return;
  SaveAndRestore Inactive(Skipped, std::optional(Found->second));
  escape(variableAddress(Variable));
}

void Lowering::distrustDefault(const CXXDefaultInitExpr &Default) {
  const FieldDecl &Field = *Default.getField();
  if (holdsPointers(Field.getType()) && !Source.isPlatform(Field) &&
      (mayBeOtherText(Field.getSourceRange()) || Source.hasAlternative(Field)))
    escape(thisPointer());
}

void Lowering::distrustVariable(const VarDecl &Variable) {
  SaveAndRestore Live(NextRegister);
  if (Variable.hasLocalStorage()
          ? Slots.contains(&Variable) || Captures.contains(&Variable)
          : !Source.isPlatform(Variable))
    escape(variableAddress(Variable));
}

Register Lowering::distrustValue(const Expr *Value, Register Result) {
  if (Trusted || !isUnsettled(Value, Source))
    return Result;
  cause(Event::Unrecognised,
        "a name or a type that another build may declare otherwise");
  if (isNamedByFlag(Value, Source)) {
    if (const auto *Named =
            dyn_cast<FunctionDecl>(Value->getReferencedDeclOfCallee());
        Named && Named->hasAttr<CUDAGlobalAttr>())
      cause(Event::Untraceable, "a kernel that a flag names");
    // It may stand for any other pointer.
    else if (!Named)
      for (const ValueDecl *Local : llvm::make_first_range(Slots))
        if (holdsPointers(Local->getType()))
          distrustVariable(*cast<VarDecl>(Local));
  }
  for (const VarDecl *Variable : namedVariables(Value))
    if (holdsPointers(Variable->getType()) || Selectors.contains(Variable))
      distrustVariable(*Variable);
  if (Value->isPRValue() && Value->getType()->isIntegralOrEnumerationType())
    return vary(Result, Certainty::PerBuild);
  if (Result == NoRegister)
    return Result;
  if (!Value->getType()->isFunctionType() &&
      !Value->getType()->isFunctionPointerType())
    escape(Result);
  return produce(Op::Either, {Result, NoRegister});
}

void Lowering::lowerOpenText() {
  const Stmt *Open = findOpenText(*Current, Source);
  if (!Open)
    return;
  SaveAndRestore Place(Here, Open->getBeginLoc());
  perhapsUnless(Certainty::PerInstance, [&] {
    for (const VarDecl *Variable :
         namedVariables(writtenFunction(*Current).getBody()))
      if (Variable->hasGlobalStorage() && !Variable->isTemplated())
        distrustVariable(*Variable);
    for (const ParmVarDecl *Each : Current->parameters())
      distrustVariable(*Each);
    cause(Event::Unrecognised,
          "this expression in an instance that was not seen");
  });
}

/// A local escapes where it is declared.
void Lowering::distrustContested() {
  SaveAndRestore Live(NextRegister);
  if (isUnsettled(*Current, Source)) {
    cause(Event::Unrecognised,
          "a function that another build may declare otherwise");
    for (const ParmVarDecl *Each : Current->parameters())
      distrustVariable(*Each);
  }
  for (const NamedDecl *Named : code().contested())
    if (const auto *Variable = dyn_cast<VarDecl>(Named))
      distrustVariable(*Variable);
    else if (isa<FieldDecl>(Named))
      escape(thisPointer());
}

void Lowering::distrustObject(Register Address, QualType Type) {
  if (Builder.mayBehaveOtherwise(Type))
    lowerOpenCall({.This = Address}, Certainty::PerBuild);
}

void Lowering::lowerReplacement(const FunctionDecl &Definition) {
  if (!Definition.isExternallyVisible() || Definition.isInlined() ||
      !mayRunOtherCode(Definition, Source))
    return;
  Call Made{.This =
                Definition.isCXXInstanceMember() ? ThisRegister : NoRegister};
  for (unsigned Index = 0; Index < Definition.getNumParams(); ++Index)
    Made.Values.push_back(FirstParameterRegister + static_cast<int>(Index));
  perhaps([&] {
    lowerOpenCall(Made, Certainty::PerBuild);
    escape(ResultRegister);
    emit(Op::Return, {NoRegister});
  });
}

void Lowering::lowerDiscarded(const Span &Text, Certainty Holds) {
  SaveAndRestore Discarding(InDiscarded, true);
  for (const Mention &Found : Source.Inactive.asIfSkipped(Text)) {
    lowerMention(Found);
    if (Holds == Certainty::PerBuild || InstancesVary)
      Builder.CalledElsewhere.insert(Found.Identifier);
    SaveAndRestore Live(NextRegister);
    SaveAndRestore Inactive(Skipped, std::optional(Found.Where));
    for (const FunctionDecl *Named : llvm::make_second_range(
             llvm::make_range(Builder.Named.equal_range(Found.Identifier))))
      escape(functionAddress(*Named));
  }
}

void Lowering::perhapsUnless(Certainty Holds,
                             llvm::function_ref<void()> Lower) {
  int Past = newLabel();
  {
    SaveAndRestore Live(NextRegister);
    branch(Past, {vary(constant(0), Holds)});
    Lower();
  }
  place(Past);
}

/// That of its class or its namespace, whatever the template's arguments.
static std::string scopeOf(const FunctionDecl &Function) {
  const auto *Scope = dyn_cast<NamedDecl>(Function.getDeclContext());
  return Scope ? plainName(*Scope) : "";
}

void Lowering::exposeNamesakes(const FunctionDecl &Callee) {
  Name Identifier(Callee.getNameAsString());
  Builder.CalledElsewhere.insert(Identifier);
  for (const FunctionDecl *Other : llvm::make_second_range(
           llvm::make_range(Builder.Named.equal_range(Identifier))))
    if (!declaresSameEntity(&writtenFunction(*Other),
                            &writtenFunction(Callee)) &&
        scopeOf(*Other) == scopeOf(Callee))
      escape(functionAddress(*Other));
}

void Lowering::lowerOpenCall(const Call &Made, Certainty Closed) {
  const std::string Where =
      Closed == Certainty::PerBuild
          ? "a build that binds it to another function"
      : InstancesVary
          ? "an instance of the template that another build may make"
          : "an instance of the template that other files may make" +
                WholeProgramAdvice.str();
  perhapsUnless(Closed, [&] {
    for (Register Value : Made.Values)
      escape(Value);
    if (Made.This != NoRegister)
      emit(Op::Escape, {Made.This}).ByName = Closed == Certainty::PerInstance &&
                                             Made.Callee &&
                                             keepsItsBuffers(*Made.Callee);
    if (Closed == Certainty::PerBuild && Made.Callee && !FromDevice)
      exposeNamesakes(*Made.Callee);
    // The other function may take a reference where this one takes a copy.
    for (const Expr *Argument : Made.Arguments)
      if (const Expr *Written = Argument->IgnoreUnlessSpelledInSource();
          Written->isLValue() && !Written->getType().isConstQualified())
        for (const VarDecl *Variable : namedVariables(Written))
          distrustVariable(*Variable);
    cause(Event::Unrecognised, "this call in " + Where);
  });
}

bool Lowering::mayBeOtherText(SourceRange Tokens) const {
  if (Trusted || Tokens.isInvalid())
    return false;
  Span Range = Source.extent(Tokens);
  return !Source.Inactive.fragmentsIn(Range).empty() ||
         llvm::any_of(Source.Inactive.mentionsIn(Range),
                      [](const Mention &Named) { return !Named.Harmless; });
}

bool Lowering::mayOperateOtherwise(const Stmt *Node) {
  if (Fragments.empty() || Node->getSourceRange().isInvalid())
    return false;
  Span Own = Source.extent(Node->getSourceRange());
  return llvm::any_of(Fragments, [&](const Fragment &Each) {
    bool Joins = Each.Operates && !Each.Governs &&
                 Each.Joined.Begin < Own.End && Own.Begin < Each.Joined.End;
    if (Joins)
      LastSkipped = Each.Where;
    return Joins;
  });
}

bool Lowering::isGoverned(const Stmt *Node) const {
  if (Fragments.empty() || isa<DeclStmt>(Node) ||
      Node->getBeginLoc().isInvalid())
    return false;
  Span Start = Source.extent(Node->getBeginLoc());
  return llvm::any_of(Fragments, [&](const Fragment &Each) {
    return Each.Governs && Each.Joined.Begin <= Start.Begin &&
           (Each.Unbalanced || Start.Begin < Each.Joined.End);
  });
}

static bool declaresDestructible(const Stmt *Node) {
  return llvm::any_of(writesOf(Node), [](const Write &Declared) {
    return Declared.Variable->getType().isDestructedType();
  });
}

bool Lowering::isOptional(const Stmt *Node) const {
  SourceLocation Start = Node->getBeginLoc();
  // A build without a declaration cannot use the variable, and lacks only what
  // it does besides.
  if (Trusted || Start.isInvalid() ||
      (isa<DeclStmt>(Node) &&
       !findFirst<Expr>(
           Node,
           [&](const Expr *Part) { return Part->HasSideEffects(Context); }) &&
       !declaresDestructible(Node)))
    return false;
  Span Outer = Source.extent(Enclosing), Own = Source.extent(Start);
  if (Own.Begin == Outer.Begin)
    return false;
  if (Source.Inactive.isConditional({Own.File, Own.Begin}, Outer.Begin))
    return true;
  if (!Start.isMacroID())
    return false;
  std::string Macro(Source.words(Own).front());
  return Macro == "assert" || Source.Inactive.macros().mayDiffer(Macro);
}

bool Lowering::startsParallelRegion(const Stmt *Node) {
  if (Marks.empty() || Node->getBeginLoc().isInvalid())
    return false;
  unsigned Start = Source.locate(Node->getBeginLoc()).Offset;
  bool Marked = Marks.front().Offset <= Start;
  // A macro's mark lasts through its expansion, and then for one statement
  // more.
  llvm::erase_if(Marks, [&](const ParallelMark &Mark) {
    return Mark.Offset <= Start &&
           (!Mark.FromMacro ||
            Mark.Offset < Source.extent(Node->getBeginLoc()).Begin);
  });
  return Marked && !InParallelRegion;
}

} // namespace cuahead
