// Files that people wrote, from bytes to a value.

#include "core/bytes.hpp"
#include "plan/document.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

// `Field` relies on this without checking.
void check_shape(const Json& value, const JsonSpan& span) {
  require(span.children.size() == (value.is_structured() ? value.size() : 0), "every value has a place");
  if (value.is_string()) require(is_utf8(string_of(value)), "text is UTF-8");
  auto item = value.begin();
  for (const JsonSpan& child : span.children) {
    if (value.is_object()) require(item.key() == child.key, "places are in the order of the keys");
    check_shape(*item++, child);
  }
}

std::optional<Json> value_in(const std::string& file, std::string_view bytes) {
  try {
    const Document document(file, bytes);
    check_shape(document.value(), document.span());
    return std::optional<Json>(std::in_place, document.value());
  } catch (const BadInput& bad) {
    require(bad.diagnostics.front().line > 0, "a refusal has a place");
    check_refusal(bad);
    return std::nullopt;
  }
}

// Only for ASCII.
std::string as_windows_saves_it(std::string_view text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) {
    if (letter == '\n') wide += {'\r', '\0'};
    wide += {letter, '\0'};
  }
  return wide;
}

void check_document(const std::string& file, std::string_view input) {
  const auto value = value_in(file, input);
  if (!value) return;
  require_same(value_in("a.json", to_pretty_text(*value)).value(), *value, "what was read can be saved as JSON");
  if (std::ranges::all_of(input, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); }))
    require_same(value_in(file, as_windows_saves_it(input)).value(), *value, "UTF-16 and CRLF change nothing");
}

}  // namespace

Targets document_targets() {
  Seeds yaml = files_holding("examples/nightly", "kind:");
  yaml.insert(yaml.end(), {"base: &b {x: 1.10, y: no}\nmore: {<<: [*b], x: '2', z: [true, ~, !!int 007, \"\\_\"]}\n",
                           "--- # start\n? &k a\n: |+\n  text\nb:\n- >-\n  more\n- *k : [a: b]\n...\n"});
  return {{"json_document",
           [](std::string_view input) { check_document("a.json", input); },
           {"// one\n{\"a\": [1, \"/* \\\" */\",], /* two */ \"é\": {},}\r\n", as_windows_saves_it("[\"a\",\n1]")}},
          {"yaml_document", [](std::string_view input) { check_document("a.yaml", input); }, yaml}};
}

}  // namespace ordeal::fuzz
