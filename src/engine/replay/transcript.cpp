#include "replay/transcript.hpp"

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
    shown.kinds[role] = mask_kind(step.observations[role].outcome.kind(), plan_.secrets);
  }
  return shown;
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
