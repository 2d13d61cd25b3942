#include "triage/real_time.hpp"

#include "triage/reruns.hpp"

namespace ordeal {
namespace {

// These count the time that was skipped, which unlike the rest does not depend on how busy the machine is.
constexpr Duration longest_real_time_story = std::chrono::seconds(3);
constexpr Duration longest_real_time_check = std::chrono::seconds(30);
constexpr size_t least_real_time_tries = 3;

}  // namespace

void confirm_in_real_time(Context& context, const Inquiry& inquiry, Confirmation& confirmation) {
  const Duration skipped = confirmation.trace.skipped;
  if (skipped == Duration() || inquiry.interface_only || confirmation.mismatch.is_failed_start()) return;
  const double rate = static_cast<double>(confirmation.reproduced) / static_cast<double>(confirmation.attempted);
  const size_t tries = std::max(least_real_time_tries, runs_to_see(rate));
  const size_t affordable =
      skipped > longest_real_time_story ? 0 : static_cast<size_t>(longest_real_time_check / skipped);

  PlayOptions options = context.book.options_for(inquiry.story);
  options.only = inquiry.only;
  options.real_time = true;
  for (size_t done = 0; done < std::min(tries, affordable); ++done) {
    const Trace trace = std::move(run_fresh(context, inquiry.story, 1, options, done > 0).front());
    const Mismatch* first = trace.first_mismatch();
    if (first == nullptr || !first->same_place(confirmation.mismatch)) continue;
    confirmation.notes.emplace_back("reproduced in real time too");
    return;
  }
  if (affordable < tries) {
    confirmation.notes.emplace_back("seen in virtual time only: in real time its story takes too long to try");
    return;
  }
  confirmation.kind = Confirmation::Kind::not_judged;
  confirmation.why_not_judged = "it shows in virtual time and not in real time; try without `virtual_time`";
}

}  // namespace ordeal
