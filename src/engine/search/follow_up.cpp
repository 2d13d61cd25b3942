#include "search/follow_up.hpp"

#include "search/scalars.hpp"
#include "search/tuning.hpp"

namespace ordeal {
namespace {

// An operation that takes what it yields, and changes nothing, is turning pages.
std::optional<Event> next_page(Draft& draft, const Operation& operation) {
  const Event& latest = *draft.latest();
  const std::vector<Offer>& offers = draft.situation().offers();
  for (const Schema::Property* thing : things_among(operation)) {
    const auto is_just_yielded = [&](const Offer& offer) {
      return offer.id == latest.id && offer.kind == kind_of(thing);
    };
    const auto cursor = std::find_if(offers.rbegin(), offers.rend(), is_just_yielded);
    if (cursor == offers.rend()) continue;
    const bool has_only_read = !draft.latest_experience()->changed_state;
    if (!draft.dice.chance(has_only_read ? tuning::follow_ups::share_of_next_pages
                                         : tuning::follow_ups::share_if_state_may_have_changed))
      break;
    Event next = latest;
    next.args[thing->name] = cursor->reference(false);
    return next;
  }
  return std::nullopt;
}

// It has a size, and may be given what it has itself yielded, as a list is given the cursor of its last page.
bool is_paged_list(const Operation& operation) {
  const auto is_number = [](const Schema::Property& one) {
    return one.schema->resolved().kind == Schema::Kind::integer;
  };
  const auto is_cursor = [&](const Schema::Property* thing) {
    return !thing->required && yields_kind(operation, kind_of(thing));
  };
  return std::ranges::any_of(operation.args->properties, is_number) &&
         std::ranges::any_of(things_among(operation), is_cursor);
}

// Null unless the latest event is an operation that was sent by a user in the ordinary way, and has been answered.
const Experience* plain_experience(const Draft& draft) {
  const Experience* experience = draft.is_after(Event::Kind::operation) ? draft.latest_experience() : nullptr;
  if (experience == nullptr || experience->skipped || !draft.settings.techniques.depth) return nullptr;
  const EventContext& around = draft.contexts().back();
  const bool is_plain = !draft.latest()->mutation && draft.latest()->user && around.junction == 0 && around.faults == 0;
  return is_plain ? experience : nullptr;
}

// Those of the latest event, and of the refusals of that operation right before it.
std::set<uint64_t> choices_just_refused(const Draft& draft) {
  const std::vector<EventContext>& contexts = draft.contexts();
  std::set<uint64_t> refused;
  for (size_t at = contexts.size(); at-- > 0;) {
    if (contexts[at].name != contexts.back().name || draft.situation().experiences()[at].succeeded) break;
    refused.insert(contexts[at].choices);
  }
  return refused;
}

// It took many events to get the things this far, and it may be only a choice that old has refused.
std::optional<Event> with_other_choices(Draft& draft, const Operation& operation) {
  const Event& latest = *draft.latest();
  const std::set<uint64_t> refused = choices_just_refused(draft);
  if (operation.refused || referenced_ids(latest).empty() ||
      refused.size() >= tuning::follow_ups::most_refused_choices ||
      !draft.dice.chance(tuning::follow_ups::share_of_other_choices))
    return std::nullopt;
  std::optional<Event> best;
  double best_rate = 0;
  for (size_t draws = 0; draws < tuning::follow_ups::candidates; ++draws) {
    std::optional<Event> other = draft.draw_on_things_of(latest, operation);
    const uint64_t choices = other ? draft.context_of(*other).choices : draft.contexts().back().choices;
    const double rate = draft.knowledge.record(choices).success_rate();
    if (refused.contains(choices) || rate <= best_rate) continue;
    best = std::move(other);
    best_rate = rate;
  }
  return best;
}

}  // namespace

std::optional<Event> choose_follow_up(Draft& draft, double most_successes) {
  const Experience* experience = plain_experience(draft);
  if (experience == nullptr) return std::nullopt;
  const Operation& operation = *draft.plan.find_operation(draft.latest()->name);
  const bool seldom_succeeds =
      draft.knowledge.record(draft.contexts().back().name).succeeded <= tuning::follow_ups::seldom * most_successes;
  const std::optional<Event> next = experience->succeeded ? next_page(draft, operation)
                                    : seldom_succeeds     ? with_other_choices(draft, operation)
                                                          : std::nullopt;
  return next && draft.allows(*next) ? next : std::nullopt;
}

std::optional<Event> choose_small_page(Draft& draft) {
  namespace tuned = tuning::follow_ups;
  const Experience* experience = plain_experience(draft);
  if (experience == nullptr || !experience->succeeded) return std::nullopt;
  const Operation& maker = *draft.plan.find_operation(draft.latest()->name);
  const auto has_several = [&](const Call::Yield& yield) { return draft.things_made(yield.kind) > 1; };
  if (std::ranges::none_of(maker.calls.old_side.yields, has_several) ||
      !draft.dice.chance(tuned::share_of_small_pages) || is_paged_list(maker))
    return std::nullopt;
  std::vector<const Operation*> lists;
  for (const Operation& other : draft.plan.operations) {
    if (other.weight > 0 && !other.refused && is_paged_list(other) &&
        draft.knowledge.points().may_touch_the_same(maker.name, other.name))
      lists.push_back(&other);
  }
  if (lists.empty()) return std::nullopt;
  const Operation& list = *draft.dice.one_of(lists);
  std::optional<Event> page = draft.draw_on_things_of(*draft.latest(), list);
  if (!page) return std::nullopt;
  page->user = draft.latest()->user;
  for (const Schema::Property& argument : list.args->properties) {
    const Schema& schema = argument.schema->resolved();
    // Nothing says which number is the size, so one that may be a filter is now and then left out.
    if (schema.kind == Schema::Kind::integer && (argument.required || draft.dice.chance(tuned::share_of_sizes))) {
      page->args[argument.name] = nearest_number(schema, draft.dice.weighted_value(tuned::page_sizes));
    } else if (!argument.required) {
      page->args.erase(argument.name);
    }
  }
  return page;
}

}  // namespace ordeal
