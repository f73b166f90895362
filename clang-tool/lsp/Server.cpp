#include "lsp/Server.h"
#include "Support/Path.h"
#include "lsp/Actions.h"
#include "lsp/Describe.h"
#include "lsp/Publisher.h"
#include "lsp/Scheduler.h"

using llvm::Error;
using llvm::StringRef;

namespace cuahead::lsp {
namespace {

/// The member at a path such as `textDocument.uri`, or else null.
const json::Value &member(const json::Value &Whole, StringRef Path) {
  static const json::Value Null = nullptr;
  if (Path.empty())
    return Whole;
  auto [Key, Rest] = Path.split('.');
  const json::Object *Fields = Whole.getAsObject();
  const json::Value *Found = Fields ? Fields->get(Key) : nullptr;
  return Found ? member(*Found, Rest) : Null;
}

template <class T>
Error read(const json::Value &Whole, StringRef Path, T &Into) {
  json::Path::Root Root(Path);
  if (fromJSON(member(Whole, Path), Into, Root))
    return Error::success();
  return llvm::createStringError(Path + ": " + toString(Root.getError()));
}

const json::Array &elements(const json::Value &Whole, StringRef Path) {
  static const json::Array None;
  const json::Array *Found = member(Whole, Path).getAsArray();
  return Found ? *Found : None;
}

/// The path of a `file:` URI.
std::optional<std::string> folderAt(const json::Value &Whole, StringRef Path) {
  URIForFile Uri;
  if (errorToBool(read(Whole, Path, Uri)))
    return std::nullopt;
  return Uri.file().str();
}

class Server {
public:
  explicit Server(const Options &Given) : Given(Given) {}
  int run();

private:
  void dispatch(const Message &Received);
  bool supports(StringRef Capability) const {
    return member(Capabilities, Capability).getAsBoolean().value_or(false);
  }
  bool lists(StringRef Capability, StringRef Entry) const {
    return llvm::is_contained(elements(Capabilities, Capability), Entry);
  }
  Error findSubject(const Message &Received,
                    std::shared_ptr<const Document> &Subject) const;

  Error initialize(const Message &Received);
  Error initialized(const Message &Received);
  Error shutdown(const Message &Received);
  Error cancel(const Message &Received);
  Error open(const Message &Received);
  Error change(const Message &Received);
  Error close(const Message &Received);
  Error changeFolders(const Message &Received);
  Error rescan(const Message &Received);
  Error answerHover(const Message &Received);
  Error answerActions(const Message &Received);

