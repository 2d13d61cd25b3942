#include "compare/times.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <chrono>
#include <cmath>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr double seconds_in_day = 86400;
constexpr std::string_view month_names = "JanFebMarAprMayJunJulAugSepOctNovDec";

constexpr const char* date_in_digits = R"((\d{4})[-/](\d\d)[-/](\d\d)[T ])";
constexpr const char* date_in_words = R"((?:[A-Z][a-z]{2}, )?(\d\d?)[-/ ]([A-Z][a-z]{2})[-/ ](\d{4})[: ])";
constexpr const char* time_of_day = R"(([0-2]\d):([0-5]\d):([0-6]\d)(?:[.,](\d+))?(Z|[+-]\d\d:?\d\d)?)";
constexpr const char* compact_time = R"((\d{4})(\d\d)(\d\d)T([0-2]\d)([0-5]\d)([0-6]\d)(?:\.(\d+))?(Z)?)";

void set_fraction(WrittenTime& time, const std::string& digits) {
  time.decimals = digits.size();
  time.used_decimals = digits.find_last_not_of('0') + 1;
  time.seconds += std::strtod(("0." + digits).c_str(), nullptr);
}

std::optional<WrittenTime> read_count(const std::string& text) {
  // From 2001 to 2128.
  static const RE2 count(R"(([1-4]\d{9})((?:\d{3}){0,3})(?:\.(\d+))?)");
  constexpr std::array<const char*, 4> units{"seconds", "milliseconds", "microseconds", "nanoseconds"};
  WrittenTime time;
  std::string thousandths;
  std::string fraction;
  if (!RE2::FullMatch(text, count, &time.seconds, &thousandths, &fraction)) return std::nullopt;
  time.format = units.at(thousandths.size() / 3);
  set_fraction(time, thousandths + fraction);
  return time;
}

std::string format_of_time(std::string text, const std::string& zone) {
  static const RE2 fraction(R"([.,]\d+$)");
  static const RE2 digits(R"(\d+)");
  static const RE2 name("[A-Z][a-z]{2}");
  text.resize(text.size() - zone.size());
  RE2::Replace(&text, fraction, "");
  RE2::GlobalReplace(&text, digits, "9");
  RE2::GlobalReplace(&text, name, "Abc");
  return text + zone;
}

std::optional<WrittenTime> read_clock_text(const std::string& text) {
  static const RE2 in_digits(std::string(date_in_digits) + time_of_day);
  static const RE2 in_words(std::string(date_in_words) + time_of_day);
  static const RE2 compact(compact_time);
  static const RE2 without_date(time_of_day);
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  double hour = 0;
  double minute = 0;
  double second = 0;
  std::string month_name;
  std::string fraction;
  std::string zone;
  const auto has = [&](const RE2& form, auto*... date) {
    return RE2::FullMatch(text, form, date..., &hour, &minute, &second, &fraction, &zone);
  };
  WrittenTime time;
  time.has_date = has(in_digits, &year, &month, &day) || has(compact, &year, &month, &day) ||
                  has(in_words, &day, &month_name, &year);
  if (!time.has_date && !has(without_date)) return std::nullopt;
  if (!month_name.empty()) month = static_cast<unsigned>(std::min(month_names.find(month_name), size_t{36}) / 3 + 1);
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (time.has_date && !date.ok()) return std::nullopt;
  const auto days = time.has_date ? std::chrono::sys_days(date).time_since_epoch().count() : 0;
  // The zone is compared as a part of the format, so the time need not be moved by it.
  time.seconds = static_cast<double>(days) * seconds_in_day + (hour * 60 + minute) * 60 + second;
  time.format = format_of_time(text, zone);
  set_fraction(time, fraction);
  return time;
}

}  // namespace

double WrittenTime::after(double moment) const {
  return has_date ? seconds - moment : std::remainder(seconds - moment, seconds_in_day);
}

std::optional<WrittenTime> read_time(const Json& value) {
  constexpr size_t shortest = 8;
  constexpr size_t longest = 64;
  if (!value.is_string() && !is_number(value)) return std::nullopt;
  const std::string text = to_plain_text(value);
  if (text.size() < shortest || text.size() > longest) return std::nullopt;
  auto time = read_count(text);
  return time ? time : read_clock_text(text);
}

std::string_view find_time(std::string_view text) {
  static const RE2 any(
      fmt::format(R"((?:^|[^\d:])((?:{}|{})?{}|{}))", date_in_digits, date_in_words, time_of_day, compact_time),
      RE2::Latin1);
  re2::StringPiece found;
  return RE2::PartialMatch({text.data(), text.size()}, any, &found) ? std::string_view(found.data(), found.size())
                                                                    : std::string_view();
}

}  // namespace ordeal
