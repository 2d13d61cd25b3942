#pragma once

#include "campaign/session.hpp"

namespace ordeal {

struct Inquiry {
  Story story;
  std::optional<Mismatch> suspect;  // what was seen or recorded before, if anything
  size_t attempts = 1;
  bool interface = false;    // it is about the interface, not the events
  bool quick = false;        // a first look, which a full one will follow
  bool persistent = false;   // try on for a while if nothing shows, since it may be flaky
  std::optional<Role> only;  // one side alone
  bool with_interface = false;
};

struct Judgement {
  enum class Kind {
    reproduced,
    noise,   // two runs of old show the same difference
    absent,  // no attempt showed a mismatch
    excused_by_new_rules,
    cut_short,
  };

  Kind kind = Kind::absent;
  Trace trace;  // an attempt that showed it; else the first
  Mismatch mismatch;
  std::vector<Mismatch> also;
  size_t attempted = 0;
  size_t reproduced = 0;
  size_t as_suspected = 0;  // attempts that showed the suspect itself, values and all
  bool varies = false;
  std::map<std::string, size_t> other_attempts;
  bool interface_differs = false;
  std::vector<std::string> notes;

  bool is_flaky() const { return reproduced < attempted; }
};

// Before a mismatch is believed: reruns its story on fresh processes, and runs old against old.
// It learns rules for the noise that it meets. Throws NeverStarted.
Judgement confirm(Session& session, Inquiry inquiry);

// Whether a busy machine could be the cause: a timeout, or a retry on a link.
bool load_can_explain(const Plan& plan, const Mismatch& mismatch);

}  // namespace ordeal
