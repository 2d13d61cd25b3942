#include "judge/drift.hpp"

#include <cmath>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

bool are_same_gap(double one, double other) { return std::abs(one - other) <= 1e-9 * std::max(1.0, std::abs(other)); }

// A field that only one side has. A key that is data is a whole thing, which later events may come upon.
bool is_lone_field(const Mismatch& mismatch) {
  return (!mismatch.values.old_side || !mismatch.values.new_side) && !mismatch.general_path.ends_with(".*");
}

bool is_changed_value(const Mismatch& mismatch) {
  return !is_lone_field(mismatch) && !mismatch.is_in_header() && !mismatch.is_from_start;
}

// Of two numbers, or of the lengths of two lists.
std::optional<double> gap_or_growth(const Mismatch& mismatch) {
  if (length_change_of(mismatch) == LengthChange::not_a_list) return gap_of(mismatch);
  return static_cast<double>(mismatch.values.new_side->size()) - static_cast<double>(mismatch.values.old_side->size());
}

// A field that one side lacks is lacking in every item, also in those that there were too many to list.
std::string place_of(const Mismatch& mismatch) {
  return is_lone_field(mismatch) ? mismatch.general_path : format_path(mismatch.path);
}

// That two flags or two counts have both gone from 0 to 1 says nothing, unless they have one name.
bool may_be_coincidence(const Mismatch& stored, const Mismatch& mismatch) {
  constexpr double largest_common_number = 2;
  const auto is_common = [](const std::optional<Json>& value) {
    return !value || !(value->is_string() || is_number(*value)) ||
           (is_number(*value) && std::abs(to_double(*value)) <= largest_common_number);
  };
  const bool is_whole_reply = mismatch.observed_in() == Contract::outcome && mismatch.path.size() <= 2;
  return is_common(stored.values.old_side) && is_common(stored.values.new_side) &&
         stored.path.back() != mismatch.path.back() && !(is_whole_reply && gap_of(stored));
}

std::vector<Json> extra_values(const Mismatch& mismatch) {
  std::vector<Json> values;
  if (const auto extra = extra_items_of(mismatch)) {
    for (const size_t place : extra->places) values.push_back((*mismatch.values[extra->side])[place]);
  }
  return values;
}

}  // namespace

void Drift::begin_with(const std::vector<Mismatch>& differences) {
  for (const Mismatch& difference : differences) at_start_.insert(place_of(difference));
}

void Drift::mark(Mismatch& mismatch) const {
  mismatch.is_from_start = mismatch.side.empty() && !at_start_.empty() && at_start_.contains(place_of(mismatch));
  if (changed_values_.empty() || is_more_than_accepted(mismatch)) return;
  mismatch.after = changed_values_;
  mismatch.after_step = first_change_;
}

// A fee that is accepted once does not account for one that is charged twice, though that needs the very same story.
// A tax on top is allowed for, and so is an amount elsewhere that is in proportion.
bool Drift::is_more_than_accepted(const Mismatch& mismatch) const {
  const std::optional<double> gap = gap_of(mismatch);
  if (!gap) return false;
  double all_gaps = 0;
  for (const auto& [path, entry] : entries_) {
    const Mismatch& stored = entry.latest;
    if (!is_changed_value(stored) || entry.origin->excuse.is_consequence()) continue;
    const std::optional<double> part = gap_of(stored);
    if (!part || !entry.origin->excuse.is_acceptance()) return false;
    all_gaps += std::abs(*part);
    const double base = amount_in(stored.values.old_side);
    if (base != 0 && stored.general_path != mismatch.general_path &&
        std::abs(*gap - *part * amount_in(mismatch.values.old_side) / base) < 1)
      return false;
  }
  return all_gaps > 0 && std::abs(*gap) >= 2 * all_gaps;
}

bool Drift::has_moved_along(const Entry& entry, const Mismatch& mismatch) {
  const Mismatch& before = entry.latest;
  const Change& change = entry.origin->change;
  const auto gap = gap_or_growth(mismatch);
  const auto gap_before = gap_or_growth(before);
  if (!gap || !gap_before || !mismatch.outside.empty())
    return mismatch.signature.kinds() == before.signature.kinds() && change.covers(mismatch);
  if (are_same_gap(*gap, *gap_before)) return true;
  // The same event has made the same change once more: two roundings are two cents.
  const Mismatch& first = entry.origin->excuse.mismatch;
  const auto step = gap_of(first);
  if (!step || !gap_of(mismatch) || mismatch.signature != first.signature) return false;
  const double more = *gap - *gap_before;
  return are_same_gap(more, *step) || (change.kind() == Change::Kind::last_digit && are_same_gap(-more, *step));
}

