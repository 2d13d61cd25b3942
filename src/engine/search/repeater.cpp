#include "search/repeater.hpp"

#include <cmath>

#include "core/bytes.hpp"
#include "search/scalars.hpp"
#include "search/tuning.hpp"

namespace ordeal {
namespace {

uint64_t key_of_repeats(const std::string& operation) { return stable_hash("repeats", stable_hash(operation)); }

bool is_plain_restart(const Fault& fault) {
  return fault.weight > 0 && fault.silences_side() && !fault.kind->upgrades && !fault.kind->on_disk &&
         fault.kind->name != "pause";
}

}  // namespace

std::optional<Repeater> Repeater::begin(Draft& draft, Script& script) {
  namespace tuned = tuning::repeats;
  const auto turns_of = [&](const std::string& name) { return draft.knowledge.record(key_of_repeats(name)).tried; };
  const std::vector<const Events*> recipes = draft.draw_recipes_of_writes();
  std::vector<double> weights;
  for (const Events* recipe : recipes) {
    const Operation& operation = *draft.plan.find_operation(recipe->back().name);
    // All get their first turn before any gets its second. Chance is least likely to repeat what lies deep.
    weights.push_back(operation.weight * static_cast<double>(recipe->size()) *
                      std::pow(1 + turns_of(operation.name), -4));
  }
  const size_t chosen = draft.dice.weighted(weights);
  if (chosen == recipes.size()) return std::nullopt;
  const double turns = turns_of(recipes[chosen]->back().name);
  if (!draft.dice.chance(std::max(tuned::least_share, 1 / (1 + std::pow(turns / tuned::turns_until_half, 2)))))
    return std::nullopt;
  return Repeater(draft, script, *recipes[chosen], static_cast<size_t>(turns));
}

Repeater::Repeater(Draft& draft, Script& script, Events recipe, size_t turn)
    : draft_(&draft),
      script_(&script),
      recipe_(std::move(recipe)),
      has_least_amounts_(draft.dice.chance(tuning::repeats::share_with_least_amounts)),
      reads_every_time_(turn > 0 && draft.dice.chance(tuning::repeats::share_that_read_every_time)) {
  namespace tuned = tuning::repeats;
  const size_t wanted = recipe_.size() + tuned::budgets.at(turn % tuned::budgets.size());
  draft.lengthen_to(wanted + tuned::events_afterwards);
  end_ = std::min(wanted, draft.settings.length - std::min(draft.settings.length / 4, tuned::events_afterwards));
  draft.arguments.keep_narrow_ranges_at(
      static_cast<RangeEnd>(draft.dice.weighted(tuned::weights_of_least_most_and_any)));
  draft.marks.ventures.push_back(key_of_repeats(recipe_.back().name));
  script.add_recipe(recipe_, Script::Use::prepare);

  std::vector<const Fault*> restarts;
  for (const Fault& fault : draft.plan.faults) {
    if (draft.settings.faults && (turn + 1) % tuned::turns_for_each_without_restart != 0 && is_plain_restart(fault))
      restarts.push_back(&fault);
  }
  if (!restarts.empty()) restart_ = draft.dice.one_of(restarts);
  successes_before_restart_ = 1 + draft.dice.few(tuned::share_of_later_restarts, end_);
}

void Repeater::take_in_latest() {
  const Experience* experience = draft_->latest_experience();
  const bool is_news = std::exchange(looked_at_, draft_->events().size()) < draft_->events().size();
  if (!is_news || experience == nullptr || !draft_->latest()->is_operation() ||
      draft_->latest()->name != recipe_.back().name)
    return;
  subject_ = *draft_->latest();
  if (!experience->succeeded) {
    ++refusals_in_a_row_;
    return;
  }
  refusals_in_a_row_ = 0;
  if (++successes_ == successes_before_restart_) plan_restart();
  if (reads_every_time_ || draft_->dice.chance(tuning::repeats::share_of_reads_otherwise)) plan_reads();
}

void Repeater::plan_restart() {
  if (auto fault = restart_ != nullptr ? draft_->draw(*restart_) : std::nullopt)
    queue_.insert(queue_.end(), {std::move(*fault), Event::clear(restart_->name)});
}

void Repeater::plan_reads() {
  const Plan& plan = draft_->plan;
  const Operation& own = *plan.find_operation(subject_->name);
  // Without a state probe every success looks like a change, so no operation is known to read.
  const bool knows_reads = std::ranges::any_of(
      plan.operations, [&](const Operation& one) { return draft_->knowledge.only_reads(one.name); });
  std::vector<double> weights;
  for (const Operation& other : plan.operations) {
    const bool is_on_its_things = std::ranges::find_first_of(other.takes, own.takes) != other.takes.end();
    const bool may_read =
        &other != &own && !other.refused && (!knows_reads || draft_->knowledge.only_reads(other.name));
    weights.push_back(may_read ? other.weight * (is_on_its_things ? 1 : tuning::focus::weight_of_unrelated) : 0);
  }
  for (size_t count = 0; count < (reads_every_time_ && !is_over_ ? 1 : tuning::repeats::most_reads); ++count) {
    const size_t chosen = draft_->dice.weighted(weights);
    if (chosen == weights.size()) break;
    weights[chosen] = 0;
    auto read = draft_->draw_on_things_of(*subject_, plan.operations[chosen]);
    if (!read) continue;
    read->user = subject_->user;
    // The first page, with no filter.
    if (draft_->dice.chance(tuning::repeats::share_of_plain_reads))
      simplify_values(*plan.operations[chosen].args, read->args);
    queue_.push_back(std::move(*read));
  }
}

// On the same things, but with other values, since a name is often refused the second time.
std::optional<Event> Repeater::once_more() {
  const Operation& operation = *draft_->plan.find_operation(subject_->name);
  std::optional<Event> event = draft_->draw(operation);
  if (!event) return std::nullopt;
  event->user = subject_->user;
  for (const Schema::Property& argument : operation.args->properties) {
    const Json* was = member(subject_->args, argument.name);
    const Schema& schema = argument.schema->resolved();
    const bool is_amount = schema.kind == Schema::Kind::integer || schema.kind == Schema::Kind::number;
    const bool is_key = schema.kind == Schema::Kind::string && event->id.is_null() && operation.takes.empty() &&
                        &argument == &operation.args->properties.front();
    if (was != nullptr && is_amount && has_least_amounts_) {
      event->args[argument.name] = nearest_number(schema, 1);
    } else if (was != nullptr && (referenced_id(*was) != nullptr || schema.kind == Schema::Kind::choice ||
                                  (is_key && refusals_in_a_row_ == 0))) {
      event->args[argument.name] = *was;
    }
  }
  return event;
}

std::optional<Event> Repeater::next() {
  if (!is_over_) take_in_latest();
  if (!is_over_ && queue_.empty()) {
    is_over_ =
        !subject_ || draft_->events().size() >= end_ || refusals_in_a_row_ > tuning::repeats::most_refusals_in_a_row;
    const bool has_own_values = subject_ && referenced_ids(*subject_).size() < subject_->args.size();
    if (is_over_) {
      if (subject_) plan_reads();
    } else if (auto event = refusals_in_a_row_ <= (has_own_values ? 1 : 0) ? once_more() : std::nullopt) {
      return event;
    } else {
      // Should the recipe come to nothing, that counts as a refusal too.
      ++refusals_in_a_row_;
      Events again = recipe_;
      std::erase_if(again, [&](const Event& step) {
        return step.name != subject_->name && !step.id.is_null() && referenced_ids(step).empty() &&
               draft_->dice.chance(tuning::repeats::share_of_things_kept);
      });
      script_->add_recipe(again, Script::Use::prepare);
    }
  }
  while (!queue_.empty()) {
    Event event = std::move(queue_.front());
    queue_.pop_front();
    if (draft_->allows(event)) return event;
  }
  return std::nullopt;
}

}  // namespace ordeal
