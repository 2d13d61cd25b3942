#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

// One place in a JSON value: keys and list indexes from the root.
using PathStep = std::variant<std::string, size_t>;
using Path = std::vector<PathStep>;

// `.name`, or `["x-id"]` for a key that is no identifier.
std::string format_key(std::string_view key);
std::string format_path(const Path& path);
bool starts_with(const Path& path, const Path& prefix);
const Json* find_at(const Json& root, std::span<const PathStep> path);
Json* find_at(Json& root, std::span<const PathStep> path);

// A path with wildcards, as rules write it: `.a[].b`, `.a.*`, `..b`, `.a["x-id"]`, `.a[0]`.
struct PathPattern {
  struct Part {
    enum class Kind { key, index, any_key, any_index };
    Kind kind = Kind::key;
    std::string key;
    size_t index = 0;
    bool at_any_depth = false;

    bool matches_key(std::string_view name) const {
      return kind == Kind::any_key || (kind == Kind::key && key == name);
    }
    bool matches_index(size_t at) const { return kind == Kind::any_index || (kind == Kind::index && index == at); }
  };
  std::vector<Part> parts;

  static std::optional<PathPattern> parse(std::string_view text);
  // The one path that it names, if it has no wildcard.
  std::optional<Path> exact() const;
  // Whether it matches `path` or something that holds it.
  bool covers(const Path& path) const;
};

}  // namespace ordeal
