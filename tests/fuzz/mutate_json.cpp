// Changing bytes nearly always breaks the syntax, and so never reaches what reads the values.

#include "search/dice.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

using Members = std::vector<std::pair<std::string, Json>>;

Members members_in(const Seeds& seeds) {
  Members members;
  for (const std::string& seed : seeds) {
    const Json root = parse_json(seed).value_or(Json());
    visit_values(root, [&](const Json& value) {
      if (!value.is_object()) return;
      for (const auto& [key, part] : value.get_ref<const Json::object_t&>()) members.emplace_back(key, part);
    });
  }
  return members;
}

}  // namespace

std::string mutate_json(std::string_view input, const Seeds& seeds, unsigned seed) {
  static const Members members = members_in(seeds);
  static const Json extremes = *parse_json(R"([null, true, false, "", "{{", "é", [], {}, [[]], [null], {"": {}}, 0, -1,
    0.5, 1.0, 1e-320, 1e19, 1.7e308, -1.7e308, 1000000, 2147483648, 9223372036854775807, -9223372036854775808,
    18446744073709551615, 100000000000000000000000])");
  auto root = parse_json(input);
  if (!root) return {};
  Dice dice(seed);
  std::vector<Json*> places;
  visit_values(*root, [&](Json& value) { places.push_back(&value); });
  Json& place = *dice.one_of(places);
  const auto& [key, seeded] = dice.one_of(members);
  Json value = dice.chance(0.4) ? dice.one_of(extremes) : dice.chance(0.7) ? seeded : *dice.one_of(places);
  if (place.is_structured() && !place.empty() && dice.chance(0.25)) {
    place.erase(std::next(place.begin(), static_cast<ptrdiff_t>(dice.below(place.size()))));
  } else if (place.is_object() && dice.chance(0.8)) {
    place[key] = std::move(value);
  } else if (place.is_array() && dice.chance(0.6)) {
    place.push_back(std::move(value));
  } else {
    place = std::move(value);
  }
  return to_text(*root);
}

}  // namespace ordeal::fuzz
