#include "documents/format.hpp"

#include <list>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

constexpr size_t most_remembered_texts = 12;
// A value takes many times the memory of its text.
constexpr size_t most_remembered_bytes = size_t{1} << 20U;

std::optional<Parsed> parse_json_with_quirks(std::string_view text) {
  Json overwritten;
  auto value = parse_json(text, overwritten);
  if (!value) return std::nullopt;
  return Parsed{std::move(*value), overwritten.is_null() ? Json() : object_of("duplicate_keys", overwritten)};
}

std::optional<Parsed> parse_unmarked(Format format, std::string_view text) {
  switch (format) {
    case Format::json: return parse_json_with_quirks(text);
    case Format::xml: return parse_xml(text);
    case Format::html: return parse_html(text);
    case Format::csv: return parse_table(text, ',');
    case Format::tsv: return parse_table(text, '\t');
    case Format::jsonl: return parse_json_lines(text);
    case Format::events: return Parsed{parse_events(text)};
    case Format::form: return parse_form(text);
    case Format::multipart: return parse_multipart(text);
  }
  return std::nullopt;
}

std::optional<Parsed> parse_afresh(Format format, std::string_view text) {
  const bool is_marked = text.starts_with(byte_order_mark);
  auto parsed = parse_unmarked(format, text.substr(is_marked ? byte_order_mark.size() : 0));
  if (parsed && is_marked) append_member(parsed->quirks, "byte_order_mark", true);
  return parsed;
}

class RecentTexts {
 public:
  std::optional<Parsed> parse(Format format, std::string_view text) {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& one) { return one.format == format && one.text == text; });
    if (found != entries_.end()) {
      misses_in_a_row_ = 0;
      entries_.splice(entries_.begin(), entries_, found);
      if (!found->has_result) return parse_and_keep(format, text);
      return found->result;
    }
    ++misses_in_a_row_;
    // Where every reply has a timestamp, no text comes twice, and copies would be kept for nothing.
    if (misses_in_a_row_ <= most_remembered_texts) return parse_and_keep(format, text);
    remember({format, std::string(text)});
    return parse_afresh(format, text);
  }

 private:
  struct Entry {
    Format format;
    std::string text;
    bool has_result = false;
    std::optional<Parsed> result;
  };

  // Parsing comes first, since a document may hold others, which pass through here too.
  std::optional<Parsed> parse_and_keep(Format format, std::string_view text) {
    auto result = parse_afresh(format, text);
    remember({format, std::string(text), true, result});
    return result;
  }

  void remember(Entry entry) {
    bytes_ += entry.text.size();
    entries_.push_front(std::move(entry));
    for (; entries_.size() > most_remembered_texts || bytes_ > most_remembered_bytes; entries_.pop_back())
      bytes_ -= entries_.back().text.size();
  }

  std::list<Entry> entries_;  // the latest first
  size_t bytes_ = 0;
  size_t misses_in_a_row_ = 0;
};

}  // namespace

const std::vector<std::string>& format_names() {
  static const std::vector<std::string> names{"json",  "xml",    "html", "csv",      "tsv",
                                              "jsonl", "events", "form", "multipart"};
  return names;
}

const std::string& format_name(Format format) { return format_names().at(static_cast<size_t>(format)); }

std::optional<Format> find_format(std::string_view name) {
  const auto found = std::ranges::find(format_names(), name);
  if (found == format_names().end()) return std::nullopt;
  return static_cast<Format>(found - format_names().begin());
}

std::optional<Format> format_of_file(std::string_view path) {
  const size_t dot = path.rfind('.');
  const std::string ending = dot == std::string_view::npos ? "" : to_lower(path.substr(dot + 1));
  if (ending == "htm") return Format::html;
  if (ending == "ndjson") return Format::jsonl;
  const auto format = find_format(ending);
  return format > Format::json && format <= Format::jsonl ? format : std::nullopt;
}

std::optional<Parsed> parse_as(Format format, std::string_view text) {
  thread_local RecentTexts recent;
  return text.size() <= most_remembered_bytes ? recent.parse(format, text) : parse_afresh(format, text);
}

Json json_or_bytes(std::string_view text) {
  auto parsed = text.starts_with('{') || text.starts_with('[') ? parse_json_with_quirks(text) : std::nullopt;
  return parsed && parsed->quirks.is_null() ? std::move(parsed->value) : bytes_to_json(text);
}

}  // namespace ordeal
