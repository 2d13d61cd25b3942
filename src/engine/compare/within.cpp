#include "compare/within.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compare/times.hpp"
#include "core/bytes.hpp"
#include "core/decimal.hpp"
#include "core/json_text.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

using EnvelopeKind = Envelope::Kind;

std::string briefly(const Json& value) {
  constexpr size_t longest = 40;
  return std::string(first_characters(to_text(value), longest));
}

std::string describe_range(const Range& range) {
  return range.from == range.to ? fmt::format("{}", range.from) : fmt::format("{} to {}", range.from, range.to);
}

std::string describe_time_gap(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  if (seconds >= 2 * hour) return fmt::format("{:.0f} hours", seconds / hour);
  return seconds >= 2 * minute ? fmt::format("{:.0f} minutes", seconds / minute)
                               : fmt::format("{:.0f} seconds", seconds);
}

// A counter that is padded with zeros fits any alphabet, but a random token of that length would use more of it.
bool uses_too_little(const Envelope& envelope, std::string_view token) {
  constexpr double unbelievable = 1e-7;
  token.remove_prefix(envelope.prefix.size());
  const std::bitset<256> all = letters_of(envelope.alphabet);
  return std::ranges::any_of(std::array{"0-9", "0-9a-f", "0-9A-F", "0-9a-z", "0-9A-Z"}, [&](const char* alphabet) {
    const std::bitset<256> some = letters_of(alphabet) & all;
    const double share = static_cast<double>(some.count()) / static_cast<double>(all.count());
    return std::pow(share, static_cast<double>(token.size())) < unbelievable &&
           std::ranges::all_of(token, [&](unsigned char letter) { return some[letter]; });
  });
}

// Of one value by itself.
std::string why_not_admitted(const Envelope& envelope, const std::optional<Json>& value) {
  if (!value) return envelope.or_absent ? "" : "it is missing";
  if (is_listed(envelope.one_of, *value)) return {};
  switch (envelope.kind) {
    case EnvelopeKind::time: {
      const auto time = read_time(*value);
      if (!time) return "it is no time";
      if (envelope.decimals.holds(static_cast<double>(time->decimals))) return {};
      return fmt::format("{} of a second, where old has {}", count_of(time->decimals, "decimal"),
                         describe_range(envelope.decimals));
    }
    case EnvelopeKind::keys:
    case EnvelopeKind::token: {
      if (!value->is_string()) return "it is no text";
      const std::string& text = string_of(*value);
      if (envelope.fits_token(text)) return {};
      if (!text.starts_with(envelope.prefix)) return fmt::format("it does not start with `{}`", envelope.prefix);
      const auto start = static_cast<double>(envelope.prefix.size());
      const Range length{envelope.length.from + start, envelope.length.to + start};
      if (length.holds(static_cast<double>(text.size())))
        return fmt::format("other characters than old's {}", envelope.alphabet);
      return fmt::format("{}, where old has {}", count_of(text.size(), "character"), describe_range(length));
    }
    case EnvelopeKind::length:
    case EnvelopeKind::number: {
      const auto number = as_number(*value);
      if (!number) return "it is no number";
      if (envelope.decimals.to == 0 && *number != std::floor(*number)) return "it is no whole number";
      if (!envelope.range || envelope.range->holds(*number)) return {};
      return fmt::format("{}{} is outside old's range", briefly(*value),
                         envelope.kind == EnvelopeKind::length ? " items" : "");
    }
    case EnvelopeKind::kinds:
    case EnvelopeKind::choice:
      return fmt::format("{} is not among old's {}", briefly(*value), briefly(envelope.one_of));
    default: return {};
  }
}

