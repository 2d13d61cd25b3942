#include "plan/yaml_tokens.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

constexpr size_t most_yaml_values = 1'000'000;  // keys count too

size_t offset_of(const YAML::Mark& mark) { return static_cast<size_t>(std::max(mark.pos, 0)); }

YamlError too_many_yaml_values(size_t offset) {
  return {offset, fmt::format("the file has more than {} keys and values", most_yaml_values), "JSON may have more"};
}

// yaml-cpp gives the escapes \_ and \N, which PyYAML writes, as one Latin-1 byte each.
std::string with_stray_bytes_encoded(std::string_view text) {
  std::string encoded;
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    if (length == 0) append_utf8(encoded, static_cast<unsigned char>(text[0]));
    encoded += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return encoded;
}

bool leaves_type_to_text(const std::string& tag) {
  return tag == "?" || tag == "tag:yaml.org,2002:int" || tag == "tag:yaml.org,2002:float" ||
         tag == "tag:yaml.org,2002:bool";
}

class YamlListener : public YAML::EventHandler {
 public:
  using Kind = YamlToken::Kind;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override { has_ended_ = true; }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!has_ended_) add({Kind::null, offset_of(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.kind = Kind::alias, .offset = offset_of(mark), .target = anchors_[anchor]}, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    add({leaves_type_to_text(tag) ? Kind::plain : Kind::quoted, offset_of(mark), with_stray_bytes_encoded(text)},
        anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({Kind::list, offset_of(mark)}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({Kind::map, offset_of(mark)}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  std::vector<YamlToken> tokens;

 private:
  void add(YamlToken token, YAML::anchor_t anchor) {
    if (has_ended_) throw YamlError{token.offset, "a second document starts here", "a file holds one"};
    if (++values_ > most_yaml_values) throw too_many_yaml_values(token.offset);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tokens.size();
    tokens.push_back(std::move(token));
  }
  void open(YamlToken token, YAML::anchor_t anchor) {
    if (++depth_ > max_json_depth)
      throw YamlError{token.offset, fmt::format("nested more than {} deep", max_json_depth)};
    add(std::move(token), anchor);
  }
  void close() {
    --depth_;
    tokens.push_back({Kind::end});
  }

  std::map<YAML::anchor_t, size_t> anchors_;
  size_t values_ = 0;
  int depth_ = 0;
  bool has_ended_ = false;
};

// yaml-cpp scans to the end of a bracket before it reports anything inside, so the listener would refuse too late.
// Marks inside text are counted too, which is why depth has so much slack here.
void refuse_before_scanning(std::string_view text) {
  constexpr size_t most_open_brackets = 50'000;
  size_t values = 0;
  std::vector<size_t> open;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    // yaml-cpp takes these for the end of the file.
    if (letter == '\0' || letter == '\x04') throw YamlError{at, "unexpected control character"};
    if (letter == '[' || letter == '{') open.push_back(at);
    if ((letter == ']' || letter == '}') && !open.empty()) open.pop_back();
    if (open.size() > most_open_brackets)
      throw YamlError{open[max_json_depth], fmt::format("nested more than {} deep", max_json_depth)};
    const bool starts_value = letter == '[' || letter == '{' || (letter == ',' && !open.empty());
    if (starts_value && ++values > most_yaml_values) throw too_many_yaml_values(at);
  }
}

}  // namespace

std::vector<YamlToken> read_yaml_tokens(const std::string& text) {
  refuse_before_scanning(text);
  std::istringstream stream(text);
  YamlListener listener;
  try {
    YAML::Parser parser(stream);
    // Not a loop: after a stray comma the parser gives empty documents without end.
    if (parser.HandleNextDocument(listener)) parser.HandleNextDocument(listener);
  } catch (const YAML::Exception& error) {
    throw YamlError{offset_of(error.mark), error.msg};
  }
  if (listener.tokens.empty()) listener.tokens.emplace_back();
  return std::move(listener.tokens);
}

}  // namespace ordeal
