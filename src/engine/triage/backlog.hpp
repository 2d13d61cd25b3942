#pragma once

#include <list>

#include "triage/investigate.hpp"

namespace ordeal {

// A story that has ended in a mismatch.
struct Sighting {
  Story story;
  Mismatched seen;
  Progress found_after;
  std::vector<std::string> served;      // by its processes, if they were reused
  std::vector<Mismatch> wrong_ids;      // in its last step, those that name another thing, known or not
  std::set<std::string> changed_calls;  // the general paths of the values that have differed in its side effects
};

// Empty if the run has not ended so.
std::optional<Sighting> sighting_in(Trace& trace, const Progress& found_after);

// One mismatch on its way to a fate. The others of its step wait behind it, in the sighting.
struct Case {
  enum class Stage {
    seen,
    drafted,   // shrunk on wiped processes, and no duplicate
    unsteady,  // wiped processes do not show it again as it was, so it needs the careful way
  };

  const Mismatch& mismatch() const { return sighting.seen.mismatches.front(); }

  Sighting sighting;
  Story original;                    // what the search played, which may have been longer
  std::optional<Sighting> shortcut;  // another finding's minimal story, which shows this too
  size_t taken_from_step = 0;        // how many of its step have had their fate
  std::set<std::string> counted;     // the findings that have counted this story

  Ledger::Ticket ticket{};
  Deadline steady_since;  // from when on its values are known to have stayed the same
  std::string pending_id;
  std::string pending_file;
  bool is_new = false;  // no finding has its signature, and it is not known for noise
  Stage stage = Stage::seen;
  size_t turns_used_up = 0;  // on the careful way
  std::optional<Conclusion> draft;
  std::vector<Events> other_roads;  // the drafts of other cases that have proved to be this one
  bool has_known_cause = false;     // its draft belongs to the group of a finding

  // Whether it makes the same edit as one of the first so many findings.
  mutable size_t findings_compared = 0;
  mutable bool has_known_edit = false;
};

// The cases that wait for their turn, and which of them goes first.
class Backlog {
 public:
  // From the most pressing down.
  enum class Rank {
    new_cause,
    new_look,
    new_fault,
    new_after_change,
    unsteady,
    same_cause,
    same_look,
    after_changed_value,
    has_had_turn
  };
  static bool is_urgent(Rank rank) { return rank <= Rank::unsteady; }

  explicit Backlog(const Ledger& ledger) : ledger_(ledger) {}

  void add(Case one) { cases_.push_back(std::move(one)); }
  size_t size() const { return cases_.size(); }
  bool has(const std::string& pending_id) const {
    return std::ranges::count(cases_, pending_id, &Case::pending_id) > 0;
  }
  size_t count_urgent() const;
  // There must be one.
  Case take_first();

  // If a draft with the same id is waiting, it takes in this one's, and its id is given.
  std::optional<std::string> merge_draft(const Case& one, const RuleBook& book);
  // The case looked like a new cause and was none, so others like it can wait.
  void note_old_news(const Case& one) { old_news_.insert(look_of(one)); }

  // So that stories can get past what is waiting.
  KnownDifferences provisional() const;
  // A mismatch has proved to stand by itself after these, so what comes after them is no less pressing for that.
  void note_unavoidable(const std::vector<Signature>& changes) { unavoidable_.insert(changes.begin(), changes.end()); }

 private:
  // Its signature, how its list has changed, and the latest fault.
  using Look = std::tuple<Signature, LengthChange, std::string>;
  static Look look_of(const Case& one);
  bool has_known_edit(const Case& one) const;
  bool may_answer_known_call(const Case& one) const;
  bool may_have_known_cause(const Case& one) const;
  Rank rank_of(const Case& one) const;
  std::vector<const Finding*> findings_like(const Mismatch& mismatch) const;
  std::list<Case>::const_iterator first() const;

  const Ledger& ledger_;
  std::list<Case> cases_;
  std::set<Signature> unavoidable_;
  std::set<Look> old_news_;
};

}  // namespace ordeal
