#include "report/text_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "changes/change.hpp"
#include "core/bytes.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

using Lines = std::vector<std::string_view>;
using DiffKind = DiffLine::Kind;

constexpr size_t lines_of_context = 2;
constexpr size_t most_changes_shown = 6;
constexpr size_t most_lines_of_change = 6;
// So many lines ahead, the texts are searched for a place where they agree again.
constexpr size_t lines_searched = 2000;
constexpr size_t letters_of_context = 30;
constexpr size_t most_changed_letters = 160;
constexpr size_t letters_of_same_line = 76;

// Each with its end.
Lines lines_of(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

// How many lines of each are passed over before they agree again: as few as can be.
PerSide<size_t> length_of_change(PerSide<std::span<const std::string_view>> rest) {
  std::unordered_map<std::string_view, size_t> in_new;
  for (size_t at = 0; at < std::min(rest.new_side.size(), lines_searched); ++at) in_new.emplace(rest.new_side[at], at);
  PerSide<size_t> best{rest.old_side.size(), rest.new_side.size()};
  for (size_t at = 0; at < std::min(rest.old_side.size(), lines_searched); ++at) {
    const auto found = in_new.find(rest.old_side[at]);
    if (found != in_new.end() && at + found->second < best.old_side + best.new_side) best = {at, found->second};
  }
  return best;
}

bool continues_letter(std::string_view text, size_t at) {
  return at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80;
}

std::string start_of(std::string_view text, size_t letters) {
  const std::string_view start = first_characters(text, letters);
  return printable(start) + (start.size() < text.size() ? "..." : "");
}

std::string end_of(std::string_view text, size_t letters) {
  const size_t count = count_characters(text);
  if (count <= letters) return printable(text);
  return "..." + printable(text.substr(first_characters(text, count - letters).size()));
}

std::string_view without_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  return line;
}

// The end of a line is shown only where it is what has changed.
DiffLine changed_line(DiffKind kind, size_t number, std::string_view line, std::optional<std::string_view> partner) {
  if (!partner) return {kind, number, "", start_of(without_end(line), most_changed_letters), ""};
  if (line.substr(without_end(line).size()) == partner->substr(without_end(*partner).size())) {
    line = without_end(line);
    partner = without_end(*partner);
  }
  auto begin = static_cast<size_t>(std::ranges::mismatch(line, *partner).in1 - line.begin());
  while (begin > 0 && continues_letter(line, begin)) --begin;
  size_t end = line.size();
  for (size_t other = partner->size(); end > begin && other > begin && line[end - 1] == (*partner)[other - 1]; --other)
    --end;
  while (continues_letter(line, end)) ++end;
  return {kind, number, end_of(line.substr(0, begin), letters_of_context),
          start_of(line.substr(begin, end - begin), most_changed_letters),
          start_of(line.substr(end), letters_of_context)};
}

class DiffWriter {
 public:
  explicit DiffWriter(PerSide<Lines> lines) : lines_(std::move(lines)) {}

  std::vector<DiffLine> write() {
    for (size_t changes = 0;; ++changes) {
      const auto same = static_cast<size_t>(std::ranges::mismatch(rest(Role::old_side), rest(Role::new_side)).in1 -
                                            rest(Role::old_side).begin());
      const bool is_last = same == rest(Role::old_side).size() && same == rest(Role::new_side).size();
      const bool is_enough = !is_last && changes == most_changes_shown;
      add_same(same, changes > 0, !is_last && !is_enough);
      if (is_enough) diff_.push_back({.kind = DiffKind::left_out, .before = "and more changes"});
      if (is_last || is_enough) return std::move(diff_);
      add_change(length_of_change({rest(Role::old_side), rest(Role::new_side)}));
    }
  }

 private:
  std::span<const std::string_view> rest(Role role) const { return std::span(lines_[role]).subspan(done_[role]); }

  void add_same(size_t count, bool follows_change, bool leads_to_change) {
    const size_t first = follows_change ? std::min(count, lines_of_context) : 0;
    const size_t last = leads_to_change ? std::min(count - first, lines_of_context) : 0;
    const auto add = [&](size_t at) {
      diff_.push_back({DiffKind::same, done_.old_side + at + 1,
                       start_of(without_end(rest(Role::old_side)[at]), letters_of_same_line)});
    };
    for (size_t at = 0; at < first; ++at) add(at);
    if (follows_change && leads_to_change && first + last < count)
      diff_.push_back({.kind = DiffKind::left_out, .before = count_of(count - first - last, "equal line")});
    for (size_t at = count - last; at < count; ++at) add(at);
    for (const Role role : both_roles) done_[role] += count;
  }

  void add_change(PerSide<size_t> counts) {
    for (const Role role : both_roles) {
      const Role other = other_role(role);
      for (size_t at = 0; at < std::min(counts[role], most_lines_of_change); ++at) {
        diff_.push_back(changed_line(role == Role::old_side ? DiffKind::removed : DiffKind::added, done_[role] + at + 1,
                                     rest(role)[at],
                                     at < counts[other] ? std::optional(rest(other)[at]) : std::nullopt));
      }
      if (counts[role] > most_lines_of_change)
        diff_.push_back(
            {.kind = DiffKind::left_out, .before = count_of(counts[role] - most_lines_of_change, "more line")});
    }
    for (const Role role : both_roles) done_[role] += counts[role];
  }

  PerSide<Lines> lines_;
  PerSide<size_t> done_{0, 0};
  std::vector<DiffLine> diff_;
};

// The items that one list lacks, numbered from 1, under a line that counts them.
std::vector<DiffLine> diff_of_lists(const Mismatch& mismatch, const ExtraItems& extra) {
  constexpr size_t most_letters_of_item = 400;
  const Json& longer = *mismatch.values[extra.side];
  std::vector<DiffLine> diff{
      {.kind = DiffKind::left_out,
       .before = printable(fmt::format("new {}: {}, where old has {}", Change(mismatch).describe_length(),
                                       mismatch.values.new_side->size(), mismatch.values.old_side->size()))}};
  for (const size_t place : std::span(extra.places).first(std::min(extra.places.size(), most_lines_of_change))) {
    diff.push_back({extra.side == Role::old_side ? DiffKind::removed : DiffKind::added, place + 1, "",
                    start_of(to_spaced_text(longer[place]), most_letters_of_item)});
  }
  if (extra.places.size() > most_lines_of_change) diff.push_back({.kind = DiffKind::left_out, .before = "and more"});
  return diff;
}

}  // namespace

std::vector<DiffLine> diff_of(const Mismatch& mismatch) {
  if (const auto extra = mismatch.side.empty() ? extra_items_of(mismatch) : std::nullopt)
    return diff_of_lists(mismatch, *extra);
  constexpr size_t longest_short_text = 200;
  constexpr size_t most_lines_of_short_text = 3;
  PerSide<Lines> lines;
  bool is_long = false;
  for (const Role role : both_roles) {
    const auto& value = mismatch.values[role];
    if (!value || !value->is_string()) return {};
    lines[role] = lines_of(string_of(*value));
    is_long = is_long || string_of(*value).size() > longest_short_text || lines[role].size() > most_lines_of_short_text;
  }
  return is_long && mismatch.side.empty() ? DiffWriter(std::move(lines)).write() : std::vector<DiffLine>();
}

}  // namespace ordeal
