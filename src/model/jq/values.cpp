#include "jq/values.hpp"

#include <re2/re2.h>

#include <cmath>

#include "core/decimal.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

bool needs_stand_in(const Json& value) {
  return value.is_binary() || (value.is_number_integer() && std::abs(to_double(value)) >= largest_exact_double);
}

jv jv_of_text(const std::string& text) { return jv_string_sized(text.data(), static_cast<int>(text.size())); }

}  // namespace

jv JqValues::to_jv(const Json& value) {
  std::map<Decimal, const Json*> long_numbers;
  visit_values(value, [&](const Json& part) {
    if (needs_stand_in(part)) long_numbers.emplace(Decimal::of(part), &part);
  });
  if (long_numbers.empty()) return convert(value);
  visit_values(value, [&](const Json& part) {
    if (part.is_number() && !needs_stand_in(part)) taken_.insert(to_double(part));
  });
  // From the least up, so that they sort as the numbers do.
  double last = -std::numeric_limits<double>::infinity();
  for (const auto& [digits, number] : long_numbers) {
    if (stand_in_of_digits_.contains(digits)) continue;
    last = find_free_double(std::max(last, to_double(*number)));
    stand_in_of_digits_.emplace(digits, last);
    stand_ins_.emplace(last, *number);
  }
  return convert(value);
}

double JqValues::find_free_double(double from) const {
  // Rounding may well give a number such as 0.1, which must not be taken for a stand-in.
  const auto is_free = [&](double number) {
    const bool is_short =
        std::fpclassify(number) != FP_SUBNORMAL && Decimal::of(number).digit_count() <= digits_in_any_double;
    return !is_short && !taken_.contains(number) && !stand_ins_.contains(number);
  };
  // A run of neighbouring ids shares one double, so the steps grow, or finding a free one would take ever longer.
  const double step = std::nextafter(std::abs(from), INFINITY) - std::abs(from);
  constexpr int single_steps = 64;
  for (int tries = 0; std::isfinite(from) && !is_free(from); ++tries) {
    const auto steps = tries < single_steps ? 0 : static_cast<double>(stand_ins_.size());
    from = std::nextafter(from + steps * step, INFINITY);
  }
  return from;
}

jv JqValues::convert(const Json& value) {
  if (value.is_boolean()) return jv_bool(value.get<bool>() ? 1 : 0);
  if (value.is_string()) return jv_of_text(string_of(value));
  if (is_number(value))
    return jv_number(needs_stand_in(value) ? stand_in_of_digits_.at(Decimal::of(value)) : to_double(value));
  if (value.is_null()) return jv_null();
  jv converted = value.is_array() ? jv_array() : jv_object();
  for (auto item = value.begin(); item != value.end(); ++item) {
    const jv child = convert(*item);
    converted =
        value.is_array() ? jv_array_append(converted, child) : jv_object_set(converted, jv_of_text(item.key()), child);
  }
  return converted;
}

Json JqValues::number_from(double number) const {
  if (const auto found = stand_ins_.find(number); found != stand_ins_.end() && !std::isnan(number))
    return found->second;
  if (!std::isfinite(number)) return nullptr;
  const bool whole = number == std::floor(number) && std::abs(number) <= largest_exact_double;
  return whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

Json JqValues::from_jv(jv value) const {
  Json json;
  const jv_kind kind = jv_get_kind(value);
  if (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE) {
    json = kind == JV_KIND_TRUE;
  } else if (kind == JV_KIND_NUMBER) {
    json = number_from(jv_number_value(value));
  } else if (kind == JV_KIND_STRING) {
    json = std::string(jv_string_value(value), static_cast<size_t>(jv_string_length_bytes(jv_copy(value))));
  } else if (kind == JV_KIND_ARRAY) {
    json = Json::array();
    const int length = jv_array_length(jv_copy(value));
    for (int at = 0; at < length; ++at) json.push_back(from_jv(jv_array_get(jv_copy(value), at)));
  } else if (kind == JV_KIND_OBJECT) {
    json = Json::object();
    for (int at = jv_object_iter(value); jv_object_iter_valid(value, at) != 0; at = jv_object_iter_next(value, at)) {
      append_member(json, string_of(from_jv(jv_object_iter_key(value, at))), from_jv(jv_object_iter_value(value, at)));
    }
  }
  jv_free(value);
  return json;
}

std::string JqValues::with_real_digits(const std::string& text, const Json& value) const {
  std::map<std::string, std::string> real_digits;
  visit_values(value, [&](const Json& part) {
    if (!needs_stand_in(part)) return;
    const auto found = stand_in_of_digits_.find(Decimal::of(part));
    if (found != stand_in_of_digits_.end())
      real_digits.emplace(string_of(from_jv(jv_dump_string(jv_number(found->second), 0))), to_text(part));
  });
  if (real_digits.empty()) return text;

  static const RE2 next_number(R"((?s)(.*?)(\d+(?:\.\d+)?(?:e[-+]?\d+)?))", RE2::Latin1);
  std::string exact;
  re2::StringPiece rest(text);
  for (std::string before, digits; RE2::Consume(&rest, next_number, &before, &digits);) {
    auto found = before.ends_with('-') ? real_digits.find('-' + digits) : real_digits.end();
    if (found != real_digits.end()) {
      before.pop_back();
    } else {
      found = real_digits.find(digits);
    }
    exact.append(before).append(found != real_digits.end() ? found->second : digits);
  }
  return exact.append(rest.data(), rest.size());
}

}  // namespace ordeal
