#include "replay/transcript.hpp"

#include "changes/change.hpp"
#include "core/abridge.hpp"
#include "plan/secrets.hpp"

namespace ordeal {

void Transcript::on_step(const Step& step, const Ruling& ruling) {
  if (!step.lingers_after.empty() && !ruling.end) return;
  constexpr size_t most_passed = 20;
  ShownStep& shown = shown_.emplace_back(show(step));
  for (const Excuse& excuse : std::span(ruling.excused).first(std::min(ruling.excused.size(), most_passed))) {
    const Mismatch& mismatch = excuse.mismatch;
    shown.passed.push_back(
        {{.path = mismatch.path, .general_path = mismatch.general_path, .signature = mismatch.signature},
         excuse.describe()});
    // Values may be large, and grouping needs only these.
    if (names_other_thing(mismatch)) shown.passed.back().mismatch.values = mismatch.values;
  }
  steps_.push_back(step);
}

void Transcript::write_to(Trace& trace) {
  trace.shown = std::move(shown_);
  trace.recording.steps = std::move(steps_);
}

ShownStep Transcript::show(const Step& step) const {
  // A run keeps these for every event and attempt, and no report shows more of one.
  constexpr size_t most_shown_bytes = size_t{64} << 10U;
  ShownStep shown{.step = step.number, .faults = step.faults, .skipped = step.skipped};
  if (step.position > 0) {
    shown.event = event_to_json(step.event);
    shown.event.erase("expect");
  }
  for (const Role role : both_roles) {
    if (!player_.runs(role)) continue;
    shown.observations[role] = comparer_.show(step, role);
    for (Json& part : shown.observations[role]) part = abridge(part, most_shown_bytes);
    if (step.overlap && step.overlap->lane == 1)
      shown.interleavings[role] =
          apply_masks(interleaving_to_json(step.observations[role].interleaving), plan_.secrets);
    shown.kinds[role] = mask_kind(step.observations[role].outcome.kind(), plan_.secrets);
  }
  return shown;
}

std::vector<ShownStep> as_written(std::span<const ShownStep> steps, const Events& events) {
  std::vector<ShownStep> written;
  for (size_t at = 0; at < steps.size(); ++at) {
    const size_t number = steps[at].step;
    const bool is_pair = number > 1 && at + 1 < steps.size() && steps[at + 1].step == number;
    ShownStep& joined = written.emplace_back(steps[is_pair ? at + 1 : at]);
    joined.step =
        number <= events.size() ? written_count(events, number) : number - events.size() + written_count(events);
    if (!is_pair) continue;
    const ShownStep& first = steps[at++];
    joined.event = overlap_to_json(events[number - 2], events[number - 1]);
    joined.event.erase("expect");
    joined.passed.insert(joined.passed.begin(), first.passed.begin(), first.passed.end());
    for (const Role role : both_roles) {
      if (joined.skipped || joined.observations[role].is_null()) continue;
      Json& outcome = joined.observations[role]["outcome"];
      outcome = Json::array({member_or_null(first.observations[role], "outcome"), outcome});
      joined.kinds[role] = first.kinds[role] + ", " + joined.kinds[role];
    }
  }
  return written;
}

Events events_after_mismatch(const Plan& plan, const Events& played, const ActiveFaults& active) {
  constexpr size_t most_operations = 2;
  // The sides have parted, so what old allows may be nonsense to new.
  const auto is_always_allowed = [](const Operation& operation) {
    bool picks = false;
    visit_schemas(*operation.args, [&](const Schema& schema) { picks = picks || schema.pick; });
    return !operation.when && !picks;
  };
  Events earlier = plan.setup;
  std::ranges::copy(played, std::back_inserter(earlier));

  Events next;
  if (!active.faults().empty()) next.push_back(Event::clear(""));
  std::set<std::string> names;
  for (auto event = earlier.rbegin(); event != earlier.rend() && names.size() < most_operations; ++event) {
    if (event->is_operation() && is_always_allowed(*plan.find_operation(event->name)) &&
        names.insert(event->name).second)
      next.emplace_back(Event::operation(event->name, event->args)).user = event->user;
  }
  for (const Operation& operation : plan.operations) {
    const bool needs_nothing = operation.args->properties.empty() && !operation.when;
    if (needs_nothing && names.size() < most_operations && names.insert(operation.name).second)
      next.push_back(Event::operation(operation.name));
  }
  return next;
}

}  // namespace ordeal
