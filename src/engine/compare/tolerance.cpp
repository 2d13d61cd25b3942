#include "compare/tolerance.hpp"

#include <cmath>

#include "core/decimal.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// Only as JSON writes a number: "007" is a code.
Json number_in(const Json& value) {
  if (!value.is_string()) return value;
  return Decimal::parse(string_of(value)) ? parse_json(string_of(value)).value_or(Json()) : Json();
}

}  // namespace

bool within_tolerance(const Json& old_value, const Json& new_value, const Rule& rule) {
  const Json left = number_in(old_value);
  const Json right = number_in(new_value);
  if (!is_number(left) || !is_number(right)) return false;
  const double size = std::max(std::abs(to_double(left)), std::abs(to_double(right)));
  const double allowed = std::max(rule.absolute, rule.relative * size);
  // A double's last digit is chance, as in 0.1 + 0.2. That of a whole or a long number is not.
  constexpr double last_digit = 4e-16;
  const double slack = last_digit * (left.is_number_float() || right.is_number_float() ? size : allowed);
  return Decimal::of(left).distance_to(Decimal::of(right)) <= allowed + slack;
}

}  // namespace ordeal
