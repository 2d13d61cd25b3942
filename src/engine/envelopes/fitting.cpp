// From the values that old has given to an envelope.
//
// The envelope is kept narrow. One that is too narrow costs a mismatch, after which old is asked again and it is
// widened. One that is too wide hides a regression for good.

#include "envelopes/fitting.hpp"

#include <cmath>
#include <ranges>

#include "compare/shapes.hpp"
#include "compare/times.hpp"
#include "compare/within.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t most_choices = 8;
constexpr size_t most_values_kept = 300;
constexpr size_t runs_to_tell_a_choice = 10;
constexpr size_t runs_to_complete_a_choice = 30;
// A random number of ten digits looks like a time too, but two of them are years apart.
constexpr double most_drift_of_clock = 86400;
// Below these, two values may be equal by chance on one side alone, and so cannot be held to stay partners.
constexpr double least_paired_number = 1e6;
constexpr double least_bits_of_paired_token = 28;

bool has_any(std::string_view text, std::string_view alphabet) {
  const std::bitset<256> letters = letters_of(alphabet);
  return std::ranges::any_of(text, [&](unsigned char letter) { return letters[letter]; });
}

bool is_one_word(const Json& value) {
  return value.is_string() && std::ranges::all_of(string_of(value), [](char letter) {
           return letter > ' ' && letter <= '~' && letter != '<';
         });
}

std::string alphabet_of(const std::string& letters) {
  std::string alphabet = has_any(letters, "0-9") ? "0-9" : "";
  if (has_any(letters, "A-Z")) alphabet += has_any(letters, "G-Zg-z") ? "A-Z" : "A-F";
  if (has_any(letters, "a-z")) alphabet += has_any(letters, "G-Zg-z") ? "a-z" : "a-f";
  for (const char letter : std::set(letters.begin(), letters.end())) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-') alphabet += letter;
  }
  return letters.find('-') != std::string::npos ? alphabet + '-' : alphabet;
}

// What they all start with, up to a letter that parts words, or as far as it is a word too long to be chance.
std::string shared_prefix(const std::vector<Json>& keys) {
  constexpr size_t shortest_word = 4;
  std::string prefix = string_of(keys.front());
  for (const Json& key : keys) prefix.erase(std::ranges::mismatch(prefix, string_of(key)).in1, prefix.end());
  const size_t parted = prefix.find_last_of(":/_-.") + 1;
  const auto letters = static_cast<size_t>(
      std::ranges::find_if_not(prefix, [](unsigned char letter) { return std::isalpha(letter) != 0; }) -
      prefix.begin());
  // Hex digits after the word may be shared by chance, and then the next token shows that.
  return prefix.substr(0, std::max(parted, letters >= shortest_word ? letters : 0));
}

// To the next round number, so that it is easy to read.
double round_outwards(double number, double scale, bool upwards) {
  if (scale <= 0 || !std::isfinite(scale)) return number;
  const double power = std::floor(std::log10(scale)) - 1;
  const double unit = std::pow(10, std::abs(power));
  const double scaled = power < 0 ? number * unit : number / unit;
  const double rounded = upwards ? std::ceil(scaled) : std::floor(scaled);
  return power < 0 ? rounded / unit : rounded * unit;
}

// It reaches out by twice its width, but keeps the sign and the magnitude.
Range with_margin(const Range& seen) {
  constexpr double most_growth = 4;
  constexpr double far_below = 30;
  const double width = seen.to - seen.from;
  const auto reach = [&](const Range& amounts) {
    Range wider{amounts.from - 2 * width, amounts.to + 2 * width};
    if (amounts.from < 0) return wider;
    wider.from = amounts.from * far_below < amounts.to ? 0 : std::max(wider.from, amounts.from / most_growth);
    wider.to = std::min(wider.to, amounts.to * most_growth);
    return wider;
  };
  const Range mirrored = reach({-seen.to, -seen.from});
  const Range wider = seen.to <= 0 ? Range{-mirrored.to, -mirrored.from + 0.0} : reach(seen);
  const auto scale = [&](double end) { return std::min(width, std::abs(end)); };
  return {round_outwards(wider.from, scale(wider.from), false), round_outwards(wider.to, scale(wider.to), true)};
}

}  // namespace

bool is_plainly_noise(const ValuePair& values) {
  constexpr size_t shortest_plain_token = 12;
  const auto& [mine, theirs] = values;
  if (!mine || !theirs) return false;
  const auto first = read_time(*mine);
  const auto second = read_time(*theirs);
  if (first && second) return std::abs(second->after(first->seconds)) < most_drift_of_clock;
  if (!is_one_word(*mine) || !is_one_word(*theirs)) return false;
  // A padded counter differs in its last few letters only.
  const std::string& text = string_of(*mine);
  const auto unshared = static_cast<size_t>(text.end() - std::ranges::mismatch(text, string_of(*theirs)).in1);
  return text.size() >= shortest_plain_token && 2 * unshared >= shortest_plain_token &&
         has_any(text + string_of(*theirs), "0-9");
}

