#include "triage/history.hpp"

#include "core/json_text.hpp"
#include "plan/load.hpp"

namespace ordeal {
namespace {

constexpr size_t most_events_of_short_history = 200;
// More than this is not begun once time is up.
constexpr size_t most_events_after_time = 2000;

size_t events_before(const Story& story) {
  size_t count = 0;
  for (const Story& earlier : story.earlier) count += earlier.events.size();
  return count;
}

bool shows_suspect(Context& context, const Story& story, const Mismatch& suspect) {
  const Trace trace = context.runner.run(
      {.plan = context.plan, .story = story, .options = context.book.options_for(story), .is_optional = true});
  return trace.first_mismatch() != nullptr && trace.first_mismatch()->signature == suspect.signature;
}

// The latest story alone, then the latest two, four and so on.
void keep_latest_needed(Context& context, Story& story, const Mismatch& suspect) {
  for (size_t kept = 1; kept < story.earlier.size() && !context.runner.is_out_of_time(); kept *= 2) {
    Story shorter = story.with_events(story.events);
    shorter.earlier.erase(shorter.earlier.begin(), shorter.earlier.end() - static_cast<ptrdiff_t>(kept));
    if (!shows_suspect(context, shorter, suspect)) continue;
    story = std::move(shorter);
    return;
  }
}

}  // namespace

bool has_long_history(const Story& story) { return events_before(story) > most_events_of_short_history; }

void demand_steadiness_of_history(Confirmation& confirmation) {
  if (confirmation.is_reproduced() && confirmation.is_flaky() && !confirmation.trace.story.earlier.empty())
    confirmation.kind = Confirmation::Kind::absent;
}

Confirmation confirm_with_history(Context& context, Inquiry inquiry, const std::vector<std::string>& served) {
  for (const std::string& text : served)
    inquiry.story.earlier.push_back(adopt_story("an earlier story", parse_json(text).value(), *context.plan));
  const Mismatch& suspect = *inquiry.suspect();
  if (context.runner.is_out_of_time() && events_before(inquiry.story) > most_events_after_time) {
    return {.kind = Confirmation::Kind::not_judged,
            .why_not_judged = "fresh processes do not show it, and time ran out before it was tried on used ones",
            .trace = {.story = inquiry.story},
            .mismatch = suspect};
  }
  keep_latest_needed(context, inquiry.story, suspect);
  inquiry.attempts_if_absent = 0;
  Confirmation result = confirm(context, inquiry);
  demand_steadiness_of_history(result);
  if (result.is_reproduced() && result.mismatch.signature != suspect.signature)
    result.kind = Confirmation::Kind::absent;
  return result;
}

}  // namespace ordeal
