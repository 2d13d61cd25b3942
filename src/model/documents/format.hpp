#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

enum class Format { json, xml, html, csv, tsv, jsonl, events, form, multipart };

const std::vector<std::string>& format_names();
const std::string& format_name(Format format);
std::optional<Format> find_format(std::string_view name);
std::optional<Format> format_of_file(std::string_view path);
inline bool is_markup(Format format) { return format == Format::xml || format == Format::html; }

// Past these, a text has no structure for ordeal, and is compared as text. An element takes two levels of JSON.
constexpr size_t most_document_values = 1'000'000;
constexpr size_t most_element_levels = 90;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// What a text means, and what a client can trip over though it means nothing, such as a byte order mark.
struct Parsed {
  Json value;
  Json quirks;  // null, or an object
};

// Empty if the text is not well formed, or is past a limit.
//
// The sides mostly say the same, and a probe mostly what it said before, so each thread remembers its latest texts and
// copies their values, which is several times cheaper than parsing.
std::optional<Parsed> parse_as(Format format, std::string_view text);

// A line or a message: its value if it is a JSON object or list without quirks, and otherwise its bytes.
Json json_or_bytes(std::string_view text);

}  // namespace ordeal
