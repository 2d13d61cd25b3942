#include "links/recorder.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t most_recorded_calls = 10'000;

}  // namespace

void Recorder::record(const LinkCall& call, bool was_delivered) {
  const auto leaves_it_out = [&](const std::string& route) { return protocol_.route_matches(route, call.text); };
  if (!is_on_ || std::ranges::any_of(link_.except, leaves_it_out)) return;
  note_attempt(call.kind);

  const bool counts =
      link_.record == Link::Record::attempts || (link_.record == Link::Record::delivered && was_delivered);
  if (!counts) return;
  if (entries_.size() == most_recorded_calls) {
    ++calls_past_limit_;
  } else if (bytes_ >= max_reply_bytes) {
    entries_.push_back({.record = {"<past the limit>"}});
  } else {
    entries_.push_back({call.text, call.record()});
    bytes_ += to_text(entries_.back().record.value).size();
  }
}

void Recorder::note_attempt(const std::string& kind) {
  if (is_on_ && kinds_.size() < most_recorded_calls) kinds_.push_back(link_.name + '\n' + kind);
}

void Recorder::forget_calls_like_those_from(size_t first) {
  const std::vector<Entry> models(entries_.begin() + static_cast<ptrdiff_t>(first), entries_.end());
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::any_of(models, [&](const Entry& model) {
      return model.text == entry.text &&
             same_value(member_or_null(model.record.value, "body"), member_or_null(entry.record.value, "body"));
    });
  });
}

void Recorder::write(std::vector<Entry> entries, Observation& observation) const {
  if (link_.record == Link::Record::nothing) return;
  Json& calls = observation.value["effects"][link_.name] = Json::array();
  if (protocol_.is_byte_stream()) {
    std::string bytes;
    for (const Entry& entry : entries) bytes += json_to_bytes(entry.record.value);
    if (!entries.empty()) calls.push_back(bytes_to_json(bytes));
    return;
  }
  for (Entry& entry : entries) {
    if (auto& text = entry.record.body_text)
      observation.raw.push_back({{"effects", link_.name, calls.size(), "body"}, std::move(*text)});
    calls.push_back(std::move(entry.record.value));
  }
  if (calls_past_limit_ > 0) calls.push_back(fmt::format("<{} more past the limit>", calls_past_limit_));
}

void Recorder::peek(Observation& observation) const { write(entries_, observation); }

void Recorder::finish(Observation& observation) {
  write(std::exchange(entries_, {}), observation);
  std::ranges::move(std::exchange(kinds_, {}), std::back_inserter(observation.calls));
  is_on_ = false;
  bytes_ = 0;
  calls_past_limit_ = 0;
}

}  // namespace ordeal
