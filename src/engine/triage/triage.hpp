#pragma once

#include "triage/casework.hpp"
#include "triage/time_share.hpp"

// Takes each mismatch of the search to its fate, and decides when.
//
// As long as a run could still pass, every mismatch is dealt with at once. Only when it has a finding, and has a time
// limit to keep, do mismatches wait in the backlog while stories go on past them. What is lost by that, or is still
// waiting at the end, can then no longer change the verdict.
namespace ordeal {

struct TriageSettings {
  bool shrink = true;
  std::optional<size_t> max_findings;
  bool counts_stories = false;  // the search may end before its time
};

class Triage {
 public:
  Triage(Context& context, Ledger& ledger, Archive& archive, const TriageSettings& settings)
      : context_(context), ledger_(ledger), archive_(archive), settings_(settings) {}

  void take(Sighting sighting);
  // For every story of the search: what passed as noise in it may prove to be a mismatch.
  void audit(const Trace& trace, const Progress& found_after);
  // Does one piece of what is waiting, if it is triage's turn. Gives whether it did.
  bool work_if_due();
  // When the search is over: does what time is left for.
  void finish();

  // With the provisional ones.
  std::shared_ptr<const KnownDifferences> known_to_search();
  size_t waiting() const { return backlog_.size(); }
  TimeShare& time_share() { return share_; }
  bool has_time_to_review() const { return settings_.counts_stories || share_.allows_review(); }
  // How many attempts, and how long a shrink, the time allows for what is begun now.
  Casework::Means means_now() const;
  // The finding's story gets its requirements when there is time.
  void ask_for_requirements(const std::string& id, Story story);

  bool has_enough() const { return settings_.max_findings && ledger_.findings().size() >= *settings_.max_findings; }
  double seconds() const { return to_seconds(share_.elapsed()); }
  // Saves the result as it stands, so that a run that is killed loses nothing.
  void checkpoint();

 private:
  // A mismatch that only more knowledge of old can settle.
  struct Unexplained {
    Ledger::Ticket ticket;
    Story story;
    Mismatched seen;
    std::string pending_id;
  };

  bool can_wait() const { return share_.is_limited() && !ledger_.findings().empty() && !has_enough(); }
  void admit(Case one);
  void enter_old_news(Case& one);
  void open(Case& one);
  void work(Case one);
  std::optional<Fate> advance(Case& one, std::optional<Confirmation>& confirmed);
  void close(Case& one, Fate fate);
  void take_rest_of_step(Case one, const std::optional<Confirmation>& confirmed);
  void find_requirements();
  void reconsider();
  void note_news();

  Context& context_;
  Ledger& ledger_;
  Archive& archive_;
  TriageSettings settings_;
  TimeShare share_{context_.runner};
  Backlog backlog_{ledger_};
  std::shared_ptr<const KnownDifferences> known_to_search_;  // null when it is out of date
  std::list<std::pair<std::string, Story>> without_requirements_;
  std::vector<Unexplained> unexplained_;
  bool has_unsaved_news_ = false;
};

}  // namespace ordeal
