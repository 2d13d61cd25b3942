#pragma once

#include <optional>

#include "core/json.hpp"

namespace ordeal {

// A time as a service writes one: in text, or as a count since 1970.
struct WrittenTime {
  std::string format;  // all but its digits and its fraction: the layout and the zone, or the unit
  double seconds = 0;  // since 1970, or since midnight if it has no date
  bool has_date = true;
  size_t decimals = 0;       // of a second, as written
  size_t used_decimals = 0;  // without the zeros at their end

  // How much later it is than `moment`. Without a date, it is taken to be within twelve hours.
  double after(double moment) const;
};

// Empty unless all of the value is a time.
std::optional<WrittenTime> read_time(const Json& value);

// The first time in the text that is no mere count. Empty if there is none.
std::string_view find_time(std::string_view text);

}  // namespace ordeal
