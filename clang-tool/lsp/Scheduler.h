// Does the slow work off the thread that reads messages. One thread keeps the
// index and the hints up with typing, and another waits for nvcc.
#ifndef CUAHEAD_LSP_SCHEDULER_H
#define CUAHEAD_LSP_SCHEDULER_H

#include "lsp/Connection.h"
#include "lsp/Index.h"
#include <condition_variable>
#include <thread>

namespace cuahead::lsp {

/// A request about one version of a document.
struct Query {
  json::Value Id;
  std::shared_ptr<const Document> Subject;
  /// Whether the answer would hold edits. If so, it is made from a final review
  /// that follows a new look at the disk.
  std::function<bool(const Review &)> OffersEdits;
  std::function<json::Value(const Review &)> Answer;
};

class Scheduler {
public:
  /// Called by one thread at a time, and never with an outdated review.
  struct Observer {
    std::function<void(const Review &)> Reviewed;
    /// Starts with nothing done, and ends with everything done.
    std::function<void(unsigned Done, unsigned Total)> Indexing;
  };

  Scheduler(Options Given, Connection &Editor, Observer Report);
  ~Scheduler();

  /// `Rescan` if files may have come or gone, or flags changed.
  void update(const Workspace &Now, bool Rescan);
  /// Replies once the index is whole and current; with null, if that is far
  /// off.
  void ask(Query Asked);

private:
  using Guard = std::unique_lock<std::mutex>;

  void analyse();
  void answerNext(Guard &Held);
  void reviewWorkspace(Guard &Held);
  void verify();
  void checkWithNvcc(Guard &Held);
  void answerWithEdits(Guard &Held);
  bool isStillWanted(const Query &Asked);
  void startRound(bool Rescan);
  bool isUpToDate() const { return ReviewedRound == Round; }

  Connection &Editor;
  Observer Report;
  Index Summaries;

  std::mutex Lock;
  std::condition_variable Changed;
  Workspace Current;
  /// Counts the events that outdate a review.
  uint64_t Round = 0, ReviewedRound = 0;
  bool WantsRescan = false, LongIndexing = false, Stopping = false;
  std::shared_ptr<const Review> Latest =
      std::make_shared<Review>(Review{.Final = true});
  std::vector<Query> Waiting, WaitingForNvcc;
  /// What nvcc last made of each unchecked finding, by its key and message.
  /// Hints keep that form while it runs again, and so do not flicker.
  std::map<std::pair<ProposalKey, std::string>, Finding> Judged;
  std::map<ProposalKey, std::string> UncheckedMessages;

  std::thread Analyst, Verifier;
};

} // namespace cuahead::lsp

#endif
