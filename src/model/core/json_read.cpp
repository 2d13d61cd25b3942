#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/decimal.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// The library's own builder has no depth limit, rounds long numbers and is quadratic in an object's size.
class JsonBuilder {
 public:
  explicit JsonBuilder(size_t most_levels) : most_levels_(most_levels) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& text) {
    const bool is_short = text.size() <= digits_in_any_double && std::isnormal(value);
    const bool fits =
        text.find_first_of(".eE") != std::string::npos && (is_short || Decimal::parse(text) == Decimal::of(value));
    return add(fits ? Json(value) : long_number(text));
  }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::object()); }
  bool start_array(size_t /*size*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    Level& level = levels_.back();
    auto& members = level.value->get_ref<Json::object_t&>();
    if (members.size() < indexed_from) {
      slot_ = member(*level.value, name);
    } else {
      for (auto at = static_cast<ptrdiff_t>(level.index.size()); at < std::ssize(members); ++at) {
        level.index.emplace((members.begin() + at)->first, at);
      }
      const auto found = level.index.find(name);
      slot_ = found == level.index.end() ? nullptr : &(members.begin() + found->second)->second;
    }
    if (slot_ != nullptr) overwritten[name].push_back(std::move(*slot_));
    if (slot_ == nullptr) slot_ = &append_member(*level.value, name, nullptr);
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const std::exception& problem) {
    const std::string_view what = problem.what();
    const size_t dash = what.find(" - ");
    error = {position > 0 ? position - 1 : 0, std::string(what.substr(dash == std::string_view::npos ? 0 : dash + 3))};
    return false;
  }

  Json root;
  std::map<std::string, Json> overwritten;
  JsonError error{0, "nested more than " + std::to_string(max_json_depth) + " deep"};

 private:
  static constexpr size_t indexed_from = 32;
  struct Level {
    Json* value;
    std::unordered_map<std::string, ptrdiff_t> index;
  };

  Json& next_slot() {
    if (levels_.empty()) return root;
    return levels_.back().value->is_array() ? levels_.back().value->emplace_back() : *slot_;
  }
  bool add(Json value) {
    next_slot() = std::move(value);
    return true;
  }
  bool open(Json empty) {
    levels_.push_back({&(next_slot() = std::move(empty)), {}});
    return levels_.size() <= most_levels_;
  }
  bool close() {
    levels_.pop_back();
    return true;
  }

  size_t most_levels_;
  std::vector<Level> levels_;
  Json* slot_ = nullptr;
};

class SpanFinder {
 public:
  explicit SpanFinder(std::string_view text) : text_(text) {}

  void read_value(JsonSpan& span) {
    skip_separators();
    span.begin = at_;
    const char first = text_[at_];
    if (first == '{' || first == '[') {
      read_children(span, first == '{');
    } else if (first == '"') {
      skip_string();
    } else {
      at_ = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
    }
    span.end = at_;
  }

 private:
  void read_children(JsonSpan& parent, bool has_keys) {
    ++at_;
    for (skip_separators(); text_[at_] != '}' && text_[at_] != ']'; skip_separators()) {
      JsonSpan& child = parent.children.emplace_back();
      if (has_keys) {
        child.key_begin = at_;
        skip_string();
        child.key_end = at_;
        child.key = parse_json(text_.substr(child.key_begin, at_ - child.key_begin))->get<std::string>();
      }
      read_value(child);
    }
    ++at_;
  }
  void skip_separators() { at_ = text_.find_first_not_of(",: \t\r\n\xEF\xBB\xBF", at_); }
  void skip_string() {
    for (++at_; text_[at_] != '"'; ++at_) {
      if (text_[at_] == '\\') ++at_;
    }
    ++at_;
  }

  std::string_view text_;
  size_t at_ = 0;
};

std::optional<Json> build_json(std::string_view text, JsonBuilder& builder) {
  // The library takes a NUL for the end of its input, and would accept anything after one.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    builder.error = {nul, "unexpected NUL byte"};
    return std::nullopt;
  }
  if (Json::sax_parse(text.begin(), text.end(), &builder)) return std::move(builder.root);
  return std::nullopt;
}

}  // namespace

std::optional<Json> parse_json(std::string_view text, JsonError* error) {
  JsonBuilder builder(max_json_depth);
  auto value = build_json(text, builder);
  if (!value && error != nullptr) *error = builder.error;
  return value;
}

std::optional<Json> parse_json(std::string_view text, Json& overwritten) {
  JsonBuilder builder(max_json_depth);
  auto value = build_json(text, builder);
  for (auto& [key, values] : builder.overwritten) append_member(overwritten, key, std::move(values));
  return value;
}

std::optional<Json> parse_own_json(std::string_view text) {
  JsonBuilder builder(size_t{4} * max_json_depth);
  return build_json(text, builder);
}

const JsonSpan* JsonSpan::child(std::string_view name) const {
  const auto found = std::find_if(children.rbegin(), children.rend(), [&](auto& span) { return span.key == name; });
  return found == children.rend() ? nullptr : &*found;
}

JsonSpan locate_json(std::string_view text) {
  JsonSpan root;
  SpanFinder(text).read_value(root);
  return root;
}

}  // namespace ordeal
