#include "search/script.hpp"

#include "core/json_text.hpp"
#include "plan/slices.hpp"
#include "search/tuning.hpp"

namespace ordeal {

void Script::leave_room_for_news() {
  const size_t length = draft_.settings.length;
  lines_.resize(std::min(
      lines_.size(), length - static_cast<size_t>(static_cast<double>(length) * tuning::story::share_left_for_news)));
}

void Script::open_with_one_of(const std::vector<Events>& stories, const FaultFilter& keeps_fault) {
  namespace tuned = tuning::script;
  Dice& dice = draft_.dice;
  share_of_new_values_ = dice.chance(tuned::share_of_varied_scripts) ? tuned::share_of_varied_values : 0;
  const Events& story = dice.one_of(stories);
  std::vector<bool> keep(story.size(), false);
  const size_t length = dice.chance(tuned::share_of_cut_stories) ? 1 + dice.below(story.size()) : story.size();
  for (size_t at = 0; at < length; ++at) {
    const Event& event = story[at];
    keep[at] =
        !event.mutation && (event.kind != Event::Kind::fault || keeps_fault(*draft_.plan.find_fault(event.name)));
  }
  for (Event& event : without_overlaps(keep_events(draft_.plan, story, keep))) lines_.push_back({std::move(event)});
  draft_.lengthen_to(2 * lines_.size());
  leave_room_for_news();
}

void Script::add_way(const Events& way) {
  for (const Event& event : way) lines_.push_back({event});
  leave_room_for_news();
}

void Script::add_recipe(const Events& recipe, Use use) {
  for (const Event& event : recipe) lines_.push_back({event, &event == &recipe.back() ? use : Use::prepare});
}

std::set<std::string> Script::themed_arguments_in(const Events& recipe) {
  std::set<std::string> names;
  for (const Event& event : recipe) {
    visit_with_schema(
        *draft_.plan.find_choice(event)->args, event.args, [&](const Schema& schema, const Json& /*value*/) {
          for (const Schema::Property& argument : schema.properties) {
            if (argument.schema->resolved().kind != Schema::Kind::from && draft_.arguments.is_themed(argument.name))
              names.insert(argument.name);
          }
        });
  }
  return names;
}

void Script::add_any_write() {
  const std::vector<const Events*> recipes = draft_.draw_recipes_of_writes();
  if (!recipes.empty()) add_recipe(*draft_.dice.one_of(recipes), Use::prepare);
}

bool Script::open_with_tour() {
  std::vector<const Events*> recipes;
  std::vector<std::set<std::string>> themed_names;
  std::map<std::string, double> sizes_by_name;
  for (const Operation& operation : draft_.plan.operations) {
    const Events* recipe =
        operation.weight > 0 ? draft_.knowledge.recipes().choose(operation.name, draft_.dice) : nullptr;
    std::set<std::string> names = recipe != nullptr ? themed_arguments_in(*recipe) : std::set<std::string>();
    if (names.empty()) continue;
    for (const std::string& name : names) sizes_by_name[name] += static_cast<double>(recipe->size());
    recipes.push_back(recipe);
    themed_names.push_back(std::move(names));
  }
  // Each argument has the same share, however few recipes carry it. Within that, long recipes come first: chance gets
  // to the end of a short one by itself.
  std::vector<double> weights(recipes.size());
  for (size_t at = 0; at < recipes.size(); ++at) {
    for (const std::string& name : themed_names[at])
      weights[at] += static_cast<double>(recipes[at]->size()) / sizes_by_name[name];
  }
  while (!recipes.empty() && lines_.size() < draft_.settings.length) {
    const size_t chosen = std::min(draft_.dice.weighted(weights), recipes.size() - 1);
    // A list shows nothing in an empty world, whatever it is asked.
    const auto only_reads = [&](const Event& event) { return draft_.knowledge.only_reads(event.name); };
    if (std::ranges::all_of(*recipes[chosen], only_reads)) add_any_write();
    add_recipe(*recipes[chosen], Use::prepare);
  }
  if (!recipes.empty()) share_of_new_values_ = tuning::themes::share_of_new_values_on_tour;
  return !recipes.empty();
}

double Script::share_redrawn(const Line& line, const Schema::Property& argument, const Json& value) {
  if (draft_.arguments.keeps_at_an_end(argument.schema->resolved())) return 1;
  if (line.use == Use::play) return share_of_new_values_;
  // A recipe may be followed many times in one story, and a name is often refused the second time. The first time its
  // own is best: a new one may be refused too, and the rest of the recipe is then lost.
  const auto has_it = [&](const Event& earlier) {
    return earlier.name == line.event.name && same_value(member_or_null(earlier.args, argument.name), value);
  };
  const bool may_be_taken =
      value.is_string() && referenced_ids(line.event).empty() && std::ranges::any_of(draft_.events(), has_it);
  // Another choice is often refused, and an overlap or a sweep then shows little.
  const bool mostly_stays = line.use != Use::prepare && argument.schema->resolved().kind == Schema::Kind::choice;
  if (may_be_taken || (draft_.arguments.is_themed(argument.name) && !mostly_stays)) return 1;
  return std::max(share_of_new_values_, tuning::script::share_of_new_values_in_recipes);
}

Script::Line Script::take() {
  Line line = std::move(lines_.front());
  lines_.pop_front();
  Event& event = line.event;
  latest_id_ = event.id;
  visit_values(event.args, [&](Json& value) {
    Json* id = member(value, "$ref");
    if (id != nullptr && ids_.contains(to_text(*id))) *id = ids_[to_text(*id)];
  });
  const Choice* choice = draft_.plan.find_choice(event);
  for (size_t at = 0; choice != nullptr && at < choice->args->properties.size(); ++at) {
    const Schema::Property& argument = choice->args->properties[at];
    Json* value = member(event.args, argument.name);
    if (value == nullptr || referenced_id(*value) != nullptr ||
        !draft_.dice.chance(share_redrawn(line, argument, *value)))
      continue;
    if (auto other = draft_.arguments.draw(*argument.schema, draft_.situation(), argument.name))
      *value = std::move(*other);
  }
  return line;
}

void Script::name(const Json& id) {
  if (!latest_id_.is_null()) ids_[to_text(latest_id_)] = id.is_null() ? Json(-1) : id;
}

}  // namespace ordeal
