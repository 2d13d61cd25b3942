// A story may open by following stories of the corpus: whole, cut down, with other values, or two in a row.

#include "core/json_text.hpp"
#include "plan/slices.hpp"
#include "search/generator.hpp"

namespace ordeal {

void Generator::choose_script() {
  const size_t parts = dice_.weighted({3.5, 5, 1.5});
  mutation_rate_ = dice_.chance(0.5) ? 0.3 : 0;
  for (size_t part = 0; part < parts; ++part) {
    const Knowledge::Entry* entry = knowledge_.choose_entry(dice_);
    if (entry == nullptr) return;
    std::vector<bool> keep(entry->events.size(), true);
    if (dice_.chance(0.5)) keep = slice_around(entry->events, keep.size() - 1, true);
    // Old faults are slow to sit through again, and mostly beside the point: often only the last one stays.
    bool drop_faults = fault_rate_ == 0;
    const bool only_last_fault = dice_.chance(0.7);
    for (size_t at = keep.size(); at-- > 0;) {
      const Event& event = entry->events[at];
      if (event.kind != Event::Kind::fault) continue;
      const Fault* fault = plan_.find_fault(event.name);
      keep[at] = !drop_faults && !fault->sweeps && (!fault->kind->silences || (may_restart_ && !fault->kind->upgrades));
      drop_faults = drop_faults || only_last_fault;
    }
    std::ranges::move(without_overlaps(keep_events(plan_, entry->events, keep)), std::back_inserter(script_));
  }
  // Room is left for what is new.
  script_.resize(std::min(script_.size(), settings_.length - settings_.length / 4));
}

std::optional<Event> Generator::follow_script(const Situation& situation) {
  while (!script_.empty()) {
    Event event = std::move(script_.front());
    script_.pop_front();
    visit_values(event.args, [&](Json& value) {
      Json* id = member(value, "$ref");
      if (id != nullptr && script_ids_.contains(to_text(*id))) *id = script_ids_[to_text(*id)];
    });
    const Choice* choice = plan_.find_choice(event);
    for (size_t at = 0; choice != nullptr && at < choice->args->properties.size(); ++at) {
      const Schema::Property& argument = choice->args->properties[at];
      Json* value = member(event.args, argument.name);
      if (value == nullptr || referenced_id(*value) != nullptr || !dice_.chance(mutation_rate_)) continue;
      if (auto other = arguments_.draw(*argument.schema, situation)) *value = std::move(*other);
    }
    const bool allowed = is_allowed(event, situation);
    // An event that is left out gets an id that nothing has, so that what refers to it is left out too.
    std::optional<Event> junction = allowed && event.is_operation() && situation.active_faults().faults().empty()
                                        ? begin_junction(event, situation)
                                        : std::nullopt;
    // After a sweep, it is the retry that makes the thing.
    const size_t place = written_.size() + (junction && !junction->is_operation() ? 2 : 0);
    if (!event.id.is_null())
      script_ids_[to_text(event.id)] = allowed ? first_free_id(plan_) + static_cast<int64_t>(place) : -1;
    if (allowed) return junction ? junction : event;
  }
  return std::nullopt;
}

}  // namespace ordeal
