// What the tokens of a skipped `#if` branch could do to the function around it.
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuahead {

bool Lowering::lowerMentions(SourceLocation Place) {
  if (Mentions.empty() || Place.isInvalid())
    return false;
  unsigned Offset = Source.extent(Place).Begin;
  bool NamedVariable = false;
  for (; !Mentions.empty() && Mentions.front().first <= Offset;
       Mentions.pop_front())
    NamedVariable |= lowerMention(Mentions.front().second);
  return NamedVariable;
}

bool Lowering::lowerMention(const Mention &Found) {
  if (Found.Harmless)
    return false;
  SaveAndRestore Live(NextRegister);
  SaveAndRestore Inactive(Skipped, std::optional(Found.Where));
  StringRef Word = Found.Identifier.text();
  std::string Description = "'" + Word.str() + "' in an inactive #if branch";
  if (Word == "return") {
    perhaps([&] {
      escape(ResultRegister);
      emit(Op::Return, {NoRegister});
    });
    return false;
  }
  if (Found.Called || Word == "asm" || Word == "__asm__") {
    std::optional<ApiModel> Model = apiModel(Word);
    if (!Model || Model->Causes)
      cause(Model ? *Model->Causes : Event::Unrecognised, Description);
    else if (Model->Does == Behaviour::Atomic)
      cause(Event::Exchange, Description);
  }

  bool NamedPointer = false;
  auto Distrust = [&](const ValueDecl *Variable) {
    if (!Variable->getIdentifier() || Variable->getName() != Word)
      return;
    escape(variableAddress(*Variable));
    NamedPointer |= holdsPointers(Variable->getType());
  };
  for (const auto &[Variable, Local] : Slots)
    Distrust(Variable);
  for (const auto &[Variable, Field] : Captures)
    Distrust(Variable);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Current);
  if (Method && Method->isInstance() &&
      (Word == "this" || CapturedThis ||
       const_cast<CXXRecordDecl *>(Method->getParent())
           ->hasMemberName(&Context.Idents.get(Word)))) {
    escape(thisPointer());
    NamedPointer = true;
  }
  // A `__device__` variable of that name may be written.
  for (const NamedDecl *Global :
       Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Word)))
    if (const auto *Variable = dyn_cast<VarDecl>(Global);
        Variable && !Source.isSystem(*Variable))
      Distrust(Variable);
  MentionedEarly.emplace(Found.Identifier, Found.Where);
  if (NamedPointer)
    LastSkipped = Found.Where;
  return NamedPointer;
}

/// In another build, the skipped text stands in for a part of this statement.
void Lowering::distrustVariablesOf(const Stmt *Node) {
  SaveAndRestore Live(NextRegister);
  SaveAndRestore Inactive(Skipped, std::optional(LastSkipped));
  for (const VarDecl *Variable : namedVariables(Node))
    if (holdsPointers(Variable->getType()))
      escape(variableAddress(*Variable));
}

/// The skipped text may have been another declaration of it.
void Lowering::distrustIfMentioned(const VarDecl &Variable) {
  if (MentionedEarly.empty() || !Variable.getIdentifier() ||
      !holdsPointers(Variable.getType()))
    return;
  auto Found = MentionedEarly.find(Name(Variable.getName()));
  if (Found == MentionedEarly.end())
    return;
  SaveAndRestore Inactive(Skipped, std::optional(Found->second));
  escape(variableAddress(Variable));
}

} // namespace cuahead
