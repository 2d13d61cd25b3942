#include "core/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_letter(std::string_view& text, std::string_view letters) {
  const bool is_there = !text.empty() && letters.find(text.front()) != std::string_view::npos;
  if (is_there) text.remove_prefix(1);
  return is_there;
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal number;
  number.is_negative_ = text.starts_with('-');
  take_letter(text, "+-");
  number.digits_ = take_digits(text);
  if (take_letter(text, ".")) {
    const std::string_view fraction = take_digits(text);
    number.digits_ += fraction;
    number.exponent_ = -std::ssize(fraction);
  }
  if (number.digits_.empty()) return std::nullopt;
  if (take_letter(text, "eE")) {
    constexpr int64_t largest_exponent = int64_t{1} << 56U;
    const int64_t sign = text.starts_with('-') ? -1 : 1;
    take_letter(text, "+-");
    const std::string power(take_digits(text));
    if (power.empty()) return std::nullopt;
    number.exponent_ += sign * std::min<int64_t>(std::strtoll(power.c_str(), nullptr, 10), largest_exponent);
  }
  if (!text.empty()) return std::nullopt;

  const size_t last = number.digits_.find_last_not_of('0');
  if (last == std::string::npos) return Decimal();
  number.exponent_ += static_cast<int64_t>(number.digits_.size() - last - 1);
  number.digits_.erase(last + 1).erase(0, number.digits_.find_first_not_of('0'));
  return number;
}

Decimal Decimal::of(const Json& number) { return parse(to_text(number)).value_or(Decimal()); }

std::string Decimal::text() const {
  return fmt::format("{}{}e{}", is_negative_ ? "-" : "", digits_.empty() ? "0" : digits_, exponent_);
}

bool Decimal::operator<(const Decimal& other) const {
  if (is_negative_ != other.is_negative_) return is_negative_;
  const auto size = [](const Decimal& number) {
    return std::tuple(!number.digits_.empty(), number.exponent_ + std::ssize(number.digits_),
                      std::string_view(number.digits_));
  };
  return is_negative_ ? size(other) < size(*this) : size(*this) < size(other);
}

double Decimal::distance_to(const Decimal& other) const {
  const auto rounded = [](const Decimal& number) { return std::strtod(number.text().c_str(), nullptr); };
  const auto top = [](const Decimal& number) { return number.exponent_ + std::ssize(number.digits_); };
  // Rounding first does harm only where the leading digits cancel out.
  if (is_negative_ != other.is_negative_ || digits_.empty() || other.digits_.empty() ||
      std::abs(top(*this) - top(other)) > 1) {
    return std::abs(rounded(*this) - rounded(other));
  }
  Decimal gap;
  gap.exponent_ = std::min(exponent_, other.exponent_);
  const auto aligned = [&](const Decimal& number) {
    return std::string(static_cast<size_t>(std::max(top(*this), top(other)) - top(number)), '0') + number.digits_ +
           std::string(static_cast<size_t>(number.exponent_ - gap.exponent_), '0');
  };
  gap.digits_ = aligned(*this);
  std::string smaller = aligned(other);
  if (gap.digits_ < smaller) gap.digits_.swap(smaller);
  int borrowed = 0;
  for (size_t at = smaller.size(); at-- > 0;) {
    const int digit = gap.digits_[at] - smaller[at] - borrowed;
    borrowed = digit < 0 ? 1 : 0;
    gap.digits_[at] = static_cast<char>('0' + digit + 10 * borrowed);
  }
  return rounded(gap);
}

}  // namespace ordeal
