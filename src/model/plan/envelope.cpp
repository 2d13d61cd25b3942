#include "plan/envelope.hpp"

#include <cfloat>

#include "core/decimal.hpp"
#include "plan/field.hpp"

namespace ordeal {
namespace {

const std::vector<std::string> envelope_kinds{"time",  "token", "number", "choice",     "unknown",    "kinds",
                                              "order", "keys",  "length", "background", "consequence"};

std::optional<Range> read_range(const Field& field) {
  if (!field) return std::nullopt;
  const Json& ends = field.json();
  if (ends.is_array() && ends.size() == 2 && is_number(ends[0]) && is_number(ends[1]) &&
      to_double(ends[0]) <= to_double(ends[1]))
    return Range{to_double(ends[0]), to_double(ends[1])};
  field.complain("a range is [LEAST, MOST]");
  return std::nullopt;
}

Json read_values(const Field& field) {
  Json values = Json::array();
  for (const Field& item : field.items()) values.push_back(item.json());
  return values;
}

void require_keys_of_kind(const Field& field, Envelope::Kind kind) {
  using Kind = Envelope::Kind;
  if (kind == Kind::token || kind == Kind::keys) {
    field.require("alphabet");
    field.require("length");
  }
  if (kind == Kind::time) field.require("within");
  if (kind == Kind::length) field.require("items");
  if (kind == Kind::choice || kind == Kind::kinds || kind == Kind::background) field.require("one_of");
  if ((kind == Kind::number || kind == Kind::length) && !field["range"] && !field["within"])
    field.complain("give `range` or `within`");
}

Json number_to_json(double number) {
  number = std::clamp(number, -DBL_MAX, DBL_MAX);
  const bool is_whole = number == std::floor(number) && std::abs(number) <= largest_exact_double;
  return is_whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

Json range_to_json(const Range& range) { return Json::array({number_to_json(range.from), number_to_json(range.to)}); }

}  // namespace

std::bitset<256> letters_of(std::string_view alphabet) {
  std::bitset<256> letters;
  for (size_t at = 0; at < alphabet.size(); ++at) {
    const size_t first = static_cast<unsigned char>(alphabet[at]);
    if (at + 2 < alphabet.size() && alphabet[at + 1] == '-') at += 2;
    for (size_t letter = first; letter <= static_cast<unsigned char>(alphabet[at]); ++letter) letters.set(letter);
  }
  return letters;
}

bool Envelope::fits_token(std::string_view text) const {
  if (!text.starts_with(prefix) || !length.holds(static_cast<double>(text.size() - prefix.size()))) return false;
  const std::bitset<256> letters = letters_of(alphabet);
  return std::ranges::all_of(text.substr(prefix.size()), [&](unsigned char letter) { return letters[letter]; });
}

const std::string& envelope_kind_name(Envelope::Kind kind) { return envelope_kinds.at(static_cast<size_t>(kind)); }

Envelope read_envelope(const Field& field) {
  Envelope envelope;
  if (!field.expect_keys({"as", "part", "range", "within", "length", "decimals", "alphabet", "prefix", "paired",
                          "group", "items", "one_of", "or_absent", "for", "sorted_by", "steady", "never", "above"}))
    return envelope;
  const auto kind = std::ranges::find(envelope_kinds, field.require("as").name_among(envelope_kinds, "envelope"));
  if (kind == envelope_kinds.end()) return envelope;
  envelope = {.kind = static_cast<Envelope::Kind>(kind - envelope_kinds.begin()),
              .part = field["part"].json().is_string() ? string_of(field["part"].json()) : field["part"].text(),
              .range = read_range(field["range"]),
              .length = read_range(field["length"]).value_or(Range()),
              .decimals = read_range(field["decimals"]).value_or(envelope.decimals),
              .alphabet = field["alphabet"].text(),
              .prefix = field["prefix"].text(),
              .paired = field["paired"].flag(),
              .group = field["group"].count(1, 1),
              .items = field["items"].json(),
              .one_of = read_values(field["one_of"]),
              .or_absent = field["or_absent"].flag(),
              .steady = read_values(field["steady"]),
              .never = read_values(field["never"])};
  require_keys_of_kind(field, envelope.kind);
  if (field["within"]) envelope.within = field["within"].amount(0);
  if (field["above"]) envelope.above = field["above"].amount(0);
  for (const Field& key : field["sorted_by"].items()) envelope.sorted_by.push_back(key.text());
  if (field["for"]) envelope.situations.emplace();
  for (const Field& situation : field["for"].items()) envelope.situations->push_back(situation.text());
  return envelope;
}

Json envelope_to_json(const Envelope& envelope) {
  Json json = object_of("as", envelope_kind_name(envelope.kind));
  if (!envelope.part.empty()) json["part"] = envelope.part;
  if (envelope.range) json["range"] = range_to_json(*envelope.range);
  if (envelope.within) json["within"] = number_to_json(*envelope.within);
  if (envelope.kind == Envelope::Kind::time || envelope.decimals.to == 0)
    json["decimals"] = range_to_json(envelope.decimals);
  if (!envelope.prefix.empty()) json["prefix"] = envelope.prefix;
  if (!envelope.alphabet.empty()) {
    json["alphabet"] = envelope.alphabet;
    json["length"] = range_to_json(envelope.length);
  }
  if (envelope.paired) json["paired"] = true;
  if (envelope.group > 1) json["group"] = envelope.group;
  if (envelope.kind == Envelope::Kind::length) json["items"] = envelope.items;
  if (!envelope.one_of.empty()) json["one_of"] = envelope.one_of;
  if (envelope.or_absent) json["or_absent"] = true;
  if (envelope.situations) json["for"] = *envelope.situations;
  if (!envelope.sorted_by.empty()) json["sorted_by"] = envelope.sorted_by;
  if (!envelope.steady.empty()) json["steady"] = envelope.steady;
  if (!envelope.never.empty()) json["never"] = envelope.never;
  if (envelope.above) json["above"] = number_to_json(*envelope.above);
  return json;
}

}  // namespace ordeal
