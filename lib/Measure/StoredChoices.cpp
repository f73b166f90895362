#include "Measure/StoredChoices.h"
#include "Rules/Rules.h"

using namespace llvm;

namespace cuahead {
namespace {

bool hasSameSubject(const StoredChoice &Entry, const Proposal &Offer) {
  return Entry.Subject == Offer.Subject;
}

bool hasSameCode(const StoredChoice &Entry, const Proposal &Offer) {
  return Entry.Chosen.Fingerprint.empty() || Offer.Fingerprint.empty()
             ? hasSameSubject(Entry, Offer)
             : Entry.Chosen.Fingerprint == Offer.Fingerprint;
}

/// Pairs the choices and the proposals of one overload.
class Matcher {
public:
  Matcher(std::vector<const StoredChoice *> Entries,
          std::vector<const Proposal *> Offers, Choices &Chosen)
      : Stored(std::move(Entries)), Current(std::move(Offers)), Chosen(Chosen),
        HasRewrittenLoop(
            any_of(Current, std::mem_fn(&Proposal::BesideRewrite))) {
    // In the order of the text, in which `loop 2` comes before `loop 10`.
    sort(Stored, [](auto *Left, auto *Right) {
      int Order = StringRef(Left->Subject).compare_numeric(Right->Subject);
      return Order ? Order < 0 : Left < Right;
    });
  }

  /// Returns the choices that found their code.
  std::set<const StoredChoice *> pairUnchanged() {
    dropFulfilled();
    std::set<const StoredChoice *> Found(Stored.begin(), Stored.end());
    // Of equal loops, one may have been edited.
    pair([&](const StoredChoice &Entry, const Proposal &Offer) {
      return hasSameCode(Entry, Offer) && hasSameSubject(Entry, Offer) &&
             (Entry.Chosen.Fingerprint.empty() || !HasRewrittenLoop);
    });
    pair(hasSameCode);
    for (const StoredChoice *Entry : Stored)
      Found.erase(Entry);
    return Found;
  }

  /// `Settled` found their code in other overloads.
  void pairChanged(const std::set<const StoredChoice *> &Settled) {
    erase_if(Stored, [&](auto *Entry) { return Settled.contains(Entry); });
    erase_if(Current, std::mem_fn(&Proposal::get<Refusal>));
    // A choice to rewrite that no proposal is like has been made.
    WasFixed |= any_of(Stored, [&](auto *Entry) {
      return Entry->Chosen.Apply && none_of(Current, [&](auto *Offer) {
               return isLike(*Entry, *Offer);
             });
    });
    // A rewrite nearby may have changed the code of what tuning rejected.
    for (const Proposal *Offer : Current)
      if (WasFixed && any_of(Stored, [&](auto *Entry) {
            return !Entry->Chosen.Apply && isLike(*Entry, *Offer);
          }))
        Chosen[keyOf(*Offer)] = {.Apply = false};
    erase_if(Current,
             [&](auto *Offer) { return Chosen.contains(keyOf(*Offer)); });
    pair(hasSameSubject);
  }

private:
  using Test = function_ref<bool(const StoredChoice &, const Proposal &)>;

  static bool isLike(const StoredChoice &Entry, const Proposal &Offer) {
    return Entry.Origin == Offer.Origin &&
           unnumbered(Entry.Subject) == unnumbered(Offer.Subject);
  }

  /// Where choices outnumber the proposals that have their code, those that are
  /// gone are those that `fix` has made. It leaves a trace of a loop's.
  void dropFulfilled() {
    for (const StoredChoice *Entry : std::vector(Stored)) {
      auto Fits = [&](const StoredChoice *Each, const Proposal *Offer) {
        return isLike(*Each, *Offer) && hasSameCode(*Each, *Offer);
      };
      std::vector<const Proposal *> Offers;
      copy_if(Current, std::back_inserter(Offers),
              std::bind_front(Fits, Entry));
      bool Outnumbers = Offers.empty() || count_if(Stored, [&](auto *Other) {
                                            return Fits(Other, Offers.front());
                                          }) > std::ssize(Offers);
      bool MayBeMade = rule(*Entry->Origin).When == Stage::Loops
                           ? HasRewrittenLoop
                           : !Offers.empty();
      if (Entry->Chosen.Apply && Outnumbers && MayBeMade) {
        erase(Stored, Entry);
        WasFixed = true;
      }
    }
  }

  void pair(Test Fits) {
    erase_if(Current, [&](const Proposal *Offer) {
      auto Entry = find_if(Stored, [&](auto *Each) {
        return isLike(*Each, *Offer) && Fits(*Each, *Offer);
      });
      if (Entry == Stored.end())
        return false;
      Chosen[keyOf(*Offer)] = (*Entry)->Chosen;
      // What is there already is refused.
      WasFixed |= (*Entry)->Chosen.Apply && Offer->get<Refusal>();
      Stored.erase(Entry);
      return true;
    });
  }

  std::vector<const StoredChoice *> Stored;
  std::vector<const Proposal *> Current;
  Choices &Chosen;
  const bool HasRewrittenLoop;
  bool WasFixed = false;
};

} // namespace

void matchChoices(ArrayRef<const StoredChoice *> Stored,
                  ArrayRef<const Proposal *> Current,
                  const std::set<StringRef> &Defined, Choices &Chosen) {
  std::map<StringRef, std::vector<const Proposal *>> Overloads;
  for (const Proposal *Offer : Current)
    Overloads[Offer->Signature.text()].push_back(Offer);
  std::vector<Matcher> Matchers;
  std::set<const StoredChoice *> Settled;
  for (auto &[Signature, Offers] : Overloads) {
    // A rewrite, or a flag, may change the parameters of a function.
    std::vector<const StoredChoice *> Own;
    copy_if(Stored, std::back_inserter(Own),
            [&, Signature = Signature](const StoredChoice *Entry) {
              return Entry->Signature == Signature ||
                     !Defined.contains(Entry->Signature);
            });
    Settled.merge(
        Matchers.emplace_back(Own, std::move(Offers), Chosen).pairUnchanged());
  }
  for (Matcher &Each : Matchers)
    Each.pairChanged(Settled);
}

} // namespace cuahead
