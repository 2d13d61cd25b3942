#include "documents/media_type.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"

namespace ordeal {

MediaType MediaType::parse(std::string_view text) {
  static const RE2 type(R"([ \t]*([\w!#$%&'*+.^`|~/-]+)[ \t]*)", RE2::Latin1);
  static const RE2 parameter(R"re(;[ \t;]*([^\s;="]+)=(?:"((?:[^"\\]|\\.)*)"|([^\s;",]*))[ \t]*)re", RE2::Latin1);
  static const RE2 escape(R"(\\(["\\]))", RE2::Latin1);
  MediaType read;
  re2::StringPiece rest(text.data(), text.size());
  bool is_clear = RE2::Consume(&rest, type, &read.type);
  read.type = to_lower(read.type);
  for (std::string name, quoted, bare; is_clear && RE2::Consume(&rest, parameter, &name, &quoted, &bare);) {
    RE2::GlobalReplace(&quoted, escape, "\\1");
    name = to_lower(name);
    is_clear = read.parameters.emplace(name, name == "charset" ? to_lower(quoted + bare) : quoted + bare).second;
  }
  is_clear = is_clear && std::string_view(rest.data(), rest.size()).find_first_not_of("; \t") == std::string_view::npos;
  return is_clear ? read : MediaType{std::string(text)};
}

std::string MediaType::text() const {
  std::string text = type;
  for (auto [name, value] : parameters) {
    const bool needs_quotes = value.find_first_of(" \t;,\"\\") != std::string::npos;
    replace_all(value, "\\", "\\\\");
    replace_all(value, "\"", "\\\"");
    text.append("; ").append(name).append("=").append(needs_quotes ? '"' + value + '"' : value);
  }
  return text;
}

std::optional<Format> MediaType::format() const {
  const std::string subtype = type.substr(type.find('/') + 1);
  const auto has = [&](std::string_view part) { return subtype.find(part) != std::string::npos; };
  if (type.starts_with("multipart/")) return Format::multipart;
  if (has("ndjson") || has("jsonl") || has("json-lines") || subtype == "stream+json") return Format::jsonl;
  if (to_lower(type).find("json") != std::string::npos) return Format::json;
  if (type == "text/html") return Format::html;
  if (subtype == "xml" || subtype.ends_with("+xml")) return Format::xml;
  if (subtype == "csv") return Format::csv;
  if (subtype == "tab-separated-values") return Format::tsv;
  if (type == "text/event-stream") return Format::events;
  if (type == "application/x-www-form-urlencoded") return Format::form;
  return std::nullopt;
}

}  // namespace ordeal
