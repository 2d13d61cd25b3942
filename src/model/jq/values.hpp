#pragma once

#include <map>
#include <set>

#include "core/json.hpp"

extern "C" {
#include <jq.h>
#include "core/decimal.hpp"
}

namespace ordeal {

// Turns values into libjq's and back, without losing a digit.
//
// libjq holds numbers as doubles. Each number that a double cannot hold gets a nearby double of its own, a stand-in,
// which is turned back into that number on the way out.
class JqValues {
 public:
  jv to_jv(const Json& value);
  // Consumes `value`, as libjq's own functions do.
  Json from_jv(jv value) const;
  // `text` is what libjq has written for `value`. Gives it with the real digits of each stand-in.
  std::string with_real_digits(const std::string& text, const Json& value) const;

 private:
  jv convert(const Json& value);
  double find_free_double(double from) const;
  Json number_from(double number) const;

  std::set<double> taken_;  // by numbers that stand for themselves
  std::map<double, Json> stand_ins_;
  std::map<Decimal, double> stand_in_of_digits_;
};

}  // namespace ordeal
