#include "search/script.hpp"

#include "core/json_text.hpp"
#include "plan/slices.hpp"

namespace ordeal {
namespace {

constexpr std::array weights_of_story_counts{3.5, 5.0, 1.5};  // none, one or two
constexpr double share_of_varied_scripts = 0.5;
constexpr double share_of_varied_values = 0.3;
constexpr double share_of_cut_stories = 0.5;
// Old faults are slow to sit through again, and mostly beside the point.
constexpr double share_with_last_fault_only = 0.7;
constexpr double share_of_new_values_in_recipes = 0.15;

}  // namespace

void Script::open_with_corpus(const Knowledge& knowledge, size_t most_events,
                              const std::function<bool(const Fault&)>& keeps_fault) {
  const size_t stories = dice_.weighted(weights_of_story_counts);
  share_of_new_values_ = dice_.chance(share_of_varied_scripts) ? share_of_varied_values : 0;
  for (size_t story = 0; story < stories; ++story) {
    const Knowledge::Entry* entry = knowledge.choose_entry(dice_);
    if (entry == nullptr) break;
    std::vector<bool> keep(entry->events.size(), true);
    if (dice_.chance(share_of_cut_stories)) keep = slice_around(entry->events, keep.size() - 1, true);
    const bool only_last_fault = dice_.chance(share_with_last_fault_only);
    bool drops_faults = false;
    for (size_t at = keep.size(); at-- > 0;) {
      const Event& event = entry->events[at];
      if (event.kind != Event::Kind::fault) continue;
      keep[at] = !drops_faults && keeps_fault(*plan_.find_fault(event.name));
      drops_faults = only_last_fault;
    }
    for (Event& event : without_overlaps(keep_events(plan_, entry->events, keep))) lines_.push_back({std::move(event)});
  }
  lines_.resize(std::min(lines_.size(), most_events));
}

void Script::add_recipe(const Events& recipe, Use use) {
  for (const Event& event : recipe) lines_.push_back({event, &event == &recipe.back() ? use : Use::prepare});
}

Script::Line Script::take(const Situation& situation) {
  Line line = std::move(lines_.front());
  lines_.pop_front();
  Event& event = line.event;
  latest_id_ = event.id;
  visit_values(event.args, [&](Json& value) {
    Json* id = member(value, "$ref");
    if (id != nullptr && ids_.contains(to_text(*id))) *id = ids_[to_text(*id)];
  });
  const Choice* choice = plan_.find_choice(event);
  for (size_t at = 0; choice != nullptr && at < choice->args->properties.size(); ++at) {
    const Schema::Property& argument = choice->args->properties[at];
    Json* value = member(event.args, argument.name);
    if (value == nullptr || referenced_id(*value) != nullptr) continue;
    // A recipe may be followed many times in one story, and a name is often refused the second time.
    const bool may_be_name = value->is_string() && referenced_ids(event).empty();
    const double share = line.use == Use::play ? share_of_new_values_
                         : may_be_name         ? 1
                                               : share_of_new_values_in_recipes;
    if (auto other = dice_.chance(share) ? arguments_.draw(*argument.schema, situation) : std::nullopt)
      *value = std::move(*other);
  }
  return line;
}

void Script::name(const Json& id) {
  if (!latest_id_.is_null()) ids_[to_text(latest_id_)] = id.is_null() ? Json(-1) : id;
}

}  // namespace ordeal
