#pragma once

#include "triage/archive.hpp"
#include "triage/investigate.hpp"

namespace ordeal {

// A story that has ended in a mismatch.
struct Sighting {
  Story story;
  Mismatched seen;
  Progress found_after;
  std::vector<std::string> served;  // by its processes, if they were reused
};

// Empty if the run has not ended so.
std::optional<Sighting> sighting_in(Trace& trace, const Progress& found_after);

struct TriageSettings {
  bool shrink = true;
  std::optional<size_t> max_findings;
};

// Takes each mismatch of the search to its fate, and keeps the stories of those that matter.
class Triage {
 public:
  Triage(Context& context, Ledger& ledger, Archive& archive, const TriageSettings& settings)
      : context_(context), ledger_(ledger), archive_(archive), settings_(settings) {}

  void take(Sighting sighting);
  // For every story of the search: what passed as noise in it may prove to be a mismatch.
  void audit(const Trace& trace, const Progress& found_after);

  // When the search is over: old may since have been seen to do what could not be judged at the time.
  void reconsider();

  bool has_enough() const { return settings_.max_findings && ledger_.findings().size() >= *settings_.max_findings; }
  double seconds() const { return to_seconds(context_.runner.now() - began_); }
  // Saves the result as it stands, so that a run that is killed loses nothing.
  void checkpoint() { archive_.save_result(ledger_.result(Ledger::Standing::under_way, seconds())); }

 private:
  // One mismatch on its way.
  struct Case {
    Ledger::Ticket ticket;
    const Sighting& sighting;
    const Story& original;  // what the search played, which may have been longer
    std::string pending_id;
    std::string pending_file;
    bool is_new = false;  // no finding has its signature, and it is not known for noise
  };

  // A mismatch that only more knowledge of old can settle.
  struct Waiting {
    Ledger::Ticket ticket;
    Story story;
    Mismatched seen;
    std::string pending_id;
  };

  void enter_old_news(Sighting& sighting, std::set<std::string>& counted);
  // False if what else its step shows cannot be judged either.
  bool pursue(const Sighting& sighting, const Story& original);
  // Gives its file.
  std::string save_pending(const Case& one, Story story, const Mismatch& mismatch);
  Fate decide(const Case& one);
  Investigation investigation_of(const Case& one);
  void show_meanwhile(const Case& one, const Confirmation& confirmation);
  Fate fate_of_conclusion(const Case& one, const Conclusion& conclusion);
  std::optional<Fate> find_duplicate(const Mismatch& mismatch, const Story& story);
  Finding report(const Case& one, const Conclusion& conclusion);
  Finding set_aside(const Case& one, const Confirmation& confirmation);

  Context& context_;
  Ledger& ledger_;
  Archive& archive_;
  TriageSettings settings_;
  std::vector<Waiting> waiting_;
  Deadline began_ = context_.runner.now();
};

}  // namespace ordeal
