#pragma once

#include "triage/archive.hpp"
#include "triage/backlog.hpp"

namespace ordeal {

constexpr std::string_view past_most_findings = "the run had reached `--max-findings`";

// The costly work on one case: shrinking, sorting out what is known, and confirming.
//
// Most mismatches are steady, and most of those are known already. So a case is first drafted on wiped processes,
// which costs no start, and only a draft that is news is confirmed on fresh ones. Whatever is not as expected on that
// way, the case takes the careful one instead, from its sighting (investigate.hpp).
class Casework {
 public:
  // What triage allows for this piece of work.
  struct Means {
    size_t attempts = 1;
    std::optional<Deadline> shrink_until;  // empty: it is not to be shrunk
    bool is_thorough = false;
    std::function<bool()> wants_more;  // findings
    // For a shorter story with another mismatch, which is dealt with first.
    std::function<void(Sighting)> take_neighbour;
    // Called when the result has more to show, and when a finding's story has been saved.
    std::function<void()> checkpoint;
    std::function<void(const std::string& id, const Story&)> on_saved;
  };

  Casework(Context& context, Ledger& ledger, Archive& archive, Case& one, Means means)
      : context_(context), ledger_(ledger), archive_(archive), case_(one), means_(std::move(means)) {}

  // Takes the case one stage on. Gives its fate if that was the last.
  std::optional<Fate> advance();
  // What confirming it showed, once it is a finding.
  const std::optional<Confirmation>& confirmed() const { return confirmed_; }

 private:
  std::optional<Fate> make_draft();
  std::optional<Fate> confirm_draft();
  Fate decide_carefully();
  Investigation investigation();
  ShrinkSettings prepare_to_shrink(const Confirmation& first);
  std::optional<Fate> after_shrinking(Shrinker& shrinker, const Shrunk& shrunk, const Story& story);
  std::optional<Fate> test_for_consequence(const Mismatch& mismatch, const Story& story);
  Fate fate_of_conclusion(const Conclusion& conclusion);
  Finding report(const Conclusion& conclusion);
  Finding set_aside(const Confirmation& confirmation);

  Context& context_;
  Ledger& ledger_;
  Archive& archive_;
  Case& case_;
  Means means_;
  bool has_tested_for_consequence_ = false;
  std::optional<Confirmation> confirmed_;
};

// Writes the case's story, as it is so far, to the shelf `pending`, and lists it as provisional. Gives what is listed.
Finding show_pending(Context& context, Ledger& ledger, Archive& archive, Case& one, const Confirmation& so_far);

}  // namespace ordeal
