#pragma once

#include "triage/context.hpp"

namespace ordeal {

// What is asked of `confirm`.
struct Inquiry {
  Story story;
  // What was seen or recorded before, if anything. The first of its mismatches is the suspect.
  std::optional<Mismatched> seen;
  size_t attempts = 1;
  size_t attempts_if_absent = 0;  // if nothing shows, it may be flaky, so this many are made in all
  bool is_first_look = false;     // a full inquiry will follow, so a steady mismatch is taken at its word
  bool interface_only = false;
  std::optional<Role> only;  // one side alone
  // The search has just seen it, and the story ends there. If it proves to be noise, nothing is left to ask.
  bool is_from_search = false;
  bool was_on_used_processes = false;
  // From then on, wiped processes have shown it many times over, and its values have not moved with the clock.
  std::optional<Deadline> steady_since;

  const Mismatch* suspect() const { return seen ? &seen->mismatches.front() : nullptr; }
};

struct Confirmation {
  enum class Kind {
    reproduced,  // the suspect, or else another mismatch
    noise,       // two runs of old show the same difference, and no envelope fits it
    excused,     // a rule that was learned covers the suspect, and nothing else differs
    absent,      // no attempt showed a mismatch
    not_judged,
  };

  Kind kind = Kind::absent;
  std::string why_not_judged;
  bool is_too_rare = false;  // see NotJudged
  Trace trace;               // an attempt that showed it; else the first
  Mismatch mismatch;
  std::vector<Mismatch> also;

  size_t attempted = 0;
  size_t reproduced = 0;
  size_t as_suspected = 0;  // attempts that showed the suspect itself, values and all
  bool varies = false;
  bool is_first_look = false;
  std::map<std::string, size_t> other_attempts;
  std::vector<std::string> notes;

  bool is_reproduced() const { return kind == Kind::reproduced; }
  bool is_flaky() const { return reproduced < attempted; }
  // What its attempt showed, with `mismatch` first. For one that is reproduced.
  const Mismatched& seen() const { return std::get<Mismatched>(trace.end); }
};

// Before a mismatch is believed: reruns its story on fresh processes, and runs old against old.
// It learns rules for the noise that it meets.
Confirmation confirm(Context& context, Inquiry inquiry);

// Whether a busy machine could be the cause: a timeout, a failed start, or a retry on a link.
bool load_can_explain(const Plan& plan, const Mismatch& mismatch);

// How many runs it takes to be fairly sure of seeing, once, what shows in this share of them.
size_t runs_to_see(double rate);

}  // namespace ordeal
