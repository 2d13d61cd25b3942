#pragma once

#include "judge/excuses.hpp"

// What known differences have left behind in the state of the sides.
//
// A story goes on past such a difference, or it would hide all that comes after it. But the difference stays, and is
// seen again after every event, and replies may show it. Whatever plainly is that difference again is explained here,
// by its values. Any other mismatch stands. It is marked as coming after a changed value, and triage finds out by
// experiment whether it follows from that (triage/consequence.hpp).
namespace ordeal {

class Drift {
 public:
  // Where the state differed before the first event.
  void begin_with(const std::vector<Mismatch>& differences);
  // Sets `is_from_start` and `after`.
  void mark(Mismatch& mismatch) const;

  bool is_empty() const { return entries_.empty(); }
  // For a difference in state that is still there, as it was or as it has moved along.
  std::optional<Excuse> find_remains(const Mismatch& mismatch) const;
  // For the changed value showing in another place.
  std::optional<Excuse> find_echo(const Mismatch& mismatch) const;

  // Each takes what was excused in one step. The first is for before its replies are looked at.
  void take_remains(const std::vector<Excuse>& excuses);
  void take_step(const std::vector<Excuse>& excuses, const Step& step);

 private:
  struct Origin {
    Excuse excuse;
    Change change;
  };
  struct Entry {
    Mismatch latest;
    std::shared_ptr<const Origin> origin;
    bool is_there = true;  // else it has gone, or a probe that failed has not shown it
  };

  bool is_more_than_accepted(const Mismatch& mismatch) const;
  const Entry* entry_behind(const Mismatch& mismatch) const;
  static bool has_moved_along(const Entry& entry, const Mismatch& mismatch);
  static bool is_echo_of(const Entry& entry, const Mismatch& mismatch);
  const Entry* find_sum(const Mismatch& mismatch) const;

  std::set<std::string> at_start_;
  std::map<Path, Entry> entries_;  // as each was last seen
  std::map<Path, Entry> moved_;    // those that the step being judged has moved
  std::vector<Signature> changed_values_;
  size_t first_change_ = 0;
};

}  // namespace ordeal
