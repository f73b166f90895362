#include "Rules/Directives.h"
#include "Analysis/Functions.h"
#include "Rules/Rules.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cuahead {

static void turnAllOff(Directives &Into) {
  for (const Rule &Row : allRules())
    Into.Off.insert(idOf(Row));
}

static bool applyDirective(StringRef Word, StringRef Argument,
                           Directives &Into) {
  if (Word == "assume-no-alias" && Argument.empty())
    return Into.AssumeNoAlias = true;
  if (Word == "distance") {
    unsigned Distance = 0;
    if (Argument.trim().getAsInteger(10, Distance) || Distance == 0 ||
        Distance > MaxDistance)
      return false;
    Into.Distance = Distance;
    return true;
  }
  if (Word != "off")
    return false;
  if (Argument.empty()) {
    turnAllOff(Into);
    return true;
  }
  for (StringRef Spelling : llvm::split(Argument, ',')) {
    std::optional<RuleId> Named = ruleNamed(Spelling.trim());
    if (!Named)
      return false;
    Into.Off.insert(*Named);
  }
  return true;
}

/// Words after the last directive are the user's own remark.
static bool applyComment(StringRef Line, Directives &Into) {
  static const llvm::Regex Opening("(//|/\\*)[ \t]*cuahead:(.*)");
  static const llvm::Regex Directive("^[ \t,]*([a-z-]+)(\\(([^)]*)\\))?");
  SmallVector<StringRef> Parts;
  if (!Line.contains("cuahead:") || !Opening.match(Line, &Parts))
    return true;
  bool Understood = false;
  for (StringRef Rest = Parts[2]; Directive.match(Rest, &Parts);
       Rest = Rest.substr(Parts[0].size())) {
    if (!applyDirective(Parts[1], Parts[3], Into))
      return Understood && Parts[2].empty();
    Understood = true;
  }
  return Understood;
}

void readDirectives(const SourceText &Source, Location Start,
                    Directives &Into) {
  auto Apply = [&](StringRef Line) {
    if (!applyComment(Line, Into))
      turnAllOff(Into);
  };
  StringRef Contents = Source.contents(Start.File);
  size_t Begin = Contents.rfind('\n', Start.Offset) + 1;
  Apply(Contents.substr(Begin).split('\n').first);
  while (Begin > 0) {
    size_t End = Begin - 1;
    Begin = Contents.rfind('\n', End) + 1;
    StringRef Line = Contents.slice(Begin, End).trim();
    Line.consume_front("\xEF\xBB\xBF");
    if (!Line.starts_with("//") && !Line.starts_with("/*") &&
        !Line.starts_with("* ") && !Line.starts_with("*/") && Line != "*" &&
        !Line.starts_with("#pragma") && Line != "extern \"C\"")
      return;
    Apply(Line);
  }
}

Directives directivesOver(const SourceText &Source,
                          const FunctionDecl &Function,
                          ArrayRef<const Stmt *> Statements) {
  std::vector<Location> Starts;
  for (const Stmt *Node : Statements)
    Starts.push_back(Source.locate(Node->getBeginLoc()));
  for (const DeclContext *Scope = &Function; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope))
      Starts.push_back(definitionStart(Source, writtenFunction(*Outer)));
  // The nearest comment has the last word on the distance.
  Directives Found;
  for (Location Start : llvm::reverse(Starts))
    readDirectives(Source, Start, Found);
  return Found;
}

std::vector<Reason> findBadDirectives(const SourceText &Source, Name File) {
  std::vector<Reason> Bad;
  StringRef Contents = Source.contents(File);
  unsigned Number = 0;
  for (StringRef Line : llvm::split(Contents, '\n')) {
    ++Number;
    if (Directives Ignored; !applyComment(Line, Ignored))
      Bad.push_back(
          {{File, static_cast<unsigned>(Line.begin() - Contents.begin()),
            Number, 1},
           "this comment is not 'off', 'off(RULE)', 'distance(N)' or "
           "'assume-no-alias', so what it governs is left alone"});
  }
  return Bad;
}

Location definitionStart(const SourceText &Source,
                         const FunctionDecl &Written) {
  SourceLocation Start = Written.getOuterLocStart();
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate();
      Template && Written.getNumTemplateParameterLists() == 0 &&
      Template->getBeginLoc().isValid())
    Start = Template->getBeginLoc();
  return Source.locate(Source.Sources.getExpansionLoc(Start));
}

} // namespace cuahead
