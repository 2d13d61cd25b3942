#include "report/excused.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "plan/template.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

std::vector<const Excusal*> most_used_first(const Excusals& excusals) {
  std::vector<const Excusal*> sorted;
  for (const auto& [name, excusal] : excusals) sorted.push_back(&excusal);
  std::ranges::stable_sort(sorted, std::greater(), &Excusal::count);
  return sorted;
}

std::string describe_example(const Json& example, size_t longest_value) {
  const auto value_of = [&](const char* side) {
    const Json* value = member(example, side);
    return std::string(first_characters(value != nullptr ? to_text(*value) : "(absent)", longest_value));
  };
  return fmt::format("{} {}: old {}, new {}", to_plain_text(member_or_null(example, "event")),
                     to_plain_text(member_or_null(example, "path")), value_of("old"), value_of("new"));
}

std::string describe_excuser(const Excusal& excusal) {
  const Json& rule = *excusal.rule;
  if (rule.is_string()) return string_of(rule);
  if (excusal.by == "acceptance")
    return fmt::format("accepting {} ({})", to_plain_text(member_or_null(rule, "id")),
                       to_plain_text(member_or_null(rule, "why")));
  return to_spaced_text(rule);
}

}  // namespace

void write_excused_briefly(Page& page, const Result& result) {
  constexpr size_t most_shown = 5;
  constexpr size_t longest_value = 24;
  std::vector<const Excusal*> used = most_used_first(result.tally.excused);
  std::erase_if(used, [](const Excusal* one) { return one->count == 0 || one->examples.empty(); });
  for (const Excusal* one : std::span(used).first(std::min(used.size(), most_shown))) {
    const std::string by = one->by == "built in" ? "a built-in rule" : (one->by == "rule" ? "a " : "an ") + one->by;
    page.paragraph("excused: ", fmt::format("{} by {}, such as {}", count_of(one->count, "difference"), by,
                                            describe_example(one->examples.front(), longest_value)));
  }
  if (used.size() > most_shown)
    page.paragraph("excused: ",
                   fmt::format("more by {} others, which `ordeal report` lists", used.size() - most_shown));
}

void write_absorbed(Page& page, const Result& result, const Acceptance& acceptance) {
  constexpr size_t longest_value = 40;
  for (const auto& [name, excusal] : result.tally.excused) {
    if (excusal.by != "acceptance" || member_or_null(*excusal.rule, "id") != acceptance.id) continue;
    for (const Json& example : excusal.examples) page.paragraph("  took in ", describe_example(example, longest_value));
  }
  page.paragraph("  ",
                 "It covers any value at its place. To narrow it to the change that was reviewed, accept it again:");
  page.line(fmt::format("  ordeal accept PLAN {} --why {}", shell_quote(acceptance.id), shell_quote(acceptance.why)));
}

std::string excused_to_text(const Result& result) {
  constexpr size_t longest_value = 200;
  Page page(false);
  for (const Excusal* one : most_used_first(result.tally.excused)) {
    page.line(fmt::format("{}: {}", count_of(one->count, "difference"), describe_excuser(*one)));
    for (const Json& example : one->examples) page.line("    " + describe_example(example, longest_value));
  }
  return page.text();
}

}  // namespace ordeal
