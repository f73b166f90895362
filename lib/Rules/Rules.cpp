#include "Rules/Rules.h"
#include "Analysis/Syntax.h"
#include "Rules/Directives.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace cuahead {

RuleContext::RuleContext(const SourceText &Source,
                         const UserDeclarations &Declared,
                         const FunctionDecl &Function,
                         unsigned LowestArchitecture)
    : Source(Source), Declared(Declared), Function(Function),
      Parents(Function.getBody()), LowestArchitecture(LowestArchitecture) {}

static std::string fingerprint(const SourceText &Source, const Span &Range) {
  std::string Tokens;
  for (auto [Kind, Token] : Source.tokens(Range))
    if (StringRef Word = Source.text(Token);
        Kind != tok::comment && Word != "const" && Word != "__restrict__")
      Tokens += Word.str() + " ";
  return digest(Tokens);
}

Proposal RuleContext::propose(Rule Origin, SourceLocation Where,
                              SourceRange Range, std::string Subject,
                              const Stmt *Governed) const {
  const FunctionDecl &Written = writtenFunction(Function);
  Proposal Offer;
  Offer.Origin = Origin;
  Offer.Where = Source.locate(Where);
  Offer.Range = Source.extent(Range);
  Offer.Function = Name(plainName(Function));
  Offer.FunctionWhere = Source.locate(Written.getLocation());
  Offer.FunctionStart = definitionStart(Source, Written);
  Offer.Subject = std::move(Subject);
  Offer.Fingerprint = fingerprint(Source, Offer.Range);

  // The nearest comment has the last word on the distance.
  std::vector<Location> Starts;
  for (const Stmt *Node = Governed; Node; Node = Parents.getParent(Node))
    if (Node == Governed || loopBody(Node))
      Starts.push_back(Source.locate(Node->getBeginLoc()));
  for (const DeclContext *Scope = &Function; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope))
      Starts.push_back(definitionStart(Source, writtenFunction(*Outer)));
  for (Location Start : llvm::reverse(Starts))
    readDirectives(Source, Start, Offer.Comments);
  return Offer;
}

const Stmt *RuleContext::parent(const Stmt *Node) const {
  do
    Node = Parents.getParent(Node);
  while (isa_and_nonnull<ParenExpr, FullExpr>(Node));
  return Node;
}

std::string RuleContext::unusedName(StringRef Wanted) const {
  llvm::StringSet<> Taken;
  for (auto [Kind, Token] :
       Source.tokens(Source.extent(writtenFunction(Function).getSourceRange())))
    Taken.insert(Source.text(Token));
  // Macros hide names from the text.
  forEach<DeclRefExpr>(Function.getBody(), [&](const DeclRefExpr *Use) {
    Taken.insert(Use->getDecl()->getNameAsString());
  });
  auto IsMacro = [&](StringRef Word) {
    auto Known = Source.Context.Idents.find(Word);
    return Known != Source.Context.Idents.end() &&
           Known->second->hadMacroDefinition();
  };
  std::string Chosen = Wanted.str();
  for (int Suffix = 2; Taken.contains(Chosen) || IsMacro(Chosen); ++Suffix)
    Chosen = Wanted.str() + std::to_string(Suffix);
  return Chosen;
}

} // namespace cuahead
