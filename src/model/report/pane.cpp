#include "report/pane.hpp"

#include "changes/extra_items.hpp"
#include "core/json_text.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

class PaneWriter {
 public:
  explicit PaneWriter(const PaneMarks& marks) : marks_(marks) {}

  void write_children(const Json& value, const Json* other) {
    if (value.is_array()) return write_items(value, other);
    size_t left = value.size();
    for (const auto& [key, inner] : value.get_ref<const Json::object_t&>()) {
      path_.emplace_back(key);
      // The parts of an observation are headings, not members.
      const bool is_part = path_.size() == 1;
      write(is_part ? key + " " : to_text(key) + ": ", inner, other == nullptr ? nullptr : member(*other, key),
            --left == 0 || is_part ? "" : ",");
      path_.pop_back();
    }
  }

  Json lines = Json::array();

 private:
  // Of lists of unequal length, the items that have partners are held against those, so that the extra ones stand out.
  void write_items(const Json& list, const Json* other) {
    const bool has_other = other != nullptr && other->is_array();
    const auto extra = has_other ? extra_items_of({.values = {list, *other}}) : std::nullopt;
    const auto is_extra = [&](Role side, size_t place) {
      return extra && extra->side == side && std::ranges::binary_search(extra->places, place);
    };
    for (size_t at = 0, partner = 0; at <= list.size(); ++at) {
      path_.emplace_back(at);
      for (; is_extra(Role::new_side, partner); ++partner) add("(no such item)", mark_here());
      const bool has_partner = has_other && !is_extra(Role::old_side, at) && partner < other->size();
      if (at < list.size())
        write("", list[at], has_partner ? &(*other)[partner++] : nullptr, at + 1 == list.size() ? "" : ",");
      path_.pop_back();
    }
  }

  const char* mark_here() const {
    if (marks_.mismatch != nullptr && starts_with(path_, *marks_.mismatch)) return "mismatch";
    return std::ranges::any_of(marks_.known, [&](const Path& place) { return starts_with(path_, place); }) ? "known"
                                                                                                           : "differs";
  }

  void write(const std::string& label, const Json& value, const Json* other, const char* comma) {
    constexpr size_t longest_folded = 56;
    const bool is_alike = other != nullptr && same_value(value, *other);
    const bool is_comparable = other != nullptr && other->type() == value.type();
    const std::string folded = value.is_structured() ? describe_value(value) : to_text(value);
    // What differs is unfolded, so that a mark points at one leaf.
    const bool has_nothing_inside = !value.is_structured() || (value.empty() && !(is_comparable && value.is_array()));
    if (has_nothing_inside || (is_alike && folded.size() <= longest_folded))
      return add(label + folded + comma, is_alike ? "" : mark_here());
    const char* mark = is_comparable ? "" : mark_here();
    add(label + (value.is_object() ? "{" : "["), mark);
    write_children(value, other);
    add(std::string(value.is_object() ? "}" : "]") + comma, mark);
  }

  void add(const std::string& text, const char* mark) {
    lines.push_back(Json::array({std::string(2 * (path_.size() - 1), ' ') + printable(text), mark}));
  }

  const PaneMarks& marks_;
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

Json pane_lines(const Json& observation, const Json& other, const PaneMarks& marks) {
  PaneWriter writer(marks);
  // A side that ran alone has nothing to differ from.
  if (observation.is_object()) writer.write_children(observation, other.is_null() ? &observation : &other);
  return std::move(writer.lines);
}

}  // namespace ordeal
