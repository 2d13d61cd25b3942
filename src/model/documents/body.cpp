#include "documents/body.hpp"

#include "core/bytes.hpp"
#include "core/charset.hpp"
#include "documents/media_type.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

// Gives whether the bytes belie their charset. Many services name Latin-1 and send UTF-8. That is read as UTF-8, so
// that it can be yielded and sent back, but a client that believes the name sees other letters.
bool apply_charset(std::string& bytes, const std::string& charset) {
  if (charset.empty() || charset == "utf-8" || charset == "utf8") return false;
  auto read = to_utf8(bytes, charset);
  if (!read) return false;
  // UTF-16 and ISO-2022 can be valid UTF-8 by chance, but have zeros or escapes.
  if (is_utf8(bytes) && bytes.find_first_of(std::string_view("\0\x1B", 2)) == std::string::npos)
    return read->text != bytes;
  if (read->bytes_left > 0) return true;
  bytes = std::move(read->text);
  return false;
}

std::string_view content_of(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool looks_like_json(std::string_view text) { return text.starts_with('{') || text.starts_with('['); }

std::optional<Format> format_of_document(const MediaType& type, std::string_view text, bool is_json) {
  const std::optional<Format> named = type.format();
  const std::string_view content = content_of(text);
  if (named == Format::jsonl) return named;
  if (is_json) return std::nullopt;
  // A gateway in front of a stream calls it JSON.
  const bool has_lines =
      content.find("}\n{") != std::string_view::npos || content.find("}\r\n{") != std::string_view::npos;
  if (named == Format::json) return has_lines ? std::optional(Format::jsonl) : std::nullopt;
  // HTML is what many frameworks call a reply whose type was not set.
  const bool is_unnamed =
      type.type.empty() || (named == Format::html && content.find("<html") == std::string_view::npos);
  if (named == Format::multipart) {
    const auto boundary = type.parameters.find("boundary");
    if (boundary == type.parameters.end() || boundary->second != first_boundary(text)) return std::nullopt;
  }
  return is_unnamed && content.starts_with("<?xml") ? Format::xml : named;
}

void add_quirks(Json& message, Json quirks) {
  for (auto quirk = quirks.begin(); quirk != quirks.end(); ++quirk) add_quirk(message, quirk.key(), std::move(*quirk));
}

}  // namespace

std::optional<Format> format_of_message(const Json& value) {
  const Json* name = member(value, format_member);
  return name != nullptr && name->is_string() ? find_format(string_of(*name)) : std::nullopt;
}

std::optional<std::string> add_body(Json& message, std::string bytes, std::string_view content_type) {
  if (bytes.empty()) {
    append_member(message, "body", "");
    return std::nullopt;
  }
  MediaType type = MediaType::parse(content_type);
  const std::string mark = bytes.substr(0, 2);
  // Each part has a charset of its own.
  const bool belies_charset = type.format() != Format::multipart && apply_charset(bytes, type.parameters["charset"]);
  // Plenty of services label JSON as text, but the text "1" is not the number 1.
  const bool claims_json = type.format() == Format::json || type.format() == Format::jsonl;
  auto json = claims_json || looks_like_json(content_of(bytes)) ? parse_as(Format::json, bytes) : std::nullopt;
  append_member(message, "body", json ? std::move(json->value) : bytes_to_json(bytes));

  if (const auto format = format_of_document(type, bytes, json.has_value())) set_document(message, *format, bytes);
  if (json) add_quirks(message, std::move(json->quirks));
  if (!json && type.format() == Format::json && !message.contains("document")) add_quirk(message, "invalid_json", true);
  if (type.format() == Format::multipart && !message.contains("document"))
    add_quirk(message, "invalid_multipart", true);
  if (type.parameters["charset"] == "utf-16" && (mark == "\xFF\xFE" || mark == "\xFE\xFF"))
    add_quirk(message, "byte_order", mark == "\xFF\xFE" ? "little-endian" : "big-endian");
  // The text is UTF-8 by now, and still declares the charset that it came in.
  if (Json* quirks = member(message, "quirks");
      quirks != nullptr && member_or_null(*quirks, "declared_encoding") == type.parameters["charset"])
    quirks->erase("declared_encoding");
  if (belies_charset) add_quirk(message, "not_in_its_charset", true);
  return json ? std::optional(std::move(bytes)) : std::nullopt;
}

void set_document(Json& message, Format format, std::string_view text) {
  auto parsed = parse_as(format, text);
  if (!parsed) {
    message.erase("document");
    return;
  }
  // Members are moved, not copied, when `append_member` makes room.
  const auto set = [&](std::string_view key, Json value) {
    Json* slot = member(message, key);
    (slot != nullptr ? *slot : append_member(message, std::string(key), nullptr)) = std::move(value);
  };
  set(format_member, format_name(format));
  set("document", std::move(parsed->value));
  add_quirks(message, std::move(parsed->quirks));
}

void add_quirk(Json& message, std::string name, Json value) {
  if (member(message, format_member) == nullptr)
    append_member(message, std::string(format_member), format_name(Format::json));
  Json* quirks = member(message, "quirks");
  (quirks != nullptr ? *quirks : append_member(message, "quirks", nullptr))[std::move(name)] = std::move(value);
}

void keep_quirks_of_wire(Json& message, const Json& quirks) {
  for (const std::string_view name :
       std::array<std::string_view, 4>{"bare_line_feeds", "byte_order", "not_in_its_charset", still_arriving_quirk}) {
    if (const Json* quirk = member(quirks, name)) add_quirk(message, std::string(name), *quirk);
  }
}

Json take_reading(Json& message) {
  Json reading;
  if (!format_of_message(message)) return reading;
  for (const std::string& key : std::array<std::string, 3>{std::string(format_member), "document", "quirks"}) {
    if (Json* part = member(message, key)) append_member(reading, key, std::move(*part));
    message.erase(key);
  }
  return reading;
}

void restore_reading(Json& viewed, Json reading, const Json& body) {
  const Json* kept = member(viewed, "body");
  const auto format = format_of_message(reading);
  if (kept == nullptr || !format || viewed.contains("document") || viewed.contains("quirks")) return;
  if (same_value(*kept, body)) {
    for (auto part = reading.begin(); part != reading.end(); ++part)
      append_member(viewed, part.key(), std::move(*part));
    return;
  }
  const bool is_text = kept->is_string();
  if (is_text && reading.contains("document")) set_document(viewed, *format, std::string(string_of(*kept)));
  const Json& quirks = member_or_null(reading, "quirks");
  keep_quirks_of_wire(viewed, quirks);
  // Text still holds its mark, unless the view took it out.
  if (!is_text && quirks.contains("byte_order_mark")) add_quirk(viewed, "byte_order_mark", true);
}

}  // namespace ordeal
