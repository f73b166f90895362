#include "lsp/Actions.h"
#include "Rules/Rules.h"
#include "lsp/Describe.h"

using llvm::formatv;
using llvm::StringRef;

namespace cuahead::lsp {
namespace {

constexpr std::array OfferedDistances = {4U, 8U, 16U, 32U};

using Mark = std::pair<const Finding *, Range>;

bool wants(const ActionRequest &Request, StringRef Kind) {
  return Request.Only.empty() ||
         llvm::any_of(Request.Only, [&](const std::string &Wanted) {
           return Kind == Wanted || Kind.starts_with(Wanted + ".");
         });
}

/// The promise is made above a kernel, not above what it calls.
bool canPromise(const Finding &Found) {
  return Found.WantsPromise && Found.Kernels.contains(Found.Key.Function);
}

/// What can be acted on in the selected lines, with what is under the cursor
/// first.
std::vector<Mark> selected(const Review &Made, const ActionRequest &Request) {
  if (!wants(Request, QuickFix))
    return {};
  std::vector<Mark> Marks = Made.marks(Request.File);
  std::erase_if(Marks, [&](const Mark &Marked) {
    const auto &[Found, Place] = Marked;
    bool Undecided = !Made.Final && Found->AwaitsNvcc;
    return Place.start.line < Request.Selection.start.line ||
           Place.start.line > Request.Selection.end.line ||
           (Found->Result != Outcome::Rewrite && !canPromise(*Found) &&
            !Undecided);
  });
  auto Under = llvm::find_if(Marks, [&](const Mark &Marked) {
    return Marked.second.contains(Request.Selection.start);
  });
  if (Under != Marks.end())
    std::rotate(Marks.begin(), Under, Under + 1);
  return Marks;
}

/// The whole of each rewrite that touches the file, if fix-all is wanted.
Edits allFixes(const Review &Made, const ActionRequest &Request) {
  Edits All;
  if (!wants(Request, FixAll) || (Request.Automatic && Request.Only.empty() &&
                                  selected(Made, Request).empty()))
    return All;
  for (const Finding &Found : Made.Result.Findings)
    if (Found.Result == Outcome::Rewrite &&
        llvm::any_of(Found.Changes, [&](const Edit &Change) {
          return Change.Range.File == Request.File;
        }))
      llvm::append_range(All, Found.Changes);
  return All;
}

std::string titleOf(const Finding &Found) {
  if (!Found.Title.empty())
    return Found.Title;
  return StringRef(Found.Message).take_front().upper() +
         StringRef(Found.Message).substr(1).str();
}

/// The loop's rewrite at another distance, if the proof and nvcc allow it.
std::optional<Finding> atDistance(const Review &Made, const Finding &Loop,
                                  unsigned Distance) {
  PlanRequest Request = Made.Request;
  for (const Finding &Other : Made.Result.Findings)
    Request.Chosen[Other.Key] = {.Apply = false};
  Prefetching Strategy = std::get<Prefetching>(*Loop.Strategy);
  Strategy.Distance = Distance;
  Request.Chosen[Loop.Key] = {.Strategy = Strategy};
  for (Finding &Found : makePlan(Request).Findings)
    if (Found.Key == Loop.Key && Found.Result == Outcome::Rewrite &&
        tacticAs<Prefetching>(Found.Strategy) == Strategy)
      return std::move(Found);
  return std::nullopt;
}

/// Puts `// cuahead: Directive` on the line above the code at `Offset`.
Edit commentAbove(const Document &Opened, unsigned Offset,
                  StringRef Directive) {
  StringRef Before = StringRef(Opened.Text).take_front(Offset);
  StringRef Line = Before.substr(Before.rfind('\n') + 1);
  StringRef Indent = Line.take_front(Line.find_first_not_of(" \t"));
  std::string Break = "\n" + Indent.str();
  Span First{Opened.File, Offset, Offset + 1};
  return {First, Text((Line == Indent ? "" : Break) +
                      "// cuahead: " + Directive.str() + Break) +
                     First};
}

class Menu {
public:
  Menu(const Review &Made, const ActionRequest &Request)
      : Made(Made), Request(Request), Opened(*Made.Seen.find(Request.File)) {}

