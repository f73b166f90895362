// The text of a kernel's declaration, which its twin repeats.
#include "Analysis/Coarsened.h"
#include "Model/Twin.h"
#include "Rules/Coarsen/Read.h"
#include "Rules/Directives.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {
namespace {

/// Any other word may fix the size of a cluster, or hide one that does.
std::optional<StringRef> findUnknownSpecifier(const Span &Specifiers,
                                              const SourceText &Source) {
  int Depth = 0;
  for (StringRef Word : Source.words(Specifiers)) {
    Depth += (Word == "(") - (Word == ")");
    if (Depth == 0 && !llvm::is_contained({")", "extern", "\"C\"", "static",
                                           "inline", "__global__", "void",
                                           "__launch_bounds__", "__maxnreg__"},
                                          Word))
      return Word;
  }
  return std::nullopt;
}

/// Nothing if a macro between them could add a parameter in another build.
std::optional<std::vector<Span>>
splitParameters(const FunctionDecl &Declaration, Span List,
                const SourceText &Source) {
  std::vector<Span> Declared, Parts;
  for (const ParmVarDecl *Each : Declaration.parameters()) {
    if (Each->getIdentifier() && Each->getLocation().isMacroID())
      return std::nullopt;
    Declared.push_back(Source.extent(Each->getSourceRange()));
  }
  for (auto [Kind, Token] : Source.tokens(List)) {
    if (Kind == tok::comment || llvm::any_of(Declared, [&](const Span &Each) {
          return Each.contains(Token);
        }))
      continue;
    if (!llvm::is_contained(
            {",", "void", "const", "__restrict__", "__restrict"},
            Source.text(Token)))
      return std::nullopt;
    if (Kind != tok::comma)
      continue;
    Parts.push_back({List.File, List.Begin, Token.End});
    List.Begin = Source.contents(List.File).find_first_not_of(" \t", Token.End);
  }
  if (!Declared.empty())
    Parts.push_back(List);
  return Parts;
}

} // namespace

std::optional<Reason> describeHead(const FunctionDecl &Declaration,
                                   const SourceText &Source, Head &Found) {
  auto Because = [&](const Twine &Text) {
    return Source.reason(Declaration.getLocation(), Text);
  };
  if (Declaration.getQualifier() || Declaration.isLocalExternDecl() ||
      !Declaration.getLexicalDeclContext()->getRedeclContext()->isFileContext())
    return Because("it is declared outside its own namespace");
  FunctionTypeLoc Type = Declaration.getFunctionTypeLoc();
  const auto *Template = Declaration.getDescribedFunctionTemplate();
  const TemplateParameterList *Parameters =
      Template ? Template->getTemplateParameters() : nullptr;
  if (!Type || Declaration.getLocation().isMacroID() ||
      Type.getLParenLoc().isMacroID() || Type.getRParenLoc().isMacroID() ||
      (Parameters && (!Parameters->getTemplateLoc().isValid() ||
                      Parameters->getTemplateLoc().isMacroID() ||
                      Parameters->getRAngleLoc().isMacroID())))
    return Because("a macro writes its declaration");

  Found.Identifier = Source.extent(Declaration.getLocation());
  const Name File = Found.Identifier.File;
  StringRef Contents = Source.contents(File);
  auto PastSpace = [&](unsigned Offset) -> unsigned {
    return Contents.find_first_not_of(" \t\r\n", Offset);
  };
  const auto *Linkage =
      dyn_cast<LinkageSpecDecl>(Declaration.getLexicalDeclContext());
  unsigned Begin = Linkage && !Linkage->hasBraces()
                       ? Source.extent(Linkage->getExternLoc()).Begin
                       : definitionStart(Source, Declaration).Offset,
           Open = Source.extent(Type.getLParenLoc()).End,
           Close = Source.extent(Type.getRParenLoc()).Begin;
  Found.Whole = {File, Begin, Close + 1};
  Found.Parameters = {File, PastSpace(Open), Close};
  Found.PastLinkage = definitionStart(Source, Declaration).Offset;
  const DeclContext *Around = Declaration.getLexicalDeclContext();
  Found.InBlockForC =
      (Linkage && !Linkage->hasBraces() ? Around->getParent() : Around)
          ->isExternCContext();
  unsigned First = Begin;
  if (Parameters) {
    Found.Template = {File, Begin,
                      Source.extent(Parameters->getRAngleLoc()).Begin};
    First = PastSpace(Found.Template->End + 1);
  }
  Span Specifiers{File, First, Found.Identifier.Begin},
      Rest{File, Close + 1, Source.extent(Declaration.getEndLoc()).End};
  if (Declaration.doesThisDeclarationHaveABody())
    Rest.End = Source.extent(Declaration.getBody()->getBeginLoc()).Begin;
  std::optional<StringRef> Unknown = findUnknownSpecifier(Specifiers, Source);
  if (std::vector<StringRef> After = Source.words(Rest); !After.empty())
    Unknown = After.front();
  // A macro that Clang reads as nothing is no part of the declaration's range.
  Words Before = Source.Inactive.codeIn({File, 0, Begin});
  for (const Word &Token : llvm::reverse(Before)) {
    if (llvm::is_contained({";", "{", "}"}, Token.Spelling))
      break;
    Unknown = Token.Spelling;
  }
  if (Unknown)
    return Because("its declaration has '" + *Unknown +
                   "', which may not suit a coarse kernel");
  std::optional<std::vector<Span>> Parts =
      splitParameters(Declaration, Found.Parameters, Source);
  if (!Parts || Source.holdsDirective(Found.Whole) ||
      !Source.Inactive.fragmentsIn(Found.Whole).empty() ||
      !llvm::is_contained(Source.words(Specifiers), "__global__") ||
      Source.words({File, Found.Identifier.End, Open}).size() != 1)
    return Because("the preprocessor has a say in its declaration");
  Found.EachParameter = *Parts;

  Found.Indent = Source.indentation(File, Begin);
  if (Contents.slice(Open, Close).contains('\n') && !Declaration.param_empty())
    Found.ParameterIndent = Source.indentation(
        File,
        Source.extent(Declaration.parameters().back()->getLocation()).Begin);
  Found.NameColumn = Source.startsLine(Found.Identifier)
                         ? 0
                         : Source.locate(Declaration.getLocation()).Column - 1;
  Found.Columns = Source.columns(File);
  return std::nullopt;
}

std::optional<Reason> findNameClash(const FunctionDecl &Kernel,
                                    const SourceText &Source) {
  const Macros &Defined = Source.Inactive.macros();
  StringRef Own = Kernel.getName();
  if (Defined.isDefined(Own))
    return Source.reason(Kernel.getLocation(), "its name is also a macro's");
  for (const std::string &Wanted : {twinOf(Own), threadFunctionOf(Own)})
    if (Source.Inactive.isInCode(Wanted) || Defined.isDefined(Wanted) ||
        !lookUpBeside(Kernel, Wanted).empty())
      return Source.reason(Kernel.getLocation(),
                           "the name '" + Wanted + "' is taken");
  return std::nullopt;
}

} // namespace cuahead
