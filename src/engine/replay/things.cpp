#include "replay/things.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// One service may write an id as a number in a table, and as text in a reply.
bool is_same_id(const Json& left, const Json& right) {
  return left.is_string() == right.is_string() ? same_value(left, right) : to_plain_text(left) == to_plain_text(right);
}

std::string key_that_holds(const Json& id, const Json& observation) {
  std::string found;
  visit_values(observation, [&](const Json& value) {
    for (auto item = value.begin(); value.is_object() && item != value.end(); ++item) {
      if (same_value(*item, id) && (found.empty() || item.key() == "id")) found = item.key();
    }
  });
  return found;
}

}  // namespace

Things::Things(const Plan& plan) {
  for (const Schema& schema : plan.schemas) {
    if (schema.where) kinds_.insert(schema.name);
  }
}

void Things::add(const Offer& offer, const Json& observation) {
  if (kinds_.contains(offer.kind))
    things_.push_back({offer, key_that_holds(offer.value, member_or_null(observation, "outcome"))});
}

void Things::take_in(const Event& event, const Json& observation) {
  if (things_.empty()) return;
  look_through(member_or_null(observation, "outcome"), {.about = &event});
  look_through(member_or_null(observation, "state"), {});
}

bool Things::is_shown_by(const Thing& thing, const Json& object, const Whereabouts& around) {
  constexpr size_t shortest_unique_id = 12;
  const Json& id = thing.offer.value;
  const Json* own = member(object, "id");
  if (own == nullptr || !is_same_id(*own, id)) {
    // An object with an id of its own only refers to the thing, as a payment does by `invoice_id`.
    const Json* under_key = member(object, thing.id_key);
    const bool is_reference = own != nullptr && to_lower(thing.id_key).ends_with("id");
    if (under_key == nullptr || is_reference || !is_same_id(*under_key, id)) return false;
  }
  if (id.is_string() && string_of(id).size() >= shortest_unique_id) return true;
  if (around.about != nullptr && around.about->id == thing.offer.id) return true;
  if (around.about != nullptr && around.about->id.is_null() &&
      std::ranges::count(referenced_ids(*around.about), thing.offer.id) > 0)
    return true;
  // Without its last letter, "entry" is in "entries" too.
  const std::string kind = to_lower(thing.offer.kind);
  if (to_lower(around.key).starts_with(kind.substr(0, kind.size() - 1)) && around.key.size() <= kind.size() + 2)
    return true;
  const auto is_known_key = [&](const auto& entry) { return thing.shown.contains(entry.first); };
  const auto shared = static_cast<size_t>(std::ranges::count_if(object.get_ref<const Json::object_t&>(), is_known_key));
  return shared > 1 && 4 * shared >= 3 * object.size();
}

void Things::look_through(const Json& value, const Whereabouts& around) {
  if (!value.is_structured()) return;
  for (Thing& thing : things_) {
    if (!value.is_object() || !is_shown_by(thing, value, around)) continue;
    // A reply and a row each have keys that the other lacks.
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
      if (thing.shown.contains(key) && same_value(thing.shown[key], member)) continue;
      thing.shown[key] = member;
      thing.answers.clear();
    }
  }
  for (auto item = value.begin(); item != value.end(); ++item)
    look_through(*item, {value.is_object() ? std::string_view(item.key()) : around.key, around.about});
}

bool Things::holds_of(const Offer& offer, const Query& condition) const {
  const auto thing = std::ranges::find_if(things_, [&](const Thing& one) {
    return one.offer.kind == offer.kind && one.offer.id == offer.id && one.offer.index == offer.index;
  });
  if (thing == things_.end()) return false;
  const auto [answer, is_new] = thing->answers.try_emplace(&condition);
  if (is_new) answer->second = condition.holds(QueryInput(thing->shown));
  return answer->second;
}

}  // namespace ordeal
