#pragma once

#include "campaign/findings.hpp"
#include "campaign/store.hpp"

namespace ordeal {

struct TriageSettings {
  bool shrink = true;
  std::optional<size_t> max_findings;
};

// Takes each mismatch of the search to its end: a finding, a duplicate, noise, or unconfirmed.
class Triage {
 public:
  // Without a store, nothing is saved.
  Triage(Session& session, const Store* store, const TriageSettings& settings)
      : session_(session), store_(store), settings_(settings) {}

  // Replays what earlier runs left in the store, and the accepted findings. `header` says which programs run.
  void review_earlier(const Story& header);
  void take(const Trace& trace, const Progress& found_after);
  void take_interface(const Trace& trace, const Progress& found_after);

  bool has_enough() const {
    return settings_.max_findings && session_.run.result.findings.size() >= *settings_.max_findings;
  }
  bool interface_is_settled() const { return interface_is_settled_; }
  size_t stories_given_up() const { return stories_given_up_; }
  // Writes result.json as it stands, so that a run that is killed loses nothing.
  void checkpoint(const Finding* pending = nullptr) const;

 private:
  struct Case {
    Story original;
    Progress found_after;
    size_t replays = 0;
    std::string pending_id;
  };

  // True if something was settled that may let the same story go further.
  bool pursue(Case one, const Story& story, const Mismatch& mismatch);
  bool shrink_and_report(Case one, const Judgement& confirmed, bool fresh);
  bool settle(const Case& one, const Judgement& judgement, bool minimal);
  bool is_duplicate(const Mismatch& mismatch, const Story& story);
  void report(const Case& one, const Judgement& judgement, bool minimal);
  void set_aside(const Case& one, const Judgement& judgement);
  void review_finding(const Store::Shelved& shelved);
  void review_accepted(const AcceptedFinding& finding);
  Trace replay_once(const Story& story, bool with_interface);

  Session& session_;
  const Store* store_;
  TriageSettings settings_;
  bool interface_is_settled_ = false;
  size_t stories_given_up_ = 0;
};

}  // namespace ordeal
