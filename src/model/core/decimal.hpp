#pragma once

#include <optional>
#include <string>

#include "core/json.hpp"

namespace ordeal {

// Past this, a double no longer holds every whole number.
constexpr double largest_exact_double = 0x1p53;

// Any number with so many digits comes back from a double as it was.
constexpr size_t digits_in_any_double = 15;

// A number by its digits, however many there are and however it was spelled.
class Decimal {
 public:
  // Empty unless all of `text` is a number, such as "-1.50", "+7" or "2e3".
  static std::optional<Decimal> parse(std::string_view text);
  // A double counts as the shortest text that gives it.
  static Decimal of(const Json& number);

  bool is_whole() const { return exponent_ >= 0; }
  // The same for equal numbers, as in "-15e-1".
  std::string text() const;
  // How far apart two numbers are. Only the answer is rounded, so it is right for neighbours of any length.
  double distance_to(const Decimal& other) const;

  size_t digit_count() const { return digits_.size(); }
  bool operator==(const Decimal&) const = default;
  bool operator<(const Decimal& other) const;

 private:
  bool is_negative_ = false;
  std::string digits_;    // without zeros at either end; none for zero
  int64_t exponent_ = 0;  // of the last digit
};

}  // namespace ordeal