void OldValues::add(const std::optional<Json>& value, size_t run, bool is_outlier) {
  if (runs_.size() < most_values_kept) runs_.insert(run);
  const std::string text = value ? to_text(*value) : "";
  if (seen_.size() >= most_values_kept && !is_outlier && !seen_.contains(text)) return;
  std::set<size_t>& runs = seen_.try_emplace(text, Seen{value}).first->second.runs;
  if (runs.size() < runs_to_complete_a_choice) runs.insert(run);
}

void OldValues::add_pair(const Reading& reading) {
  const auto& [mine, theirs] = reading.deviation.values;
  is_chosen_from_story_ = is_chosen_from_story_ || reading.deviation.forks;
  if (place_.aspect == Envelope::Kind::length) {
    for (const Role role : both_roles) items_ = unite_shapes(items_, reading.deviation.details[role]);
  }
  if (!mine || !theirs) return;
  if (as_number(*mine) && as_number(*theirs))
    widest_gap_ = std::max(widest_gap_, std::abs(*as_number(*mine) - *as_number(*theirs)));
  const auto first = read_time(*mine);
  const auto second = read_time(*theirs);
  if (!first || !second) return;
  const Clocks& clocks = reading.clocks;
  const PerSide<double> offsets{first->after(clocks.now.old_side), second->after(clocks.now.new_side)};
  const Range both{std::min(offsets.old_side, offsets.new_side), std::max(offsets.old_side, offsets.new_side)};
  offsets_ = offsets_ ? offsets_->with(both) : both;
  const double drift = second->after(first->seconds + clocks.now.new_side - clocks.now.old_side);
  // Up to a second is lost where a time is cut to whole ones.
  widest_drift_ = std::max(widest_drift_, std::abs(drift) - clocks.leeway - 1);
}

OldValues::Values OldValues::all_values() const {
  Values values;
  for (const auto& [text, seen] : seen_) {
    if (seen.value) values.push_back(*seen.value);
  }
  return values;
}

size_t OldValues::values_seen_once() const {
  return static_cast<size_t>(std::ranges::count_if(seen_, [](const auto& one) { return one.second.runs.size() == 1; }));
}

bool OldValues::has_rare_value() const {
  constexpr size_t times_as_often = 6;
  const auto [least, most] =
      std::ranges::minmax(seen_ | std::views::transform([](const auto& one) { return one.second.runs.size(); }));
  return times_as_often * least <= most;
}

std::optional<Envelope> OldValues::fit_time(const Values& values) const {
  if (!offsets_ || widest_drift_ > most_drift_of_clock) return std::nullopt;
  Envelope envelope{.kind = Envelope::Kind::time,
                    .within = std::max(Envelope::least_slack_of_clock, std::ceil(3 * widest_drift_))};
  std::optional<Range> decimals;
  for (const Json& value : values) {
    const auto time = read_time(value);
    if (!time) return std::nullopt;
    const Range own{static_cast<double>(time->decimals), static_cast<double>(time->decimals)};
    decimals = decimals ? decimals->with(own) : own;
  }
  envelope.decimals = *decimals;
  // Zeros at the end are left out, so any number of them may be.
  if (decimals->from < decimals->to || is_fractional(values.front()))
    envelope.decimals.from = std::min(decimals->from, 1.0);
  // How many digits a double gets is up to its printer.
  if (is_fractional(values.front())) envelope.decimals.to = std::max(decimals->to, Envelope::most_decimals);
  const Range wider = with_margin(*offsets_);
  const bool is_now = std::max(std::abs(offsets_->from), std::abs(offsets_->to)) < Envelope::least_slack_of_clock;
  envelope.range = is_now ? Range() : Range{std::floor(wider.from), std::ceil(wider.to)};
  return envelope;
}

Envelope OldValues::fit_amount(Envelope::Kind kind, const Values& values) const {
  Envelope envelope{.kind = kind, .items = items_};
  Range seen{*as_number(values.front()), *as_number(values.front())};
  for (const Json& value : values) seen = seen.with({*as_number(value), *as_number(value)});
  // The story decides most of it, as with a balance and a random fee. A range would then excuse far too much.
  constexpr double mostly = 4;
  if (widest_gap_ > 0 && widest_gap_ * mostly < seen.to - seen.from) {
    envelope.within = round_outwards(3 * widest_gap_, widest_gap_, true);
  } else {
    envelope.range = with_margin(seen);
  }
  const bool are_whole =
      std::ranges::all_of(values, [](const Json& value) { return std::fmod(*as_number(value), 1) == 0; });
  if (are_whole && kind == Envelope::Kind::number) envelope.decimals.to = 0;
  envelope.paired = kind == Envelope::Kind::number && may_be_paired_ && widest_gap_ >= least_paired_number &&
                    seen.from >= least_paired_number && values_seen_once() == seen_.size() && are_whole;
  return envelope;
}

