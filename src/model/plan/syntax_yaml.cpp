#include <fmt/format.h>
#include <re2/re2.h>

#include <unordered_set>

#include "plan/syntax.hpp"
#include "plan/yaml_tokens.hpp"

namespace ordeal {
namespace {

using TokenKind = YamlToken::Kind;

// Unquoted text is a number only if JSON would read it as one. As in YAML 1.2, `no` and `on` are text.
Json plain_scalar(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  const bool may_be_number = text.find_first_not_of("0123456789+-.eE") == std::string::npos;
  auto number = may_be_number ? parse_json(text) : std::nullopt;
  return number ? std::move(*number) : Json(text);
}

// Whether another reader of YAML, or whoever wrote it, may take it for something else.
bool is_ambiguous(const std::string& text, const Json& value) {
  static const RE2 flag("(?i)yes|no|on|off");
  static const RE2 number(R"([-+]?(\d[\d_]*\.?\d*|\.\d+|0x[[:xdigit:]]+|0o[0-7]+|0b[01]+|\.(?i:inf|nan)))");
  static const RE2 loses_a_zero(R"(-?\d+\.\d+0)");
  return value.is_string() ? RE2::FullMatch(text, flag) || RE2::FullMatch(text, number)
                           : RE2::FullMatch(text, loses_a_zero);
}

class YamlConverter {
 public:
  YamlConverter(const std::vector<YamlToken>& tokens, Document& document) : tokens_(tokens), document_(document) {}

  Json convert(JsonSpan& span, int depth) {
    const YamlToken& token = take();
    if (token.kind == TokenKind::alias) return follow(token, span, depth);
    span.begin = token.offset;
    span.end = span.begin + std::max<size_t>(token.text.size() + (token.kind == TokenKind::quoted ? 2 : 0), 1);
    if (token.kind == TokenKind::null) return nullptr;
    if (token.kind == TokenKind::quoted) return token.text;
    if (token.kind == TokenKind::plain) return convert_plain(token.text, span);
    if (depth >= max_json_depth) throw YamlError{token.offset, fmt::format("nested more than {} deep", max_json_depth)};
    if (token.kind == TokenKind::map) return convert_map(span, depth + 1);
    Json list = Json::array();
    while (!take_end()) list.push_back(convert(span.children.emplace_back(), depth + 1));
    return list;
  }

 private:
  static constexpr size_t most_aliased_values = 500'000;

  const YamlToken& take() {
    const YamlToken& token = tokens_[next_++];
    if (alias_ != nullptr) spend(token, *alias_);
    return token;
  }

  bool take_end() {
    if (tokens_[next_].kind != TokenKind::end) return false;
    ++next_;
    return true;
  }

  // Aliases can make a small file unfold without end.
  void spend(const YamlToken& token, const YamlToken& alias) {
    aliased_values_ += 1 + token.text.size() / 64;
    if (aliased_values_ <= most_aliased_values) return;
    throw YamlError{alias.offset, fmt::format("its aliases unfold into more than {} values", most_aliased_values)};
  }

  Json follow(const YamlToken& alias, JsonSpan& span, int depth) {
    const size_t after = std::exchange(next_, alias.target);
    const YamlToken* outer = std::exchange(alias_, alias_ != nullptr ? alias_ : &alias);
    Json value = convert(span, depth);
    next_ = after;
    alias_ = outer;
    return value;
  }

  Json convert_plain(const std::string& text, const JsonSpan& span) {
    Json value = plain_scalar(text);
    if (alias_ != nullptr || !is_ambiguous(text, value)) return value;
    const bool is_word = std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    document_.warn(
        span.begin, span.end,
        fmt::format("`{}` is read as the {} {}", text, value.is_string() ? "text" : "number", to_text(value)),
        fmt::format("put quotes round text; else write {}", is_word              ? "true or false"
                                                            : !value.is_string() ? to_text(value)
                                                                                 : "a plain number"));
    return value;
  }

  JsonSpan take_key() {
    const YamlToken& written = take();
    const YamlToken& key = written.kind == TokenKind::alias ? tokens_[written.target] : written;
    if (&key != &written) spend(key, written);
    if (key.kind == TokenKind::map || key.kind == TokenKind::list)
      throw YamlError{written.offset, "a key must be text; put quotes round a {{template}}"};
    const size_t width = key.text.size() + (key.kind == TokenKind::quoted ? 2 : 0);
    return {.key = key.kind == TokenKind::null ? "null" : key.text,
            .key_begin = written.offset,
            .key_end = written.offset + std::max<size_t>(width, 1)};
  }

  Json convert_map(JsonSpan& span, int depth) {
    Json object = Json::object();
    std::vector<std::pair<Json, JsonSpan>> merged;
    while (!take_end()) {
      JsonSpan child = take_key();
      const bool is_blank = tokens_[next_].kind == TokenKind::null;
      Json value = convert(child, depth);
      // A missing value has no place of its own.
      if (is_blank) std::tie(child.begin, child.end) = std::pair(child.key_begin, child.key_end);
      if (child.key != "<<") {
        append_member(object, child.key, std::move(value));
        span.children.push_back(std::move(child));
      } else if (value.is_array()) {
        for (size_t at = 0; at < value.size(); ++at)
          merged.emplace_back(std::move(value[at]), std::move(child.children[at]));
      } else {
        merged.emplace_back(std::move(value), std::move(child));
      }
    }
    if (!merged.empty()) merge_into(object, span, merged);
    return object;
  }

  // A mapping's own keys win, then those of the earlier source.
  static void merge_into(Json& object, JsonSpan& span, std::vector<std::pair<Json, JsonSpan>>& sources) {
    std::unordered_set<std::string> keys;
    for (const JsonSpan& child : span.children) keys.insert(child.key);
    for (auto& [source, source_span] : sources) {
      if (!source.is_object()) throw YamlError{source_span.begin, "`<<` merges mappings only"};
      auto value = source.begin();
      for (JsonSpan& child : source_span.children) {
        if (keys.insert(child.key).second) {
          append_member(object, child.key, std::move(*value));
          span.children.push_back(std::move(child));
        }
        ++value;
      }
    }
  }

  const std::vector<YamlToken>& tokens_;
  Document& document_;
  size_t next_ = 0;
  const YamlToken* alias_ = nullptr;  // the outermost one that is being followed
  size_t aliased_values_ = 0;
};

}  // namespace

PlacedValue read_yaml_syntax(const std::string& text, Document& document) {
  try {
    const std::vector<YamlToken> tokens = read_yaml_tokens(text);
    PlacedValue read;
    read.value = YamlConverter(tokens, document).convert(read.span, 0);
    return read;
  } catch (const YamlError& error) {
    document.complain_of_syntax(error.offset, "bad YAML: " + error.message, error.hint);
    return {};
  }
}

}  // namespace ordeal
