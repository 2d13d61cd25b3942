#include "changes/extra_items.hpp"

#include <fmt/format.h>

#include "changes/alignment.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

size_t count_unlike_parts(const Json& one, const Json& other) {
  if (!one.is_object() || !other.is_object()) return same_value(one, other) ? 0 : 1;
  size_t count = other.size() - std::min(one.size(), other.size());
  for (const auto& [key, value] : one.get_ref<const Json::object_t&>())
    count += count_unlike_parts(value, member_or_null(other, key));
  return count;
}

}  // namespace

LengthChange length_change_of(const Mismatch& mismatch) {
  const auto& [mine, theirs] = mismatch.values;
  if (!mine || !theirs || !mine->is_array() || !theirs->is_array() || mine->size() == theirs->size())
    return LengthChange::not_a_list;
  if (theirs->empty()) return LengthChange::emptied;
  return theirs->size() > mine->size() ? LengthChange::more : LengthChange::fewer;
}

std::optional<ExtraItems> extra_items_of(const Mismatch& mismatch) {
  const LengthChange change = length_change_of(mismatch);
  if (change == LengthChange::not_a_list) return std::nullopt;
  ExtraItems extra{change == LengthChange::more ? Role::new_side : Role::old_side};
  const Json& longer = *mismatch.values[extra.side];
  const Json& shorter = *mismatch.values[other_role(extra.side)];
  const ItemDistance distance = [&](size_t at, size_t place) { return count_unlike_parts(shorter[at], longer[place]); };
  // The list may be unordered, but looking at every pair takes too long in a large one.
  constexpr size_t most_items_in_any_order = 200;
  const auto align = longer.size() <= most_items_in_any_order ? align_in_any_order : align_in_order;
  std::vector<bool> has_partner(longer.size());
  for (const size_t place : align(shorter.size(), longer.size(), distance)) has_partner[place] = true;
  for (size_t place = 0; place < longer.size(); ++place) {
    if (!has_partner[place]) extra.places.push_back(place);
  }
  return extra;
}

Json route_of_call(const Json& call) {
  if (const Json* method = member(call, "method"))
    return call.contains("path") ? Json(fmt::format("{} {}", to_plain_text(*method), to_plain_text(call.at("path"))))
                                 : *method;
  if (const Json* event = member(call, "event")) return *event;
  return call.is_array() && !call.empty() ? call.front() : call;
}

}  // namespace ordeal
