#include "report/pane.hpp"

#include "core/json_text.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

class PaneWriter {
 public:
  explicit PaneWriter(const Path* mismatch) : mismatch_(mismatch) {}

  void write_children(const Json& value, const Json* other) {
    size_t index = 0;
    for (auto item = value.begin(); item != value.end(); ++item, ++index) {
      path_.push_back(value.is_object() ? PathStep(item.key()) : PathStep(index));
      // The parts of an observation are headings, not members.
      const bool is_part = path_.size() == 1 && value.is_object();
      const std::string label = is_part ? item.key() + " " : value.is_object() ? to_text(item.key()) + ": " : "";
      write(label, *item, other == nullptr ? nullptr : find_at(*other, std::span(path_).last(1)),
            is_part || index + 1 == value.size() ? "" : ",");
      path_.pop_back();
    }
  }

  Json lines = Json::array();

 private:
  void write(const std::string& label, const Json& value, const Json* other, const char* comma) {
    constexpr size_t longest_folded = 56;
    const bool is_alike = other != nullptr && same_value(value, *other);
    const bool is_mismatch = mismatch_ != nullptr && starts_with(path_, *mismatch_);
    const std::string folded = value.is_structured() ? describe_value(value) : to_text(value);
    // What differs is unfolded, so that a mark points at one leaf.
    if (!value.is_structured() || value.empty() || (is_alike && folded.size() <= longest_folded))
      return add(label + folded + comma, is_alike ? "" : is_mismatch ? "mismatch" : "differs");
    const bool is_comparable = other != nullptr && other->type() == value.type();
    const char* mark = is_mismatch && !is_alike ? "mismatch" : is_comparable ? "" : "differs";
    add(label + (value.is_object() ? "{" : "["), mark);
    write_children(value, other);
    add(std::string(value.is_object() ? "}" : "]") + comma, mark);
  }

  void add(const std::string& text, const char* mark) {
    lines.push_back(Json::array({std::string(2 * (path_.size() - 1), ' ') + printable(text), mark}));
  }

  const Path* mismatch_;
  Path path_;
};

}  // namespace

Json in_order_of(const Json& model, const Json& value) {
  if (!value.is_structured() || model.type() != value.type()) return value;
  Json ordered = value.is_object() ? Json::object() : Json::array();
  if (value.is_array()) {
    for (size_t at = 0; at < value.size(); ++at)
      ordered.push_back(at < model.size() ? in_order_of(model[at], value[at]) : value[at]);
    return ordered;
  }
  for (const auto& [key, inner] : model.items()) {
    if (const Json* own = member(value, key)) append_member(ordered, key, in_order_of(inner, *own));
  }
  for (const auto& [key, own] : value.items()) {
    if (member(model, key) == nullptr) append_member(ordered, key, own);
  }
  return ordered;
}

Json pane_lines(const Json& observation, const Json& other, const Path* mismatch) {
  PaneWriter writer(mismatch);
  // A side that ran alone has nothing to differ from.
  if (observation.is_object()) writer.write_children(observation, other.is_null() ? &observation : &other);
  return std::move(writer.lines);
}

}  // namespace ordeal
