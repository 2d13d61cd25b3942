#include "core/path.hpp"

#include <algorithm>
#include <charconv>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

using Part = PathPattern::Part;

bool is_identifier_byte(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; }

bool read_quoted_key(std::string_view& text, Part& part) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  const auto key = end < text.size() ? parse_json(text.substr(0, end + 1)) : std::nullopt;
  if (!key) return false;
  part.key = string_of(*key);
  text.remove_prefix(end + 1);
  return true;
}

bool read_brackets(std::string_view& text, Part& part) {
  text.remove_prefix(1);
  if (text.starts_with('"')) {
    if (!read_quoted_key(text, part)) return false;
  } else {
    const char* end = std::from_chars(text.begin(), text.end(), part.index).ptr;
    part.kind = end == text.begin() ? Part::Kind::any_index : Part::Kind::index;
    text.remove_prefix(static_cast<size_t>(end - text.begin()));
  }
  if (!text.starts_with(']')) return false;
  text.remove_prefix(1);
  return true;
}

bool read_part(std::string_view& text, Part& part) {
  if (text.starts_with('[')) return read_brackets(text, part);
  if (!text.starts_with('.')) return false;
  part.at_any_depth = text.starts_with("..");
  text.remove_prefix(part.at_any_depth ? 2 : 1);
  if (text.starts_with('[')) return read_brackets(text, part);
  if (text.starts_with('"')) return read_quoted_key(text, part);
  part.key = text.substr(0, text.find_first_of(".[] |\""));
  text.remove_prefix(part.key.size());
  if (part.key == "*") part.kind = Part::Kind::any_key;
  return !part.key.empty();
}

bool covers_from(std::span<const Part> parts, std::span<const PathStep> path) {
  if (parts.empty()) return true;
  if (path.empty()) return false;
  const auto* key = std::get_if<std::string>(&path.front());
  const bool matches = key != nullptr ? parts[0].matches_key(*key) : parts[0].matches_index(std::get<size_t>(path[0]));
  return (matches && covers_from(parts.subspan(1), path.subspan(1))) ||
         (parts[0].at_any_depth && covers_from(parts, path.subspan(1)));
}

}  // namespace

std::string format_key(std::string_view key) {
  const bool plain = !key.empty() && std::isdigit(static_cast<unsigned char>(key[0])) == 0 &&
                     std::ranges::all_of(key, is_identifier_byte);
  return plain ? "." + std::string(key) : "[" + to_text(std::string(key)) + "]";
}

std::string format_path(const Path& path) {
  std::string text;
  for (const PathStep& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    text += key != nullptr ? format_key(*key) : "[" + std::to_string(std::get<size_t>(step)) + "]";
  }
  return text;
}

bool starts_with(const Path& path, const Path& prefix) {
  return prefix.size() <= path.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

const Json* find_at(const Json& root, std::span<const PathStep> path) {
  const Json* value = &root;
  for (const PathStep& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      value = member(*value, *key);
    } else {
      const size_t index = std::get<size_t>(step);
      value = value->is_array() && index < value->size() ? &(*value)[index] : nullptr;
    }
    if (value == nullptr) break;
  }
  return value;
}

Json* find_at(Json& root, std::span<const PathStep> path) {
  return const_cast<Json*>(find_at(std::as_const(root), path));
}

std::optional<PathPattern> PathPattern::parse(std::string_view text) {
  PathPattern pattern;
  if (text == ".") return pattern;
  if (!text.starts_with('.')) return std::nullopt;
  while (!text.empty()) {
    if (!read_part(text, pattern.parts.emplace_back())) return std::nullopt;
  }
  return pattern;
}

std::optional<Path> PathPattern::exact() const {
  Path path;
  for (const Part& part : parts) {
    if (part.at_any_depth || part.kind == Part::Kind::any_key || part.kind == Part::Kind::any_index)
      return std::nullopt;
    path.push_back(part.kind == Part::Kind::key ? PathStep(part.key) : PathStep(part.index));
  }
  return path;
}

bool PathPattern::covers(const Path& path) const {
  const bool in_interface = !path.empty() && path.front() == PathStep("interface");
  if (in_interface && !parts.empty() && parts.front().at_any_depth) return false;
  return covers_from(parts, path);
}

}  // namespace ordeal