  /// An action with the same edits as an earlier one is left out.
  void add(const std::string &Title, const Edits &Changes,
           json::Object Action = json::Object{{"kind", QuickFix}}) {
    if (!Offered.emplace(*Action.getString("kind"), Changes).second)
      return;
    Action["title"] = json::fixUTF8(Title);
    if (auto Edit = workspaceEdit(Made, Changes, Request.Applies)) {
      Action["edit"] = std::move(*Edit);
    } else if (std::string Why = json::fixUTF8(toString(Edit.takeError()));
               Request.ShowsDisabled) {
      Action["disabled"] = json::Object{{"reason", Why}};
    } else {
      if (!Request.Automatic && Told.insert(Why).second)
        Request.Tell(Why);
      return;
    }
    Actions.push_back(std::move(Action));
  }

  void addRewrite(const Finding &Found, Range Place) {
    add(titleOf(Found), Found.Changes,
        json::Object{
            {"kind", QuickFix},
            {"isPreferred", true},
            {"diagnostics", json::Array{diagnostic(Made, Found, Place)}}});
  }

  void addDistances(const Finding &Loop) {
    for (unsigned Distance : OfferedDistances)
      if (Distance != std::get<Prefetching>(*Loop.Strategy).Distance &&
          Request.StillWanted())
        if (std::optional<Finding> Other = atDistance(Made, Loop, Distance))
          add(titleOf(*Other), Other->Changes);
  }

  void addComments(const Finding &Found) {
    bool OfLoop = tacticAs<Prefetching>(Found.Strategy).has_value();
    if ((OfLoop || tacticAs<Coarsening>(Found.Strategy)) &&
        Found.Result == Outcome::Rewrite)
      add(OfLoop ? "Turn prefetching off for this loop"
                 : "Turn coarsening off for this kernel",
          {commentAbove(Opened,
                        (OfLoop ? Found.Where : Found.FunctionStart).Offset,
                        "off(" + spelling(Found.Key.Origin).str() + ")")});
    if (Found.FunctionStart.File != Request.File)
      return;
    StringRef Function = Found.Key.Function.text();
    unsigned Start = Found.FunctionStart.Offset;
    if (canPromise(Found))
      add(formatv("Assume no alias in {0} (your promise, not a proof)",
                  Function),
          {commentAbove(Opened, Start, "assume-no-alias")});
    if (Found.Result == Outcome::Rewrite)
      add(formatv("Turn cuahead off for {0}", Function),
          {commentAbove(Opened, Start, "off")});
  }

  json::Array Actions;

private:
  const Review &Made;
  const ActionRequest &Request;
  const Document &Opened;
  std::set<std::pair<std::string, Edits>> Offered;
  std::set<std::string> Told;
};

} // namespace

bool hasActions(const Review &Made, const ActionRequest &Request) {
  // Where the user asks for fix-all, the disk may hold news that allows a fix.
  return !selected(Made, Request).empty() || !allFixes(Made, Request).empty() ||
         (!Request.Only.empty() && wants(Request, FixAll));
}

json::Array actions(const Review &Made, const ActionRequest &Request) {
  if (!Made.Final)
    return {};
  Menu Offer(Made, Request);
  std::vector<Mark> Marks = selected(Made, Request);
  // Each other distance costs a run of nvcc.
  bool OtherDistances = !Request.Automatic;
  for (const auto &[Found, Place] : Marks) {
    if (Found->Result != Outcome::Rewrite)
      continue;
    Offer.addRewrite(*Found, Place);
    if (tacticAs<Prefetching>(Found->Strategy) &&
        std::exchange(OtherDistances, false))
      Offer.addDistances(*Found);
  }
  if (Edits All = allFixes(Made, Request); !All.empty())
    Offer.add("Apply every cuahead fix in this file", All,
              json::Object{{"kind", FixAll}});
  for (const auto &[Found, Place] : Marks)
    Offer.addComments(*Found);
  return std::move(Offer.Actions);
}

} // namespace cuahead::lsp
