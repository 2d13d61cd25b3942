#pragma once

#include "triage/shrinker.hpp"

// Confirm, shrink, confirm: the one way from a mismatch to a conclusion, in every command.
namespace ordeal {

struct Investigation {
  Inquiry inquiry;
  std::vector<std::string> served;  // by the processes that showed it, if they were reused
  Deadline shrink_until = Deadline::max();
  bool has_come_before = false;  // and was not reproduced then

  // Called once the mismatch has come again, before the long work of shrinking. Without it, nothing is shrunk.
  std::function<ShrinkSettings(const Confirmation& first)> prepare_to_shrink;
  // Called with the shrunk story. It gives a fate if that proves to be old news, and no more is then done.
  std::function<std::optional<Fate>(Shrinker& shrinker, const Shrunk& shrunk, const Story& story)> on_shrunk;
};

struct Conclusion {
  Confirmation confirmation;
  std::optional<Fate> known_as;  // what `on_shrunk` gave
  bool minimal = false;
  size_t replays = 0;
};

Conclusion investigate(Context& context, const Investigation& investigation);

// The cheap first look, on wiped processes where the plan has them. Empty unless so many runs all show the mismatch
// as it was, in a story that can be shrunk. Only runs on fresh processes count as its attempts.
std::optional<Confirmation> look_again(Context& context, const Story& story, const Mismatch& mismatch, size_t runs);
// The same for the last event of a long story, with only the faults and what that event refers to. Every operation
// that meets a fault may wait out a timeout, so two runs of the whole can take longer than all of the shrinking.
std::optional<Confirmation> look_at_slice(Context& context, const Story& story, Mismatch mismatch, size_t runs);

// A second may end between the replies of the two sides.
bool may_be_tick_of_clock(const Mismatch& mismatch);

// Attempts enough that a mismatch which the search has just seen is not lost for being flaky.
size_t attempts_for_a_sighting(const Context& context);
// An inquiry into the mismatch that a story has stored. One that was flaky gets attempts enough to be called gone.
Inquiry inquiry_into_stored(const Context& context, const Story& story);

// The fate of the mismatch that was looked into. `finding` is asked for only if the fate holds one.
Fate fate_of(Context& context, const Confirmation& confirmation, const std::function<Finding()>& finding);

// Why the stored mismatch cannot be called gone, though no attempt showed it. Empty if it can.
std::string why_not_gone(const Inquiry& inquiry, const Confirmation& confirmation);

}  // namespace ordeal