std::string why_times_differ(const Envelope& envelope, const PerSide<WrittenTime>& times, const Clocks& clocks,
                             Against against) {
  const double slack = envelope.within.value_or(0) + clocks.leeway;
  if (clocks.now.old_side == 0) return {};
  // Times in whole seconds are up to one early. One that was stored earlier in the story lies that much further back.
  const double margin = Envelope::least_slack_of_clock + clocks.leeway;
  const auto is_of_start_up = [&](Role role) {
    return times[role].seconds >= *envelope.start_up_since && times[role].after(clocks.now[role]) <= -clocks.elapsed;
  };
  if (envelope.start_up_since && std::ranges::all_of(both_roles, is_of_start_up)) return {};
  for (const Role role : both_roles) {
    if (!envelope.range || (role == Role::old_side && against == Against::expect)) continue;
    const Range allowed{envelope.range->from - clocks.elapsed - margin, envelope.range->to + margin};
    const bool is_near_old =
        role == Role::new_side && against != Against::expect && envelope.within <= Envelope::least_slack_of_clock;
    if (!is_near_old && !allowed.holds(times[role].after(clocks.now[role])))
      return "it is not as far from now as old's have been";
  }
  if (against == Against::expect) return {};
  const double gap = times.new_side.after(times.old_side.seconds + clocks.now.new_side - clocks.now.old_side);
  if (std::abs(gap) <= slack) return {};
  return fmt::format("it is {} {} than old's", describe_time_gap(std::abs(gap)), gap > 0 ? "later" : "earlier");
}

std::string why_past_limits(const Envelope& envelope, const Json& value) {
  if (is_listed(envelope.never, value)) return fmt::format("new gives {} far more often than old", briefly(value));
  if (!envelope.above) return {};
  const auto time = envelope.kind == EnvelopeKind::time ? read_time(value) : std::nullopt;
  if (time) return static_cast<double>(time->used_decimals) > *envelope.above ? "" : "it is less precise than old's";
  return as_number(value).value_or(INFINITY) > *envelope.above ? "" : "it is always far less than old's";
}

}  // namespace

std::optional<double> as_number(const Json& value) {
  if (is_number(value)) return to_double(value);
  if (!value.is_string() || !Decimal::parse(string_of(value))) return std::nullopt;
  const double number = std::strtod(string_of(value).c_str(), nullptr);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

bool is_listed(const Json& values, const Json& value) {
  return std::ranges::any_of(values, [&](const Json& listed) { return same_value(listed, value); });
}

std::string why_outside(const Envelope& envelope, const ValuePair& values, const Clocks& clocks, Against against) {
  const auto& [mine, theirs] = values;
  if (mine && is_listed(envelope.steady, *mine)) return "old does not vary here";
  const auto is_plain = [&](Role role) { return values[role] && !is_listed(envelope.one_of, *values[role]); };
  const bool are_of_kind = envelope.kind <= EnvelopeKind::number && std::ranges::all_of(both_roles, is_plain);
  if (are_of_kind && type_name(*mine) != type_name(*theirs)) return "it has another type";
  const bool are_times = are_of_kind && envelope.kind == EnvelopeKind::time;
  const PerSide<std::optional<WrittenTime>> times{are_times ? read_time(*mine) : std::nullopt,
                                                  are_times ? read_time(*theirs) : std::nullopt};
  if (times.old_side && times.new_side && times.old_side->format != times.new_side->format) {
    const bool are_counts = times.old_side->format.ends_with("seconds") && times.new_side->format.ends_with("seconds");
    return are_counts ? fmt::format("{}, where old has {}", times.new_side->format, times.old_side->format)
                      : "the time has another format or zone";
  }

  if (!why_not_admitted(envelope, mine).empty()) return "old's own value is unlike those that varied";
  if (std::string why = why_not_admitted(envelope, theirs); !why.empty()) return why;
  if (theirs && against != Against::another_run) {
    if (std::string why = why_past_limits(envelope, *theirs); !why.empty()) return why;
  }
  if (are_times) return why_times_differ(envelope, {*times.old_side, *times.new_side}, clocks, against);
  if (are_of_kind && envelope.kind == EnvelopeKind::token && against != Against::another_run &&
      uses_too_little(envelope, string_of(*theirs)) && !uses_too_little(envelope, string_of(*mine)))
    return fmt::format("it uses only a part of old's {}", envelope.alphabet);
  const bool are_amounts =
      (are_of_kind && envelope.kind == EnvelopeKind::number) || envelope.kind == EnvelopeKind::length;
  if (are_amounts && envelope.within && std::abs(*as_number(*mine) - *as_number(*theirs)) > *envelope.within)
    return "it is further from old's than old is from itself";
  return {};
}

}  // namespace ordeal
