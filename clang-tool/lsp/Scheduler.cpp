#include "lsp/Scheduler.h"

namespace cuahead::lsp {

/// nvcc starts once typing has paused for this long.
constexpr std::chrono::milliseconds Pause(500);
/// Requests wait for no more units than this: an editor shows no server's
/// actions until all have answered.
constexpr unsigned FewUnits = 8;

Scheduler::Scheduler(Options Given, Connection &Editor, Observer Report)
    : Editor(Editor), Report(std::move(Report)), Summaries(std::move(Given)),
      Analyst(&Scheduler::analyse, this), Verifier(&Scheduler::verify, this) {}

Scheduler::~Scheduler() {
  {
    Guard Held(Lock);
    Stopping = true;
    startRound(false);
  }
  Analyst.join();
  Verifier.join();
}

void Scheduler::startRound(bool Rescan) {
  ++Round;
  WantsRescan |= Rescan;
  Changed.notify_all();
}

void Scheduler::update(const Workspace &Now, bool Rescan) {
  Guard Held(Lock);
  Current = Now;
  for (std::vector<Query> *Queue : {&Waiting, &WaitingForNvcc})
    std::erase_if(*Queue,
                  [&](const Query &Asked) { return !isStillWanted(Asked); });
  startRound(Rescan);
}

void Scheduler::ask(Query Asked) {
  Guard Held(Lock);
  if (LongIndexing)
    return Editor.reply(Asked.Id, nullptr);
  Waiting.push_back(std::move(Asked));
  Changed.notify_all();
}

bool Scheduler::isStillWanted(const Query &Asked) {
  if (Current.find(Asked.Subject->File) != Asked.Subject.get())
    Editor.refuse(Asked.Id, ErrorCode::ContentModified, "the document changed");
  return Editor.awaitsReply(Asked.Id);
}

void Scheduler::analyse() {
  for (Guard Held(Lock); !Stopping;) {
    if (!isUpToDate()) {
      reviewWorkspace(Held);
    } else if (Waiting.empty()) {
      Changed.wait(Held);
    } else {
      answerNext(Held);
    }
  }
}

void Scheduler::answerNext(Guard &Held) {
  Query Asked = std::move(Waiting.front());
  Waiting.erase(Waiting.begin());
  if (!isStillWanted(Asked))
    return;
  std::shared_ptr<const Review> Basis = Latest;
  if (Asked.OffersEdits && Asked.OffersEdits(*Basis)) {
    WaitingForNvcc.push_back(std::move(Asked));
    return startRound(/*Rescan=*/true);
  }
  Held.unlock();
  Editor.reply(Asked.Id, Asked.Answer(*Basis));
  Held.lock();
}

void Scheduler::reviewWorkspace(Guard &Held) {
  const uint64_t Started = Round;
  const Workspace Seen = Current;
  const bool First = Latest->Units.empty();
  const bool Rescan =
      std::exchange(WantsRescan, false) || !Latest->Problem.empty();
  unsigned Unfinished = 0;
  auto Watch = [&](unsigned Done, unsigned Total) {
    Guard Watching(Lock);
    LongIndexing = Total - Done > FewUnits;
    if (LongIndexing)
      for (std::vector<Query> *Queue : {&Waiting, &WaitingForNvcc})
        for (const Query &Asked : std::exchange(*Queue, {}))
          Editor.reply(Asked.Id, nullptr);
    if (Done == 0 ? Total > (First ? 0 : FewUnits) : Unfinished > 0) {
      Report.Indexing(Done, Total);
      Unfinished = Done == Total ? 0 : Total;
    }
    return Round == Started;
  };
  Held.unlock();
  std::optional<Review> Made = Summaries.review(Seen, Rescan, Watch);
  Held.lock();
  LongIndexing = false;
  if (Unfinished)
    Report.Indexing(Unfinished, Unfinished);
  if (Round != Started) {
    WantsRescan |= Made && !Made->Problem.empty();
    return;
  }

  UncheckedMessages.clear();
  if (!Made->Final)
    for (Finding &Found : Made->Result.Findings) {
      UncheckedMessages[Found.Key] = Found.Message;
      if (auto Last = Judged.find({Found.Key, Found.Message});
          Last != Judged.end()) {
        Found.Result = Last->second.Result;
        Found.Message = Last->second.Message;
      }
    }
  Latest = std::make_shared<Review>(std::move(*Made));
  ReviewedRound = Round;
  Report.Reviewed(*Latest);
  Changed.notify_all();
}

void Scheduler::verify() {
  for (Guard Held(Lock); !Stopping;) {
    if (isUpToDate() && !Latest->Final)
      checkWithNvcc(Held);
    else if (isUpToDate() && !WaitingForNvcc.empty())
      answerWithEdits(Held);
    else
      Changed.wait(Held);
  }
}

void Scheduler::checkWithNvcc(Guard &Held) {
  const uint64_t Started = Round;
  Changed.wait_for(Held, Pause,
                   [&] { return Round != Started || !WaitingForNvcc.empty(); });
  if (Round != Started)
    return;
  std::shared_ptr<const Review> Unchecked = Latest;
  Held.unlock();
  auto Checked = std::make_shared<Review>(*Unchecked);
  Checked->Result = makePlan(Checked->Request);
  Checked->Final = true;
  Held.lock();
  if (Round != Started)
    return;

  Judged.clear();
  for (const Finding &Found : Checked->Result.Findings)
    Judged[{Found.Key, UncheckedMessages[Found.Key]}] = Found;
  Latest = std::move(Checked);
  Report.Reviewed(*Latest);
}

void Scheduler::answerWithEdits(Guard &Held) {
  Query Asked = std::move(WaitingForNvcc.back());
  WaitingForNvcc.pop_back();
  if (!isStillWanted(Asked))
    return;
  const uint64_t Started = Round;
  std::shared_ptr<const Review> Basis = Latest;
  Held.unlock();
  json::Value Answer = Asked.Answer(*Basis);
  bool Fresh = Basis->matchesDisk();
  Held.lock();
  if (!Fresh)
    Editor.refuse(Asked.Id, ErrorCode::ContentModified, "a file changed");
  else if (Round == Started)
    Editor.reply(Asked.Id, std::move(Answer));
  else
    WaitingForNvcc.push_back(std::move(Asked));
}

} // namespace cuahead::lsp