Envelope OldValues::fit_token(Envelope::Kind kind, const Values& values) const {
  Envelope envelope{.kind = kind, .length = {INFINITY, 0}};
  envelope.prefix = shared_prefix(values);
  const auto is_all = [&](const Json& value) { return string_of(value) == envelope.prefix; };
  if (std::ranges::any_of(values, is_all)) envelope.prefix.clear();
  std::string letters;
  for (const Json& value : values) {
    const std::string token = string_of(value).substr(envelope.prefix.size());
    letters += token;
    envelope.length = envelope.length.with({static_cast<double>(token.size()), static_cast<double>(token.size())});
  }
  envelope.alphabet = alphabet_of(letters);
  const double bits = envelope.length.from * std::log2(static_cast<double>(letters_of(envelope.alphabet).count()));
  // Two JWTs of one second may be equal, on one side and not on the other.
  envelope.paired = kind == Envelope::Kind::token && may_be_paired_ && bits >= least_bits_of_paired_token &&
                    place_.part != "JWT signature";
  return envelope;
}

std::optional<Envelope> OldValues::fit_value() const {
  const Values values = all_values();
  if (values.empty()) return std::nullopt;
  // Values such as null may stand in for one of any kind.
  const bool has_numbers = std::ranges::any_of(values, [](const Json& value) { return is_number(value); });
  Values usual;
  Json others = Json::array();
  for (const Json& value : values) {
    const bool is_usual = has_numbers ? is_number(value) : value.is_string() && !string_of(value).empty();
    is_usual ? usual.push_back(value) : others.push_back(value);
  }
  const bool are_numbers = std::ranges::all_of(usual, [](const Json& value) { return as_number(value).has_value(); });
  const auto is_code = [&](const Json& value) {
    constexpr size_t shortest_code = 6;
    return value.is_string() && string_of(value).size() >= shortest_code && !has_any(string_of(value), "-+.eE") &&
           string_of(value).size() == string_of(usual.front()).size();
  };
  const bool are_few = seen_.size() <= most_choices;
  // A value that has come only once, or a number that is rare, hints at more that have not come yet.
  const bool is_choice =
      are_few && (are_numbers ? values_seen_once() == 0 && !has_rare_value() : 2 * values_seen_once() <= seen_.size());

  std::optional<Envelope> envelope = usual.empty() ? std::nullopt : fit_time(usual);
  if (!envelope && !is_choice && !is_chosen_from_story_ && usual.size() > 1) {
    if (are_numbers && !std::ranges::all_of(usual, is_code)) {
      envelope = fit_amount(Envelope::Kind::number, usual);
    } else if (std::ranges::all_of(usual, is_one_word)) {
      envelope = fit_token(Envelope::Kind::token, usual);
    }
  }
  if (envelope && others.size() <= most_choices) {
    envelope->one_of = std::move(others);
  } else if (are_few && seen_.size() > 1) {
    envelope = Envelope{.kind = Envelope::Kind::choice, .one_of = values};
  } else {
    return std::nullopt;
  }
  envelope->or_absent = seen_.contains("");
  return envelope;
}

std::optional<Envelope> OldValues::fit() const {
  if (seen_.empty()) return std::nullopt;
  std::optional<Envelope> envelope;
  switch (place_.aspect) {
    case Envelope::Kind::kinds: return Envelope{.kind = place_.aspect, .one_of = all_values()};
    case Envelope::Kind::length: return fit_amount(place_.aspect, all_values());
    case Envelope::Kind::keys: return fit_token(place_.aspect, all_values());
    default: envelope = fit_value();
  }
  if (envelope) envelope->part = place_.part;
  return envelope;
}

bool OldValues::is_unsure() const {
  const auto envelope = fit();
  if (!envelope || envelope->kind == Envelope::Kind::time || envelope->kind == Envelope::Kind::keys) return false;
  const Values values = all_values();
  if (envelope->kind == Envelope::Kind::token && is_plainly_noise({values.front(), values.back()})) return false;
  const bool may_be_choice = seen_.size() <= most_choices && values_seen_once() > 0;
  return runs_.size() < (may_be_choice ? runs_to_complete_a_choice : runs_to_tell_a_choice);
}

}  // namespace ordeal
