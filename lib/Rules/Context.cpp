#include "Rules/Context.h"
#include "Analysis/Sameness.h"
#include "Rules/Directives.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace cuahead {

void UnitContext::remark(const FunctionDecl &Declaration, Draft Content) const {
  Remarks.push_back({Origin, linkageSymbol(Declaration),
                     Source.locate(Declaration.getLocation()),
                     !Declaration.isDefined(), std::move(Content)});
}

std::string fingerprint(const SourceText &Source, const Span &Range) {
  std::string Tokens;
  for (StringRef Word : Source.words(Range))
    if (Word != "const" && Word != "__restrict__")
      Tokens += Word.str() + " ";
  return digest(Tokens);
}

std::string indentStepOf(const Stmt *Block, const SourceText &Source) {
  Span Brace = Source.extent(Block->getEndLoc());
  StringRef Outer = Source.indentation(Brace.File, Brace.Begin);
  for (const Stmt *Each : statementsOf(Block)) {
    Span Own = Source.extent(Each->getBeginLoc());
    if (StringRef Inner = Source.indentation(Own.File, Own.Begin);
        Source.startsLine(Own) && Inner.consume_front(Outer) && !Inner.empty())
      return Inner.str();
  }
  return "  ";
}

Proposal &RuleContext::propose(SourceLocation Where, SourceRange Range,
                               std::string Subject, const Stmt *Governed) {
  const FunctionDecl &Function = Code.Function,
                     &Written = writtenFunction(Function);
  Proposal &Offer = Proposals.emplace_back();
  Offer.Origin = Origin;
  Offer.Where = Source.locate(Where);
  Offer.Range = Source.extent(Range);
  Offer.Function = Name(plainName(Function));
  Offer.FunctionWhere = Source.locate(Written.getLocation());
  Offer.FunctionStart = definitionStart(Source, Written);
  Offer.Headline = unnumbered(Subject);
  Offer.Subject = std::move(Subject);
  Offer.ForUnseenInstances = !Code.Others.InstancesKnown;
  Offer.Fingerprint = fingerprint(Source, Offer.Range);

  std::vector<const Stmt *> Governing;
  for (const Stmt *Node = Governed; Node; Node = Code.parent(Node))
    if (Node == Governed || loopBody(Node))
      Governing.push_back(Node);
  Offer.Comments = directivesOver(Source, Function, Governing);
  return Offer;
}

static llvm::StringSet<> namesIn(const Body &Code) {
  llvm::StringSet<> Found;
  Found.insert_range(Code.Source.words(
      Code.Source.extent(writtenFunction(Code.Function).getSourceRange())));
  // Macros hide names from the text.
  for (const NamedDecl *Named : declarationsNamedIn(Code.Function.getBody()))
    Found.insert(Named->getNameAsString());
  for (const Mention &Named : Code.uncompiledIn(Code.Function.getBody()))
    Found.insert(Named.Identifier.text());
  return Found;
}

std::string RuleContext::unusedName(StringRef Wanted) const {
  if (Taken.empty())
    Taken = namesIn(Code);
  auto IsMacro = [&](StringRef Word) {
    auto Known = Source.Context.Idents.find(Word);
    return Source.Inactive.macros().isDefined(Word) ||
           (Known != Source.Context.Idents.end() &&
            Known->second->hadMacroDefinition());
  };
  std::string Chosen = Wanted.str();
  for (int Suffix = 2; Taken.contains(Chosen) || IsMacro(Chosen); ++Suffix)
    Chosen = Wanted.str() + std::to_string(Suffix);
  return Chosen;
}

} // namespace cuahead