const Drift::Entry* Drift::entry_behind(const Mismatch& mismatch) const {
  if (mismatch.observed_in() != Contract::state || !mismatch.side.empty()) return nullptr;
  const auto here = entries_.find(mismatch.path);
  if (here != entries_.end() && (here->second.latest.same_values(mismatch) || has_moved_along(here->second, mismatch)))
    return &here->second;
  // Items move about in their list, and a field that one side lacks is lacking in every item.
  for (const auto& [path, entry] : entries_) {
    if (entry.latest.general_path != mismatch.general_path) continue;
    if (is_lone_field(mismatch) ? entry.latest.signature.kinds() == mismatch.signature.kinds()
                                : entry.latest.same_values(mismatch))
      return &entry;
  }
  return nullptr;
}

std::optional<Excuse> Drift::find_remains(const Mismatch& mismatch) const {
  const Entry* entry = entry_behind(mismatch);
  if (entry == nullptr) return std::nullopt;
  Excuse excuse = entry->origin->excuse;
  excuse.mismatch = mismatch;
  excuse.is_left_over = true;
  return excuse;
}

bool Drift::is_echo_of(const Entry& entry, const Mismatch& mismatch) {
  const Mismatch& stored = entry.latest;
  if (is_lone_field(stored) || stored.is_in_header() || stored.decisive) return false;
  if (length_change_of(stored) != LengthChange::not_a_list) {
    return gap_or_growth(stored) == gap_or_growth(mismatch) &&
           std::ranges::equal(extra_values(stored), extra_values(mismatch), same_value);
  }
  const auto is_telling = [](const std::optional<Json>& value) {
    return value && (value->is_string() || is_number(*value));
  };
  if (may_be_coincidence(stored, mismatch)) return false;
  if (!is_telling(stored.values.old_side) || !is_telling(stored.values.new_side)) return stored.same_values(mismatch);
  if (!is_telling(mismatch.values.old_side) || !is_telling(mismatch.values.new_side)) return false;
  const TextEdit edit{to_plain_text(*stored.values.old_side), to_plain_text(*stored.values.new_side)};
  const PerSide<std::string> texts{to_plain_text(*mismatch.values.old_side), to_plain_text(*mismatch.values.new_side)};
  if (gap_of(mismatch)) return texts.old_side == edit.from && texts.new_side == edit.to;
  return !edit.from.empty() && texts.old_side.find(edit.from) != std::string::npos &&
         edits_explain({edit}, texts.old_side, texts.new_side);
}

// A total is off by as much as all its parts together.
const Drift::Entry* Drift::find_sum(const Mismatch& mismatch) const {
  const std::optional<double> gap = gap_of(mismatch);
  if (!gap) return nullptr;
  struct Sum {
    double gap = 0;
    size_t parts = 0;
    const Entry* example = nullptr;
  };
  std::map<std::string, Sum> sums;
  for (const auto& [path, before] : entries_) {
    const Entry& entry = moved_.contains(path) ? moved_.at(path) : before;
    const std::optional<double> part = gap_of(entry.latest);
    if (!part || !entry.is_there) continue;
    Sum& sum = sums[entry.latest.general_path];
    sum = {sum.gap + *part, sum.parts + 1, &entry};
  }
  for (const auto& [place, sum] : sums) {
    if (sum.parts > 1 && are_same_gap(*gap, sum.gap)) return sum.example;
  }
  return nullptr;
}

std::optional<Excuse> Drift::find_echo(const Mismatch& mismatch) const {
  if (mismatch.decisive || !mismatch.side.empty() || entries_.empty()) return std::nullopt;
  const Entry* source = find_sum(mismatch);
  for (const auto* entries : {&moved_, &entries_}) {
    for (auto entry = entries->begin(); source == nullptr && entry != entries->end(); ++entry) {
      if (is_echo_of(entry->second, mismatch)) source = &entry->second;
    }
  }
  if (source == nullptr) return std::nullopt;
  return Excuse{.kind = Excuse::Kind::echo, .id = source->origin->excuse.id, .mismatch = mismatch};
}

void Drift::take_remains(const std::vector<Excuse>& excuses) {
  moved_.clear();
  for (const Excuse& excuse : excuses) {
    if (const Entry* before = excuse.is_left_over ? entry_behind(excuse.mismatch) : nullptr)
      moved_.insert({excuse.mismatch.path, {excuse.mismatch, before->origin}});
  }
}

void Drift::take_step(const std::vector<Excuse>& excuses, const Step& step) {
  std::map<Path, Entry> now = std::exchange(moved_, {});
  for (const Excuse& excuse : excuses) {
    const Mismatch& mismatch = excuse.mismatch;
    if (mismatch.observed_in() != Contract::state || mismatch.cannot_be_judged || excuse.is_left_over) continue;
    now.insert({mismatch.path, {mismatch, std::make_shared<Origin>(excuse, Change(mismatch))}});
    if (!is_changed_value(mismatch) || excuse.is_consequence()) continue;
    if (changed_values_.empty()) first_change_ = step.number;
    if (std::ranges::count(changed_values_, mismatch.signature) == 0) changed_values_.push_back(mismatch.signature);
  }
  for (auto& [path, entry] : entries_) entry.is_there = false;
  for (auto& [path, entry] : now) entries_.insert_or_assign(path, std::move(entry));
}

}  // namespace ordeal
