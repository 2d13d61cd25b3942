#pragma once

#include "replay/play.hpp"
#include "triage/claim_watch.hpp"
#include "triage/ledger.hpp"

namespace ordeal {

// A finding that a team has said is intended.
struct AcceptedFinding {
  std::string id;
  std::string why;
  bool is_narrow = false;              // else it covers any value at its place, as release 0.2 wrote them
  std::optional<Story> story;          // empty if it no longer fits the plan
  std::shared_ptr<const Reach> reach;  // of a narrow one that has a story
};

// What a run has come to know of one plan: the rules that it has learned, and the differences that need no second look.
// The rules in a stored story are not among them. They were true of old on another day, and hold for that story alone.
class RuleBook {
 public:
  // The plan's acceptances are entered in `ledger`, and so is each rule that is learned.
  RuleBook(const Plan& plan, std::vector<AcceptedFinding> accepted, Ledger& ledger);

  // With the story's own rules, the learned ones, and the known differences as they are now.
  PlayOptions options_for(const Story& story) const;
  // For shrinking and the like. Were a known finding with this signature excused, shrinking would stop just short of
  // it, and report it again.
  PlayOptions options_to_show(const Story& story, const Mismatch& mismatch) const;
  // The same rules, as a plan would write them.
  Json rules_for(const Story& story) const;
  // Those of them that can matter to its events.
  Json rules_needed_by(const Story& story) const;
  EnvelopeBook& envelopes() { return envelopes_; }
  ClaimWatch& watch() { return watch_; }
  // What has been written into `envelopes` applies from now on.
  void take_in_envelopes();
  // These grow whenever the learned rules change, and whenever they come to excuse less.
  size_t revision() const { return revision_; }
  size_t limits_set() const { return limits_set_; }
  // Those that this run has learned for the mismatch's place.
  std::vector<Envelope::Kind> envelopes_at(const Mismatch& mismatch) const;

  const std::vector<AcceptedFinding>& accepted() const { return accepted_; }
  bool is_accepted(const std::string& id) const { return std::ranges::count(accepted_, id, &AcceptedFinding::id) > 0; }
  const KnownDifferences& known() const { return *known_; }
  bool knows(const Signature& signature) const;
  // Whether `other` has the signature of `wanted`, and is a known finding that has changed the list in another way.
  bool is_known_otherwise(const Mismatch& wanted, const Mismatch& other) const;
  // The id of a finding with this mismatch and this story.
  std::string id_for(const Mismatch& mismatch, const Events& events) const;
  // The fate of a mismatch that is a finding or an acceptance already. Only a story that is shrunk can tell that by its
  // id.
  std::optional<Fate> find_duplicate(const Mismatch& mismatch, const Story& story, bool is_shrunk);
  // Once it has been proved so many times, what is like it is no mismatch in stories with that change.
  void add_consequence(const Mismatch& mismatch, const Signature& change, size_t proofs_needed);
  // What a finding's story excuses: its mismatch, and those that merely come with it.
  void add_finding(const std::string& id, const Story& story, Excuse::Kind kind = Excuse::Kind::known);

  // Signatures at which old was seen to differ from itself, and no rule fitted.
  void mark_noisy(const Signature& signature) { noisy_.insert(signature); }
  bool is_noisy(const Signature& signature) const { return noisy_.contains(signature); }
  // Where old varies, either side now and then strays past the envelope. When old does, the envelope is widened.
  void count_outlier(const Mismatch& mismatch, Role role) { ++outliers_[place_of(mismatch)][role]; }
  bool is_new_no_wilder(const Mismatch& mismatch) const;

 private:
  static std::string place_of(const Mismatch& mismatch) { return mismatch.signature.event() + mismatch.general_path; }

  void add_known(KnownDifferences differences);

  const Plan& plan_;
  Ledger& ledger_;
  std::vector<AcceptedFinding> accepted_;
  EnvelopeBook envelopes_;
  ClaimWatch watch_;
  size_t revision_ = 0;
  size_t limits_set_ = 0;
  Json learned_ = Json::array();
  std::shared_ptr<const Rules> compiled_ = std::make_shared<Rules>();
  std::shared_ptr<const KnownDifferences> known_ = std::make_shared<KnownDifferences>();
  std::set<Signature> noisy_;
  std::map<std::pair<Signature, Signature>, size_t> proofs_of_consequence_;
  std::map<std::string, PerSide<size_t>> outliers_;
};

}  // namespace ordeal
