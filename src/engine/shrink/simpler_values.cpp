#include <rapidcheck/shrink/Shrink.h>

#include <cmath>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "search/scalars.hpp"
#include "shrink/passes.hpp"

namespace ordeal {
namespace {

constexpr size_t most_removals = 24;

template <typename Container, typename Add>
void add_removals(Container whole, const Add& add) {
  auto shorter = rc::shrink::removeChunks(std::move(whole));
  for (size_t count = 0; count < most_removals; ++count) {
    auto next = shorter.next();
    if (!next) break;
    add(std::move(*next));
  }
}

void add_numbers(const Schema& schema, const Json& value, std::vector<Json>& simpler) {
  const double number = to_double(value);
  const double origin = to_double(nearest_number(schema, 0));
  const double sign = number < origin ? -1 : 1;
  std::vector<double> wanted{origin + sign, std::trunc(number)};
  // Its last digits keep it in its residue class, which halving does not.
  const double lead = std::pow(10.0, std::floor(std::log10(std::max(std::abs(number), 1.0))));
  wanted.insert(wanted.end(), {std::fmod(number, lead), std::trunc(origin + (number - origin) / 2)});
  for (const double one : wanted) {
    const Json candidate = nearest_number(schema, one);
    if (std::abs(to_double(candidate) - origin) < std::abs(number - origin)) simpler.push_back(candidate);
  }
  if (number < 0 && origin >= 0) simpler.push_back(nearest_number(schema, -number));
  for (const double scale : {2.0, 10.0, 100.0}) {
    const Json rounded = std::round(number * scale) / scale;
    if (is_fractional(value) && to_text(rounded).size() < to_text(value).size()) simpler.push_back(rounded);
  }
}

void add_strings(const std::string& text, std::vector<Json>& simpler) {
  std::vector<std::string> letters;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(letters.back().size()))
    letters.emplace_back(first_characters(rest, 1));
  const auto add = [&](const std::vector<std::string>& some) {
    std::string joined;
    for (const std::string& letter : some) joined += letter;
    simpler.emplace_back(std::move(joined));
  };
  for (const char* plain : {"a", "b"}) {
    if (letters.size() > 1 || (letters.size() == 1 && text != "a" && text != plain)) simpler.emplace_back(plain);
  }
  add_removals(letters, add);
  if (letters.size() > 1) add(std::vector<std::string>(letters.size(), "a"));
}

// A value of a recursive type can give way to one of that type inside it.
void add_descendants(const Schema& declared, const Json& value, std::vector<Json>& simpler) {
  visit_values(value, [&](const Json& inner) {
    if (&inner != &value && (inner.is_structured() || !declared.resolved().branches.empty())) simpler.push_back(inner);
  });
  std::ranges::stable_sort(simpler, {}, [](const Json& one) { return to_text(one).size(); });
}

// The value as an earlier branch of a `oneOf`, with as much of it kept as that branch takes.
void add_earlier_branches(const Schema& choice, const Json& value, std::vector<Json>& simpler) {
  for (const Schema* branch : choice.branches) {
    if (branch->fits(value)) break;
    auto simplest = simplest_value(*branch);
    if (!simplest || to_text(*simplest).size() > to_text(value).size() + 8) continue;
    simpler.push_back(*simplest);
    for (const Schema::Property& property : branch->resolved().properties) {
      const Json* had = member(value, property.name);
      if (had != nullptr && property.schema->fits(*had)) (*simplest)[property.name] = *had;
    }
    simpler.push_back(std::move(*simplest));
  }
}

}  // namespace

std::vector<Json> simpler_values(const Schema& declared, const Json& value) {
  constexpr size_t most_choices = 6;
  std::vector<Json> simpler;
  if (referenced_id(value) != nullptr) return simpler;
  const Schema& schema = declared.narrowed_to(value);
  if (value.is_structured() && schema.kind != Schema::Kind::choice) add_descendants(declared, value, simpler);
  add_earlier_branches(declared.resolved(), value, simpler);
  if (auto simplest = simplest_value(schema)) simpler.insert(simpler.begin(), std::move(*simplest));
  if (schema.kind == Schema::Kind::choice) {
    for (size_t at = 1;
         at < std::min(schema.choices.size(), most_choices) && !same_value(schema.choices[at - 1], value); ++at) {
      simpler.push_back(schema.choices[at]);
    }
  } else if (is_number(value) && (schema.kind == Schema::Kind::integer || schema.kind == Schema::Kind::number)) {
    add_numbers(schema, value, simpler);
  } else if (value.is_string() && schema.kind == Schema::Kind::string &&
             std::ranges::count(string_formats(), schema.format) == 0) {
    add_strings(string_of(value), simpler);
  } else if (value.is_array() && schema.kind == Schema::Kind::array) {
    add_removals(value.get<std::vector<Json>>(),
                 [&](std::vector<Json> items) { simpler.emplace_back(std::move(items)); });
  }
  for (const Schema::Property& property : schema.properties) {
    if (!property.required && member(value, property.name) != nullptr) simpler.emplace_back(value).erase(property.name);
  }
  std::erase_if(simpler, [&](const Json& one) { return same_value(one, value) || !declared.fits(one); });
  return simpler;
}

}  // namespace ordeal
