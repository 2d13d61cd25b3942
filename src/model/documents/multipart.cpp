// A body in parts (RFC 2046), as forms with files and replies with several ranges are.

#include <cstring>
#include <map>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/media_type.hpp"
#include "documents/named_values.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

constexpr int most_multipart_levels = 4;
constexpr size_t longest_boundary = 200;
constexpr size_t most_parts = 100'000;

std::optional<Json> read_parts(std::string_view text, int level);

// Takes the headers, and the empty line after them, from the front.
std::optional<std::map<std::string, std::string>> take_part_headers(std::string_view& part) {
  std::map<std::string, std::string> headers;
  while (!part.empty() && !part.starts_with("\r\n")) {
    const std::string_view line = part.substr(0, part.find("\r\n"));
    part.remove_prefix(std::min(line.size() + 2, part.size()));
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos || !is_utf8(line)) return std::nullopt;
    std::string& value = headers[to_lower(line.substr(0, colon))];
    value.append(value.empty() ? "" : ", ").append(trim_blanks(line.substr(colon + 1)));
  }
  part.remove_prefix(std::min<size_t>(part.size(), 2));
  return headers;
}

// Gives its name, and its value: the text of a plain field, or else an object.
std::optional<std::pair<std::string, Json>> read_part(std::string_view bytes, int level) {
  auto headers = take_part_headers(bytes);
  if (!headers) return std::nullopt;
  const auto drop_if = [&](const std::string& name, std::initializer_list<std::string_view> usual_values) {
    const auto found = headers->find(name);
    if (found != headers->end() && std::ranges::count(usual_values, to_lower(found->second)) > 0) headers->erase(found);
  };
  drop_if("content-length", {std::to_string(bytes.size())});
  drop_if("content-transfer-encoding", {"7bit", "8bit", "binary"});

  Json part = Json::object();
  std::string name = "parts";
  if (const auto found = headers->find("content-disposition"); found != headers->end()) {
    MediaType disposition = MediaType::parse(found->second);
    if (disposition.type == "form-data" && disposition.parameters.contains("name")) {
      name = disposition.parameters.extract("name").mapped();
      if (auto file = disposition.parameters.extract("filename")) part["filename"] = file.mapped();
    }
    found->second = disposition.text();
    drop_if("content-disposition", {"form-data"});
  }

  // An uploaded file is kept as it is, so every byte of it counts.
  Json body = bytes_to_json(bytes);
  if (const auto found = headers->find("content-type"); found != headers->end()) {
    MediaType type = MediaType::parse(found->second);
    const bool is_field = !part.contains("filename");
    if (is_field && type.format() == Format::json) body = json_or_bytes(bytes);
    const bool has_parts = type.format() == Format::multipart && type.parameters["boundary"] == first_boundary(bytes);
    if (auto inner = has_parts ? read_parts(bytes, level + 1) : std::nullopt) {
      body = std::move(*inner);
      type.parameters.erase("boundary");
    }
    found->second = type.text();
    if (is_field) drop_if("content-type", {"text/plain", "text/plain; charset=utf-8"});
  }
  if (part.empty() && headers->empty()) return std::pair(name, std::move(body));
  Json& listed = part["headers"] = Json::object();
  for (const auto& [header, value] : *headers) append_member(listed, header, value);
  part["body"] = std::move(body);
  return std::pair(name, std::move(part));
}

std::optional<Json> read_parts(std::string_view text, int level) {
  const std::string_view boundary = first_boundary(text);
  if (boundary.empty() || level > most_multipart_levels) return std::nullopt;
  const std::string delimiter = "\r\n--" + std::string(boundary);
  std::string_view rest = text.substr(static_cast<size_t>(boundary.end() - text.data()));
  NamedValues parts;
  for (size_t count = 0; !rest.starts_with("--"); ++count) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    if (!rest.starts_with("\r\n") || count == most_parts) return std::nullopt;
    rest.remove_prefix(2);
    // Unlike `find`, this takes linear time on any input.
    const auto* end = static_cast<const char*>(memmem(rest.data(), rest.size(), delimiter.data(), delimiter.size()));
    if (end == nullptr) return std::nullopt;
    auto part = read_part(rest.substr(0, static_cast<size_t>(end - rest.data())), level);
    if (!part) return std::nullopt;
    parts.add(part->first, std::move(part->second), part->first == "parts");
    rest = {end + delimiter.size(), rest.end()};
  }
  return parts.take();
}

}  // namespace

std::string_view first_boundary(std::string_view text) {
  const size_t line = text.starts_with("--") ? 0 : text.find("\r\n--");
  if (line == std::string_view::npos) return {};
  const std::string_view rest = text.substr(text.find("--", line) + 2, longest_boundary + 2);
  const size_t end = rest.find("\r\n");
  const std::string_view first = trim_blanks(rest.substr(0, end));
  // A body with no parts is just its closing line.
  const bool is_all = rest.find_first_not_of("\r\n", end) == std::string_view::npos;
  if (is_all && first.ends_with("--")) return first.substr(0, first.size() - 2);
  return end == std::string_view::npos ? std::string_view() : first;
}

std::optional<Parsed> parse_multipart(std::string_view text) {
  auto parts = read_parts(text, 1);
  return parts ? std::optional(Parsed{std::move(*parts)}) : std::nullopt;
}

}  // namespace ordeal
