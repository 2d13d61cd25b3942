#include "links/recorder.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"

namespace ordeal {
namespace {

constexpr size_t most_recorded_calls = 10'000;

bool agrees_where_both_do(const Json& value, const Json& one, const Json& other) {
  if (same_value(one, other)) return same_value(value, one);
  if (!one.is_structured() || one.type() != other.type() || one.size() != other.size()) return true;
  if (value.type() != one.type() || value.size() != one.size()) return false;
  for (size_t at = 0; one.is_array() && at < one.size(); ++at) {
    if (!agrees_where_both_do(value[at], one[at], other[at])) return false;
  }
  return one.is_array() || std::ranges::all_of(one.get_ref<const Json::object_t&>(), [&](const auto& entry) {
           const auto& [key, member] = entry;
           return agrees_where_both_do(member_or_null(value, key), member, member_or_null(other, key));
         });
}

// A document repeats its body, and must not bring the limit any nearer.
size_t size_of_record(const Json& value) {
  return to_text(format_of_message(value) ? member_or_null(value, "body") : value).size();
}

}  // namespace

bool Recorder::leaves_out(const LinkCall& call) const {
  return std::ranges::any_of(link_.except, [&](const std::string& route) { return protocol_.matches(route, call); });
}

void Recorder::record(const LinkCall& call, const Origin& origin, bool was_delivered) {
  const bool is_compared = link_.record != Link::Record::nothing;
  // A worker's polls would tell the search that every operation makes them.
  if (leaves_out(call) || (origin.worker > 0 && !is_compared)) return;
  if (!is_on_ && origin.worker == 0) {
    has_missed_calls_ = has_missed_calls_ || is_compared;
    return;
  }
  note_attempt(call.kind);

  const bool counts =
      link_.record == Link::Record::attempts || (link_.record == Link::Record::delivered && was_delivered);
  if (!counts) return;
  if (entries_.size() == most_recorded_calls) {
    ++calls_past_limit_;
  } else if (bytes_ >= max_reply_bytes) {
    entries_.push_back({.record = {"<past the limit>"}, .worker = origin.worker});
  } else {
    CallRecord record = call.record();
    bytes_ += size_of_record(record.value);
    entries_.push_back({call.text, call.kind, std::move(record), origin.worker});
  }
}

void Recorder::note_attempt(const std::string& kind) {
  if (is_on_ && kinds_.size() < most_recorded_calls) kinds_.push_back(link_.name + '\n' + kind);
}

void Recorder::forget_repeated_calls(size_t first, size_t second) {
  std::vector<std::pair<Json, Json>> repeats;
  const std::span later = std::span(entries_).subspan(second);
  for (const Entry& one : std::span(entries_).subspan(first, second - first)) {
    const auto is_equal = [&](const Entry& other) { return same_value(one.record.value, other.record.value); };
    // The text of a command holds its values, which may be new each time.
    const auto is_alike = [&](const Entry& other) {
      return one.record.value.is_array() ? one.kind == other.kind : one.text == other.text;
    };
    auto twin = std::ranges::find_if(later, is_equal);
    if (twin == later.end()) twin = std::ranges::find_if(later, is_alike);
    if (twin != later.end()) repeats.emplace_back(one.record.value, twin->record.value);
  }
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::any_of(
        repeats, [&](const auto& pair) { return agrees_where_both_do(entry.record.value, pair.first, pair.second); });
  });
}

void Recorder::write(std::vector<Entry> entries, Observation& observation) const {
  if (link_.record == Link::Record::nothing) return;
  Json& calls = observation.value["effects"][link_.name] = Json::array();
  // Which of two processes gets its call in first is chance.
  std::ranges::stable_sort(entries, {}, &Entry::worker);
  // How bytes were cut into reads means nothing.
  std::string pieces;
  const auto add_pieces = [&] {
    if (!pieces.empty()) calls.push_back(bytes_to_json(std::exchange(pieces, {})));
  };
  for (Entry& entry : entries) {
    if (entry.record.is_piece || protocol_.is_byte_stream()) {
      pieces += json_to_bytes(entry.record.value);
      continue;
    }
    add_pieces();
    if (auto& text = entry.record.body_text)
      observation.raw.push_back({{"effects", link_.name, calls.size(), "body"}, std::move(*text)});
    calls.push_back(std::move(entry.record.value));
  }
  add_pieces();
  if (calls_past_limit_ > 0 && !protocol_.is_byte_stream())
    calls.push_back(fmt::format("<{} more past the limit>", calls_past_limit_));
}

void Recorder::peek(Observation& observation) const { write(entries_, observation); }

void Recorder::finish(Observation& observation) {
  write(std::exchange(entries_, {}), observation);
  std::ranges::move(std::exchange(kinds_, {}), std::back_inserter(observation.calls));
  is_on_ = has_missed_calls_ = false;
  bytes_ = 0;
  calls_past_limit_ = 0;
}

}  // namespace ordeal
