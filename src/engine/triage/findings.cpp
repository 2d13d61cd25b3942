#include "triage/findings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "changes/arguments.hpp"
#include "openapi/meaning.hpp"
#include "replay/transcript.hpp"
#include "report/wording.hpp"
#include "search/scalars.hpp"
#include "triage/consequence.hpp"
#include "triage/requirements.hpp"

namespace ordeal {
namespace {

// result.json repeats these, so it keeps only their ends; the log files have the rest.
constexpr size_t most_quoted_log = 4000;
constexpr size_t most_quoted_steps = 200;
constexpr size_t most_quoted_mismatches = 50;

Contract contract_of(const Plan& plan, const Mismatch& mismatch, const Events& events) {
  ActiveFaults active;
  for (const Event& event : events) active.apply(plan, event);
  return active.any_cleared() && active.faults().empty() ? Contract::recovery : mismatch.observed_in();
}

Events events_up_to(const Confirmation& confirmation) {
  const Events& played = confirmation.trace.story.events;
  return {played.begin(), played.begin() + static_cast<ptrdiff_t>(std::min(confirmation.mismatch.step, played.size()))};
}

bool has_particular_argument(const Plan& plan, const Events& events) {
  if (events.empty()) return false;
  return std::ranges::any_of(argument_sites(plan, {events.back()}), [](const ArgumentSite& site) {
    const std::optional<Json> simplest = simplest_value(*site.schema);
    return site.value && simplest && !same_value(*site.value, *simplest);
  });
}

std::vector<std::string> interface_changes(const Plan& plan, const Confirmation& confirmation) {
  const std::vector<Step>& steps = confirmation.trace.recording.steps;
  if (confirmation.mismatch.observed_in() != Contract::interface || steps.empty()) return {};
  std::vector<Mismatch> all = confirmation.also;
  all.push_back(confirmation.mismatch);
  std::vector<std::string> changes =
      openapi::describe_changes(member_or_null(steps.front().observations.old_side.value, "interface"), all);
  for (std::string& change : changes) change = apply_masks(change, plan.secrets);
  return changes;
}

}  // namespace

Finding make_finding(const Context& context, const Confirmation& confirmation) {
  const Events events = events_up_to(confirmation);
  const Trace& trace = confirmation.trace;
  Finding finding{.id = context.book.id_for(confirmation.mismatch, events),
                  .contract = contract_of(*context.plan, confirmation.mismatch, events),
                  .mismatch = confirmation.mismatch,
                  .also = confirmation.also,
                  .faults = fault_names(events),
                  .is_race = has_overlap(events),
                  .seed = trace.story.seed,
                  .vars = apply_masks(trace.story.vars, context.plan->secrets),
                  .original_length = written_count(events),
                  .length = written_count(events),
                  .attempted = confirmation.attempted,
                  .reproduced = confirmation.reproduced,
                  .flaky = confirmation.reproduced > 0 && confirmation.is_flaky(),
                  .varies = confirmation.varies,
                  .other_attempts = confirmation.other_attempts,
                  .notes = confirmation.notes,
                  .afterwards = as_written(trace.afterwards, trace.story.events)};
  std::ranges::move(interface_changes(*context.plan, confirmation), std::back_inserter(finding.notes));
  std::ranges::copy(trace.notes, std::back_inserter(finding.notes));
  if (const size_t earlier = trace.story.earlier.size(); earlier > 0) {
    finding.notes.push_back(
        fmt::format("fresh processes do not show it; it takes ones that have served {} and been wiped, as the story's "
                    "`earlier` has it",
                    count_of(earlier, "story", "stories")));
  }
  if (may_be_consequence(confirmation.mismatch)) {
    finding.notes.push_back(fmt::format("it may follow from the known difference `{}` at event {}",
                                        confirmation.mismatch.after.front().text(), confirmation.mismatch.after_step));
  }
  if (confirmation.is_reproduced() && confirmation.attempted > 0 && confirmation.attempted < context.attempts &&
      context.runner.time_limit())
    finding.notes.push_back(
        fmt::format("time allowed only {} of {} attempts", confirmation.attempted, context.attempts));
  finding.needs_particular_argument = has_particular_argument(*context.plan, events);
  finding.also.resize(std::min(finding.also.size(), most_quoted_mismatches));
  // Otherwise the steps are those of a run that did not show it.
  const size_t end =
      confirmation.reproduced == 0 && !confirmation.is_reproduced()
          ? 0
          : std::min(finding.mismatch.position + (finding.mismatch.lane == 0U ? 2 : 1), trace.shown.size());
  finding.steps =
      as_written(std::span(trace.shown).first(end).last(std::min(end, most_quoted_steps)), trace.story.events);
  if (finding.is_race) {
    finding.mismatch.step = written_count(events);
    for (Mismatch& other : finding.also) other.step = finding.mismatch.step;
  }
  for (const Role role : both_roles) {
    const std::string& log = trace.logs[role];
    finding.logs[role] = log.substr(log.size() > most_quoted_log ? log.find('\n', log.size() - most_quoted_log) + 1 : 0,
                                    most_quoted_log);
  }
  return finding;
}

Story make_reproducer(const Context& context, const Confirmation& confirmation, bool minimal) {
  Story story = confirmation.trace.playable_story(confirmation.mismatch.step);
  story.compare = context.book.rules_needed_by(story);
  story.known.clear();
  for (const Excuse& excuse : confirmation.trace.excused) {
    if (excuse.is_of_this_run() && std::ranges::count(story.known, excuse.mismatch.signature) == 0)
      story.known.push_back(excuse.mismatch.signature);
  }
  story.mismatch = mismatch_to_json(confirmation.mismatch);
  story.mismatch["minimal"] = minimal;
  const std::string id = context.book.id_for(confirmation.mismatch, events_up_to(confirmation));
  if (id != finding_id(confirmation.mismatch, story.events)) story.mismatch["id"] = id;
  if (confirmation.varies) story.mismatch["varies"] = true;
  // Accepting an interface accepts each of these, as it is now.
  for (size_t at = 0; confirmation.mismatch.observed_in() == Contract::interface && at < confirmation.also.size(); ++at)
    story.mismatch["also"].push_back(mismatch_to_json(confirmation.also[at]));
  if (confirmation.is_flaky()) {
    story.mismatch["flaky"] = true;
    story.mismatch["rate"] = std::round(1000.0 * static_cast<double>(confirmation.reproduced) /
                                        static_cast<double>(confirmation.attempted)) /
                             1000;
  }
  // Where one side failed and the other did not, or the interface has changed, the rest is the same news.
  if (confirmation.mismatch.decisive || confirmation.mismatch.observed_in() == Contract::interface) {
    std::set<std::string> signatures;
    for (const Mismatch& other : confirmation.also) signatures.insert(other.signature.text());
    if (!signatures.empty()) story.mismatch["with"] = signatures;
  } else if (confirmation.mismatch.is_in_header()) {
    // Another framework changes a dozen headers at once. Confirming each by itself would leave no time to search.
    std::set<std::string> signatures;
    for (const Mismatch& other : confirmation.also) {
      if (other.is_in_header()) signatures.insert(other.signature.text());
    }
    if (!signatures.empty()) story.mismatch["beside"] = signatures;
  }
  if (wants_requirements(story)) story.mismatch["requires"] = nullptr;
  return story;
}

}  // namespace ordeal
