#include "search/draft.hpp"

#include "core/bytes.hpp"
#include "plan/slices.hpp"
#include "search/tuning.hpp"
#include "search/users.hpp"

namespace ordeal {

std::vector<const Schema::Property*> things_among(const Operation& operation) {
  std::vector<const Schema::Property*> things;
  for (const Schema::Property& argument : operation.args->properties) {
    if (argument.schema->resolved().kind == Schema::Kind::from) things.push_back(&argument);
  }
  return things;
}

Draft::Draft(const Plan& own_plan, const StorySettings& own_settings, const Knowledge& so_far, uint64_t seed)
    : plan(own_plan), knowledge(so_far), settings(own_settings), dice(seed) {
  // Steering would keep a story from the end that `until` demands of it.
  Techniques& techniques = settings.techniques;
  if (plan.until) techniques.swarm = techniques.depth = false;
  if (settings.leans_to_upper_bounds) arguments.keep_narrow_ranges_at(RangeEnd::most);
}

void Draft::catch_up(const Situation& situation) {
  situation_ = &situation;
  for (; offers_counted_ < situation.offers().size(); ++offers_counted_) {
    const Offer& offer = situation.offers()[offers_counted_];
    ++made_[offer.kind];
    if (!plan.users.empty()) histories_.makers.note(offer.id, offer.user);
  }
  for (; answered_ < situation.experiences().size(); ++answered_) learn_from(answered_);
}

void Draft::learn_from(size_t at) {
  const Event& event = events_[at];
  const Experience& experience = situation_->experiences()[at];
  if (experience.changed_state || !event.is_operation()) tried_since_change_.clear();
  if (!event.is_operation() || experience.skipped) return;
  histories_.note(*plan.find_operation(event.name), event, experience);
  if (!experience.changed_state && !event.mutation) tried_since_change_.insert(contexts_[at].whole);
}

const Experience* Draft::latest_experience() const {
  return !events_.empty() && answered_ == events_.size() ? &situation_->experiences().back() : nullptr;
}

bool Draft::has_room_for_fault() const { return room() >= active().faults().size() + tuning::faults::room_for_one; }

bool Draft::is_too_early_for(const Operation& operation) const {
  return operation.is_late && room() > tuning::story::room_for_late_operations;
}

void Draft::lengthen_to(size_t length) {
  settings.length = std::max(settings.length, std::min(length, settings.longest));
}

std::optional<Event> Draft::draw_choice(const Choice& choice, Event::Kind kind) {
  if (choice.when && !situation_->holds(*choice.when)) return std::nullopt;
  auto args = arguments.draw(*choice.args, *situation_);
  if (!args) return std::nullopt;
  return Event{.kind = kind, .name = choice.name, .args = std::move(*args)};
}

std::optional<Event> Draft::draw(const Operation& operation) {
  if (is_too_early_for(operation)) return std::nullopt;
  std::optional<Event> event = draw_choice(operation, Event::Kind::operation);
  if (!event) return std::nullopt;
  // Its real id comes when it is written; until then this says that it makes something.
  if (!operation.calls.old_side.yields.empty()) event->id = 0;
  event->user = choose_user(plan.users, histories_.makers, *event, dice);
  return event;
}

std::optional<Event> Draft::draw(const Fault& fault) { return draw_choice(fault, Event::Kind::fault); }

std::optional<Event> Draft::draw_wait() {
  return plan.waits.empty() ? std::nullopt : std::optional(Event::pause_for(dice.one_of(plan.waits)));
}

std::optional<Event> Draft::draw_on_things_of(const Event& model, const Operation& operation) {
  std::optional<Event> event = draw(operation);
  if (!event) return std::nullopt;
  std::vector<const Schema::Property*> unused = things_among(*plan.find_operation(model.name));
  const std::vector<const Schema::Property*> wanted = things_among(operation);
  for (const Schema::Property* thing : wanted) {
    const auto given = std::ranges::find(unused, kind_of(thing), kind_of);
    if (given == unused.end() || !model.args.contains((*given)->name)) continue;
    event->args[thing->name] = model.args[(*given)->name];
    event->user = model.user;
    unused.erase(given);
  }
  // Where nothing is yielded, a thing is known by a name that the story gives it.
  const std::string* key = wanted.empty() && !event->args.empty() ? &event->args.begin().key() : nullptr;
  if (key != nullptr && member_or_null(model.args, *key).is_string() &&
      operation.args->property(*key)->schema->fits(model.args[*key]))
    event->args[*key] = model.args[*key];
  return event;
}

bool Draft::allows(const Event& event) const {
  if (event.kind == Event::Kind::clear)
    return std::ranges::any_of(active().faults(), [&](const Fault* fault) { return event.clears(fault->name); });
  const Choice* choice = plan.find_choice(event);
  if (choice == nullptr) return event.kind == Event::Kind::wait;
  if (!event.is_operation() && (!active().can_start(*plan.find_fault(event.name)) || !has_room_for_fault()))
    return false;
  if (event.is_operation() && is_too_early_for(*plan.find_operation(event.name))) return false;
  // An operation with no weight is never drawn, but what builds on a seed may need it.
  bool allowed =
      (choice->weight > 0 || knowledge.is_in_seeds(event.name)) && (!choice->when || situation_->holds(*choice->when));
  visit_with_schema(*choice->args, event.args, [&](const Schema& schema, const Json& value) {
    if (allowed && schema.pick) {
      allowed =
          std::ranges::any_of(situation_->picks(*schema.pick), [&](const Json& one) { return same_value(one, value); });
    } else if (const Json* id = allowed ? referenced_id(value) : nullptr) {
      allowed = std::ranges::count(situation_->offers(), *id, &Offer::id) > 0;
    }
  });
  return allowed;
}

std::vector<const Events*> Draft::draw_recipes_of_writes() {
  std::vector<const Events*> recipes;
  for (const Operation& operation : plan.operations) {
    if (operation.weight == 0 || knowledge.only_reads(operation.name)) continue;
    if (const Events* recipe = knowledge.recipes().choose(operation.name, dice)) recipes.push_back(recipe);
  }
  return recipes;
}

EventContext Draft::context_of(const Event& operation) const {
  return histories_.context_of(*plan.find_operation(operation.name), operation);
}

double Draft::chance_to_succeed(const EventContext& around) const {
  double success = knowledge.record(around.arguments.empty() ? around.name : around.whole).success_rate();
  for (const uint64_t argument : around.arguments)
    success = std::min(success, knowledge.record(argument).success_rate());
  return success;
}

const Event& Draft::write(Event event) {
  if (const Choice* choice = plan.find_choice(event)) arguments.remember(*choice->args, event.args);
  EventContext around;
  if (event.is_operation()) {
    const bool yields = !plan.find_operation(event.name)->calls.old_side.yields.empty();
    event.id = yields ? Json(first_free_id(plan) + static_cast<int64_t>(events_.size())) : Json();
    around = context_of(event);
  } else if (event.kind == Event::Kind::fault) {
    around.name = stable_hash(event.name);
    around.whole = mix(around.name, std::exchange(marks.fault_target, 0));
  }
  for (const Fault* fault : active().faults()) around.faults += stable_hash(fault->name);
  around.last_cleared = last_cleared_;
  if (!event.is_operation() && around.faults != 0) last_cleared_ = around.faults;
  const bool ends_junction =
      !contexts_.empty() && contexts_.back().junction != 0 && (latest()->overlap || !latest()->is_operation());
  around.junction = ends_junction ? std::exchange(marks.junction, 0) : marks.junction;
  around.ventures = std::exchange(marks.ventures, {});
  contexts_.push_back(std::move(around));
  return events_.emplace_back(std::move(event));
}

}  // namespace ordeal
