#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "plan/document.hpp"

namespace ordeal {
namespace {

// YAML 1.2's core schema: `no` and `on` are text, and so is anything quoted.
Json yaml_scalar(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() != "?") return text;
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  auto number = parse_json(text);
  return number && is_number(*number) ? std::move(*number) : Json(text);
}

class YamlConverter {
 public:
  explicit YamlConverter(size_t text_size) : budget_(text_size + most_extra_values) {}

  Json convert(const YAML::Node& node, JsonSpan& span, int depth) {
    // Aliases can make a small file unfold without end.
    if (depth > max_json_depth) throw YAML::ParserException(node.Mark(), "nested too deeply");
    spend(node, 1 + (node.IsScalar() ? node.Scalar().size() / 64 : 0));
    span.begin = static_cast<size_t>(std::max(node.Mark().pos, 0));
    span.end = span.begin + (node.IsScalar() ? node.Scalar().size() + (node.Tag() == "!" ? 2 : 0) : 1);
    if (node.IsScalar()) return yaml_scalar(node);
    if (node.IsMap()) return convert_map(node, span, depth);
    if (!node.IsSequence()) return nullptr;
    Json list = Json::array();
    for (const auto& item : node) list.push_back(convert(item, span.children.emplace_back(), depth + 1));
    return list;
  }

 private:
  static constexpr size_t most_extra_values = 500'000;

  void spend(const YAML::Node& node, size_t cost) {
    if (budget_ < cost) throw YAML::ParserException(node.Mark(), "its aliases unfold into too many values");
    budget_ -= cost;
  }

  Json convert_map(const YAML::Node& node, JsonSpan& span, int depth) {
    Json object = Json::object();
    std::vector<YAML::Node> merged;
    for (const auto& entry : node) {
      if (entry.first.IsMap() || entry.first.IsSequence()) {
        throw YAML::ParserException(entry.first.Mark(), "a key must be text; put quotes round a {{template}}");
      }
      const std::string key = entry.first.IsNull() ? "null" : entry.first.Scalar();
      if (key == "<<" && entry.second.IsSequence()) {
        for (const auto& source : entry.second) merged.push_back(source);
      } else if (key == "<<") {
        merged.push_back(entry.second);
      } else {
        JsonSpan& child = span.children.emplace_back();
        child.key = key;
        child.key_begin = static_cast<size_t>(std::max(entry.first.Mark().pos, 0));
        child.key_end = child.key_begin + std::max<size_t>(key.size(), 1);
        append_member(object, key, convert(entry.second, child, depth + 1));
      }
    }
    for (const YAML::Node& source : merged) {
      if (!source.IsMap()) throw YAML::ParserException(source.Mark(), "`<<` merges mappings only");
      JsonSpan source_span;
      Json more = convert(source, source_span, depth + 1);
      for (JsonSpan& child : source_span.children) {
        if (member(object, child.key) != nullptr) continue;
        append_member(object, child.key, std::move(*member(more, child.key)));
        span.children.push_back(std::move(child));
      }
    }
    return object;
  }

  size_t budget_;
};

}  // namespace

void Document::read_yaml() {
  try {
    value_ = YamlConverter(text_.size()).convert(YAML::Load(text_), span_, 0);
  } catch (const YAML::Exception& error) {
    span_ = {};
    const auto at = static_cast<size_t>(std::max(error.mark.pos, 0));
    complain(at, at + 1, "bad YAML: " + error.msg);
  }
}

}  // namespace ordeal
