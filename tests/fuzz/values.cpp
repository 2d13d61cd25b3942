// The small notations: JSON, encoded bytes, paths, durations, times, plain jq paths and patterns.

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/duration.hpp"
#include "core/path.hpp"
#include "jq/query.hpp"
#include "search/pattern.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

void check_spans(std::string_view text, const JsonSpan& span) {
  require(parse_json(text.substr(span.begin, span.end - span.begin)).has_value(), "a span holds one value");
  for (const JsonSpan& child : span.children) check_spans(text, child);
}

void check_json(std::string_view input) {
  require(parse_json(to_text(std::string(input))).has_value(), "any bytes are written as a valid string");
  JsonError error;
  const auto value = parse_json(input, &error);
  if (!value) return require(error.offset <= input.size() && !error.message.empty(), "an error has a place");
  for (const std::string& text : {to_text(*value), to_pretty_text(*value)}) {
    const Json again = parse_json(text).value();
    require_same(again, *value, "written JSON reads back");
    require(to_text(again) == to_text(*value), "and keeps its order");
  }
  check_spans(input, locate_json(input));
}

void check_bytes(std::string_view input) {
  require(json_to_bytes(parse_json(to_text(bytes_to_json(input))).value()) == input, "bytes survive JSON");
  require(percent_decode(percent_encode(input)) == input, "bytes survive percent-encoding");
  require(percent_decode(input).size() <= input.size(), "percent-decoding never grows");
  require(json_to_bytes(object_of("$base64", input)).size() <= input.size(), "Base64 decoding never grows");
  if (is_utf8(input))
    require(first_characters(input, count_characters(input)) == input, "characters are counted alike");
}

void check_path(std::string_view input) {
  if (is_utf8(input)) {
    const Path path{"a", std::string(input), input.size()};
    require(PathPattern::parse(format_path(path)).value().exact() == path, "any key can be written in a path");
  }
  const auto pattern = PathPattern::parse(input);
  const auto path = pattern ? pattern->exact() : std::nullopt;
  if (path) require(pattern->covers(*path), "a pattern covers the path that it names");
}

void check_time(std::string_view input) {
  if (const auto duration = parse_duration(input))
    require(parse_duration(format_duration(*duration)) == duration, "a written duration reads back");
  if (const auto time = parse_time(input))
    require(parse_time(format_time(*time)) == std::chrono::floor<std::chrono::seconds>(*time), "so does a time");
}

void check_plain_query(std::string_view input) {
  // Only paths: anything else is libjq's alone, and may loop or read files.
  static const RE2 path(R"((\.\w*|\[\d+\]|\["[^"\\]*"\])+)");
  const auto [text, data] = two_parts(input);
  const auto value = parse_json(data);
  if (!value || !RE2::FullMatch(text, path)) return;
  std::string error;
  const auto quick = Query::compile(text, error);
  const auto slow = Query::compile(text + " | .", error);
  require(quick.has_value() == slow.has_value(), "a path compiles with and without libjq");
  if (!quick) return;
  const auto results = [&](const Query& query) {
    const auto all = query.run(QueryInput(*value));
    return all ? Json(*all) : Json();
  };
  require_same(results(*quick), results(*slow), "a path gives the same with and without libjq");
}

void check_pattern(std::string_view input) {
  const RE2 regex(std::string(input), RE2::Quiet);
  if (!regex.ok()) return;
  // Anchors, escapes and negated or named classes are only approximated: the caller checks, and draws again.
  const bool is_exact =
      input.find_first_of("^$\\") == std::string_view::npos && input.find("[:") == std::string_view::npos;
  Dice dice(stable_hash(input));
  for (Dice* source : {static_cast<Dice*>(nullptr), &dice}) {
    const std::string text = text_for_pattern(input, source);
    if (is_exact && text.size() < 1000) require(RE2::FullMatch(text, regex), "the text fits its pattern: " + text);
  }
}

}  // namespace

Targets value_targets() {
  return {
      {"json",
       check_json,
       {R"({"a": [1, -0.0, 1e300, 123456789012345678901234567890, "\ud83d\ude00\u0000"], "a": {"": null}})",
        "\xEF\xBB\xBF [true, false]"}},
      {"bytes", check_bytes, {"a%20b+%zz%", "aGk=", "é😀\xFF"}},
      {"path", check_path, {R"(.a[0]["x-\"id"]."b")", ".a.*[]..b", "."}},
      {"time",
       check_time,
       {"250ms", "-1.5h", "36500d", "2024-02-29", "1970-01-01T10:00:00.5+05:30", "2200-12-31 23:59:59Z"}},
      {"plain_query",
       check_plain_query,
       {".a[1][\"b c\"].d\n{\"a\": [0, {\"b c\": {\"d\": 9007199254740993}}]}", ".\n[1.0, 1e300]", ".a.b\n{\"a\": 1}"}},
      {"pattern",
       check_pattern,
       {R"(^(?i)[a-z_]{2,5}(?:-\d+|\.x?)*$)", R"([^\x00-\x{20}[:digit:]]\pL\p{N}\Qa(b\E\101)",
        "(?P<n>é|[]à-ü-])+?a{,3}"}}};
}

}  // namespace ordeal::fuzz
