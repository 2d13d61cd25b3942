// The formats that are a row of messages: JSON Lines, server-sent events, and plain lines.

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

// Takes a line with its end from the front, and gives it without. Empty if no line is whole.
std::optional<std::string_view> take_line(std::string_view& text, std::string_view ends, LineEnds* seen = nullptr) {
  const size_t end = text.find_first_of(ends);
  if (end == std::string_view::npos) return std::nullopt;
  const size_t length = end > 0 && text[end - 1] == '\r' ? end - 1 : end;
  const std::string_view mark = text.substr(length, text.substr(length).starts_with("\r\n") ? 2 : 1);
  const std::string_view line = text.substr(0, length);
  if (seen != nullptr) seen->see(mark);
  text.remove_prefix(length + mark.size());
  return line;
}

void add_unfinished(Json& messages, std::string_view rest) {
  if (!rest.empty()) messages.push_back(object_of("unfinished", bytes_to_json(rest)));
}

class EventFields {
 public:
  void take(std::string_view line) {
    const std::string_view name = line.substr(0, line.find(':'));
    std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
    if (value.starts_with(' ')) value.remove_prefix(1);
    if (name == "data") {
      data_ = data_ ? std::move(*data_).append("\n").append(value) : std::string(value);
    } else if (name == "event" && (value.empty() || value == "message")) {
      event_.erase("event");
    } else if (name == "event" || name == "id" || name == "retry") {
      event_[std::string(name)] = bytes_to_json(value);
    } else if (!name.empty()) {
      // A browser drops these, but a line that has lost its `data:` is worth seeing.
      event_["other"].push_back(bytes_to_json(line));
    }
  }

  bool is_empty() const { return event_.empty() && !data_; }

  Json finish() {
    if (data_) event_["data"] = json_or_bytes(*std::exchange(data_, std::nullopt));
    return std::exchange(event_, Json::object());
  }

 private:
  Json event_ = Json::object();
  std::optional<std::string> data_;
};

}  // namespace

std::optional<Parsed> parse_json_lines(std::string_view text) {
  Json values = Json::array();
  LineEnds line_ends;
  Json duplicates;
  while (!text.empty()) {
    const auto whole = take_line(text, "\n", &line_ends);
    const std::string_view line = whole ? *whole : std::exchange(text, {});
    Json overwritten;
    auto value = line.starts_with(byte_order_mark) ? std::nullopt : parse_json(line, overwritten);
    if (values.size() == most_document_values || (!value && whole && !line.empty())) return std::nullopt;
    if (!overwritten.is_null()) duplicates.push_back(std::move(overwritten));
    // A strict reader trips over an empty line, and a reply that is still open may end in half of one.
    values.push_back(value ? std::move(*value) : object_of("$not_json", bytes_to_json(line)));
  }
  Parsed parsed{std::move(values), line_ends.quirks()};
  if (!duplicates.is_null()) append_member(parsed.quirks, "duplicate_keys", std::move(duplicates));
  return parsed;
}

Json parse_events(std::string_view text) {
  Json events = Json::array();
  EventFields fields;
  std::string_view unfinished = text;
  while (const auto line = take_line(text, "\r\n")) {
    if (!line->empty()) fields.take(*line);
    if (line->empty() && !fields.is_empty()) events.push_back(fields.finish());
    if (fields.is_empty()) unfinished = text;
  }
  if (!unfinished.starts_with(':')) add_unfinished(events, unfinished);
  return events;
}

Json parse_stream_lines(std::string_view text) {
  Json messages = Json::array();
  while (const auto line = take_line(text, "\n")) {
    if (line->empty()) continue;
    messages.push_back(object_of("data", json_or_bytes(*line)));
    if (text.data() - line->end() == 2) append_member(messages.back(), "line_end", "CRLF");
  }
  add_unfinished(messages, text);
  return messages;
}

}  // namespace ordeal