  const Options &Given;
  Connection Editor;
  Publisher News{Editor};
  json::Value Capabilities = nullptr;
  Workspace Current;
  bool ShutDown = false;
  std::optional<Scheduler> Work;
};

int Server::run() {
  while (std::optional<Message> Received = Editor.receive()) {
    if (Received->Method == "exit")
      break;
    dispatch(*Received);
  }
  return ShutDown ? 0 : 1;
}

void Server::dispatch(const Message &Received) {
  using Handlers = std::map<StringRef, Error (Server::*)(const Message &)>;
  static const Handlers Requests = {
      {"initialize", &Server::initialize},
      {"shutdown", &Server::shutdown},
      {"textDocument/hover", &Server::answerHover},
      {"textDocument/codeAction", &Server::answerActions}};
  static const Handlers Notifications = {
      {"initialized", &Server::initialized},
      {"$/cancelRequest", &Server::cancel},
      {"textDocument/didOpen", &Server::open},
      {"textDocument/didChange", &Server::change},
      {"textDocument/didClose", &Server::close},
      {"textDocument/didSave", &Server::rescan},
      {"workspace/didChangeWatchedFiles", &Server::rescan},
      {"workspace/didChangeWorkspaceFolders", &Server::changeFolders}};

  auto Refuse = [&](ErrorCode Code, const llvm::Twine &Why) {
    if (Received.Id)
      Editor.refuse(*Received.Id, Code, Why);
    else if (Code == ErrorCode::InvalidParams)
      llvm::errs() << "cuahead: ignored " << Received.Method << ": " << Why
                   << "\n";
  };
  const Handlers &Known = Received.Id ? Requests : Notifications;
  auto Handler = Known.find(Received.Method);
  bool Initializes = Received.Method == "initialize";
  if (!Work && !Initializes)
    Refuse(ErrorCode::ServerNotInitialized, "initialize comes first");
  else if (ShutDown || (Work && Initializes))
    Refuse(ErrorCode::InvalidRequest, "too late for " + Received.Method);
  else if (Handler == Known.end())
    Refuse(ErrorCode::MethodNotFound, "unknown method " + Received.Method);
  else if (Error Failure = (this->*Handler->second)(Received))
    Refuse(ErrorCode::InvalidParams, toString(std::move(Failure)));
}

Error Server::initialize(const Message &Received) {
  Capabilities = member(Received.Parameters, "capabilities");
  for (const json::Value &Folder :
       elements(Received.Parameters, "workspaceFolders"))
    if (auto Path = folderAt(Folder, "uri"))
      Current.Folders.insert(*Path);
  if (auto Path = folderAt(Received.Parameters, "rootUri"))
    Current.Folders.insert(*Path);

  Work.emplace(
      Given, Editor,
      Scheduler::Observer{[this](const Review &Made) { News.publish(Made); },
                          [this](unsigned Done, unsigned Total) {
                            if (supports("window.workDoneProgress"))
                              News.reportIndexing(Done, Total);
                          }});
  constexpr int WholeText = 1;
  json::Object Provided{
      {"positionEncoding", "utf-16"},
      {"textDocumentSync", json::Object{{"openClose", true},
                                        {"change", WholeText},
                                        {"save", true}}},
      {"hoverProvider", true},
      {"codeActionProvider",
       json::Object{{"codeActionKinds", json::Array{QuickFix, FixAll}}}},
      {"workspace",
       json::Object{
           {"workspaceFolders", json::Object{{"supported", true},
                                             {"changeNotifications", true}}}}}};
  Editor.reply(
      *Received.Id,
      json::Object{{"capabilities", std::move(Provided)},
                   {"serverInfo", json::Object{{"name", "cuahead"},
                                               {"version", CUAHEAD_VERSION}}}});
  return Error::success();
}

Error Server::initialized(const Message &Received) {
  if (supports("workspace.didChangeWatchedFiles.dynamicRegistration")) {
    json::Array Watchers;
    for (const char *Pattern :
         {"**/*.{cu,cuh,c,cc,cpp,cxx,h,hh,hpp,hxx,inc,inl}", "**/.cuahead*",
          "**/compile_commands.json"})
      Watchers.push_back(json::Object{{"globPattern", Pattern}});
    json::Object Registration{
        {"id", "sources"},
        {"method", "workspace/didChangeWatchedFiles"},
        {"registerOptions", json::Object{{"watchers", std::move(Watchers)}}}};
    Editor.call(
        "client/registerCapability",
        json::Object{{"registrations", json::Array{std::move(Registration)}}});
  }
  return rescan(Received);
}

Error Server::shutdown(const Message &Received) {
  ShutDown = true;
  Editor.reply(*Received.Id, nullptr);
  return Error::success();
}

Error Server::cancel(const Message &Received) {
  const json::Value &Id = member(Received.Parameters, "id");
  if (Editor.awaitsReply(Id))
    Editor.refuse(Id, ErrorCode::RequestCancelled, "cancelled");
  return Error::success();
}

Error Server::findSubject(const Message &Received,
                          std::shared_ptr<const Document> &Subject) const {
  URIForFile Uri;
  if (Error Failure = read(Received.Parameters, "textDocument.uri", Uri))
    return Failure;
  for (const auto &[File, Opened] : Current.Open)
    if (Opened->Uri == Uri) {
      Subject = Opened;
      return Error::success();
    }
  return llvm::createStringError(Uri.uri() + " is not open");
}

Error Server::open(const Message &Received) {
  const json::Value &Parameters = Received.Parameters;
  auto Opened = std::make_shared<Document>();
  if (Error Failure =
          llvm::joinErrors(read(Parameters, "textDocument.uri", Opened->Uri),
                           read(Parameters, "textDocument.text", Opened->Text)))
    return Failure;
  if (!llvm::sys::path::is_absolute(Opened->Uri.file()))
    return llvm::createStringError(Opened->Uri.uri() + " is not absolute");
  Opened->File = realPath(Opened->Uri.file());
  Opened->Version =
      member(Parameters, "textDocument.version").getAsInteger().value_or(0);
  Current.Open[Opened->File] = Opened;
  return rescan(Received);
}

Error Server::change(const Message &Received) {
  std::shared_ptr<const Document> Before;
  if (Error Failure = findSubject(Received, Before))
    return Failure;
  auto After = std::make_shared<Document>(*Before);
  if (Error Failure =
          read(Received.Parameters, "textDocument.version", After->Version))
    return Failure;
  for (const json::Value &Change :
       elements(Received.Parameters, "contentChanges")) {
    std::string Text;
    std::optional<Range> Replaced;
    if (Error Failure = llvm::joinErrors(read(Change, "text", Text),
                                         read(Change, "range", Replaced)))
      return Failure;
    const Lines Places(After->Text);
    size_t Begin = Replaced ? Places.offset(Replaced->start) : 0;
    size_t End = Replaced ? Places.offset(Replaced->end) : After->Text.size();
    After->Text.replace(Begin, std::max(Begin, End) - Begin, Text);
  }
  Current.Open[After->File] = After;
  Work->update(Current, /*Rescan=*/false);
  return Error::success();
}

Error Server::close(const Message &Received) {
  std::shared_ptr<const Document> Closed;
  if (Error Failure = findSubject(Received, Closed))
    return Failure;
  Current.Open.erase(Closed->File);
  return rescan(Received);
}

Error Server::changeFolders(const Message &Received) {
  for (const json::Value &Gone : elements(Received.Parameters, "event.removed"))
    if (auto Path = folderAt(Gone, "uri"))
      Current.Folders.erase(*Path);
  for (const json::Value &New : elements(Received.Parameters, "event.added"))
    if (auto Path = folderAt(New, "uri"))
      Current.Folders.insert(*Path);
  return rescan(Received);
}

Error Server::rescan(const Message &) {
  Work->update(Current, /*Rescan=*/true);
  return Error::success();
}

Error Server::answerHover(const Message &Received) {
  std::shared_ptr<const Document> Subject;
  Position Place;
  if (Error Failure =
          llvm::joinErrors(findSubject(Received, Subject),
                           read(Received.Parameters, "position", Place)))
    return Failure;
  bool Markdown = lists("textDocument.hover.contentFormat", "markdown");
  Work->ask(
      {*Received.Id, Subject, /*OffersEdits=*/nullptr, [=](const Review &Made) {
         return hover(Made, *Subject, Place, Markdown);
       }});
  return Error::success();
}

Error Server::answerActions(const Message &Received) {
  const json::Value &Parameters = Received.Parameters;
  std::shared_ptr<const Document> Subject;
  ActionRequest Request;
  if (Error Failure =
          llvm::joinErrors(findSubject(Received, Subject),
                           read(Parameters, "range", Request.Selection)))
    return Failure;
  Request.File = Subject->File;
  for (const json::Value &Kind : elements(Parameters, "context.only"))
    Request.Only.emplace_back(Kind.getAsString().value_or(""));
  constexpr int AutomaticTrigger = 2;
  Request.Automatic =
      member(Parameters, "context.triggerKind") == AutomaticTrigger;
  Request.Applies = {
      supports("workspace.workspaceEdit.documentChanges"),
      lists("workspace.workspaceEdit.resourceOperations", "create")};
  Request.ShowsDisabled = supports("textDocument.codeAction.disabledSupport");
  Request.Tell = [this](const std::string &Why) { News.warn(Why); };
  Request.StillWanted = [this, Id = *Received.Id] {
    return Editor.awaitsReply(Id);
  };
  Work->ask({*Received.Id, Subject,
             [=](const Review &Made) { return hasActions(Made, Request); },
             [=](const Review &Made) { return actions(Made, Request); }});
  return Error::success();
}

} // namespace

int serve(const Options &Given) { return Server(Given).run(); }

} // namespace cuahead::lsp
