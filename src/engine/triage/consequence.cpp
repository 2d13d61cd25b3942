#include "triage/consequence.hpp"

#include "plan/slices.hpp"
#include "report/wording.hpp"
#include "triage/variations.hpp"

namespace ordeal {
namespace {

constexpr size_t most_tries_for_control = 48;

std::vector<Story> candidates_for_control(const Plan& plan, const Story& story, size_t changing_step) {
  const Events& events = story.events;
  std::vector<Story> stories;
  for (size_t at = 0; at + 1 < changing_step; ++at) {
    std::vector<bool> keep(events.size(), true);
    keep[at] = false;
    Events fewer = keep_events(plan, events, keep);
    if (fewer.size() + 1 == events.size()) stories.push_back(story.with_events(std::move(fewer)));
  }
  const std::vector<ArgumentSite> sites = argument_sites(plan, events);
  for (const ArgumentSite& site : sites) {
    const std::vector<ArgumentSite> twins = twins_of(site, sites);
    if (site.step > changing_step || twins.front().step != site.step) continue;
    for (const std::optional<Json>& value : other_values(site))
      stories.push_back(story.with_events(with_argument(events, twins, value)));
  }
  // Those with other arguments are kept: they can show the mismatch to be there without the change.
  stories.erase(stories.begin(),
                stories.end() - static_cast<ptrdiff_t>(std::min(stories.size(), most_tries_for_control)));
  return stories;
}

}  // namespace

bool may_be_consequence(const Mismatch& mismatch) {
  // No value in state gives new the right to break.
  return !mismatch.after.empty() && mismatch.side.empty() &&
         !is_breakdown_kind(mismatch.signature.outcome_kinds().new_side);
}

bool is_consequence(Context& context, const Story& story, const Mismatch& mismatch) {
  if (!may_be_consequence(mismatch) || mismatch.after_step == 0) return false;
  Variations variations(context, story, mismatch);
  const std::vector<Story> stories = candidates_for_control(*context.plan, story, mismatch.after_step);
  const std::vector<Trace> traces = variations.play(stories);
  const Trace base = variations.play(story.events);
  if (!variations.shows_it(base, story.events.size())) return false;
  const size_t steps_after_change = story.events.size() - mismatch.after_step;
  const auto is_the_change = [&](const Excuse& one) {
    return std::ranges::count(mismatch.after, one.mismatch.signature) > 0;
  };

  bool has_control = false;
  for (size_t at = 0; at < traces.size(); ++at) {
    const Trace& trace = traces[at];
    const size_t length = stories[at].events.size();
    if (!variations.has_played(trace, length) || std::ranges::any_of(trace.excused, is_the_change)) continue;
    if (variations.shows_it(trace, length)) return false;
    const ShownStep& changing = trace.shown.at(trace.shown.size() - 1 - steps_after_change);
    // A last event that old now refuses has not been given the chance to go wrong.
    const bool ends_alike = trace.shown.back().kinds.old_side == base.shown.back().kinds.old_side;
    has_control = has_control || (ends_alike && !changing.skipped && is_success_kind(changing.kinds.old_side));
  }
  return has_control;
}

}  // namespace ordeal
