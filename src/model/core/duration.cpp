#include "core/duration.hpp"

#include <fmt/chrono.h>
#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cmath>

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::pair<std::string_view, Duration>, 7> duration_units{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}}};

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double longest_ticks = 3.2e18;  // a century, well inside what a clock can add
  double amount = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  for (const auto& [name, unit] : duration_units) {
    const double ticks = amount * static_cast<double>(unit.count());
    if (name == std::string_view(rest, text.end()) && std::abs(ticks) < longest_ticks) {
      return Duration(std::llround(ticks));
    }
  }
  return std::nullopt;
}

std::string format_duration(Duration duration) {
  for (const auto& [name, unit] : duration_units) {
    if (duration != 0s && duration % unit == 0s) return fmt::format("{}{}", duration / unit, name);
  }
  return "0s";
}

std::optional<WallTime> parse_time(std::string_view text) {
  static const RE2 date(R"((\d{4})-(\d\d)-(\d\d))");
  static const RE2 time_of_day(R"([T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d+)?)(?:Z|([+-])(\d\d):?(\d\d)))");
  re2::StringPiece rest(text.data(), text.size());
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  if (!RE2::Consume(&rest, date, &year, &month, &day) || year < 1970 || year > 2200) return std::nullopt;
  const std::chrono::year_month_day calendar{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
  if (!calendar.ok()) return std::nullopt;
  WallTime time = std::chrono::sys_days(calendar);
  if (rest.empty()) return time;

  int hour = 0;
  int minute = 0;
  double second = 0;
  std::string sign;
  std::string offset_hours;
  std::string offset_minutes;
  if (!RE2::FullMatch(rest, time_of_day, &hour, &minute, &second, &sign, &offset_hours, &offset_minutes)) {
    return std::nullopt;
  }
  time += hour * 1h + minute * 1min + std::llround(second * 1000) * 1ms;
  if (!sign.empty()) time -= (sign == "-" ? -1 : 1) * (std::stoi(offset_hours) * 1h + std::stoi(offset_minutes) * 1min);
  // An offset can carry it out of the years that can be read back.
  if (time < WallTime() || time >= std::chrono::sys_days(2201y / 1 / 1)) return std::nullopt;
  return time;
}

std::string format_time(WallTime time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace ordeal
