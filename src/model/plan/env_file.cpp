#include "plan/env_file.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "plan/document.hpp"

namespace ordeal {
namespace {

using EnvVariables = std::map<std::string, std::string>;

// `${NAME}` and `${NAME:-fallback}` read the lines above. Between double quotes a backslash escapes, too.
// `unknown` gets a name that has no value and no fallback.
std::string expand_env_value(re2::StringPiece rest, bool has_escapes, const EnvVariables& above, std::string& unknown) {
  static const RE2 reference(R"(\$\{(\w+)(?:(:?-)([^}]*)|:?\?[^}]*)?\})");
  static const std::map<char, char> escapes{{'n', '\n'}, {'t', '\t'},  {'r', '\r'},
                                            {'"', '"'},  {'\\', '\\'}, {'$', '$'}};
  std::string value;
  while (!rest.empty() && value.size() <= max_document_bytes) {
    std::string name;
    std::string dash;
    std::string fallback;
    if (has_escapes && rest.size() > 1 && rest[0] == '\\' && escapes.contains(rest[1])) {
      value += escapes.at(rest[1]);
      rest.remove_prefix(2);
    } else if (rest[0] == '$' && RE2::Consume(&rest, reference, &name, &dash, &fallback)) {
      if (dash.empty() && !above.contains(name)) unknown = name;
      value += above.contains(name) && !above.at(name).empty() ? above.at(name) : fallback;
    } else {
      value += rest[0];
      rest.remove_prefix(1);
    }
  }
  return value;
}

// Takes one assignment off the front of `rest`. Gives what is wrong with it; empty if nothing is.
std::string take_assignment(re2::StringPiece& rest, EnvVariables& variables) {
  // Linux refuses to start a program with a longer one.
  constexpr size_t longest_value = size_t{127} << 10U;
  static const RE2 start(R"([ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=)");
  static const RE2 single(R"([ \t]*'([^']*)'[ \t]*(?:#.*)?(?:\n|$))");
  static const RE2 twin(R"re([ \t]*"((?:[^"\\]|\\(?s:.))*)"[ \t]*(?:#.*)?(?:\n|$))re");
  static const RE2 opens_quote(R"([ \t]*['"])");
  static const RE2 bare(R"((.*?)(?:[ \t]+#.*)?(?:\n|$))");
  std::string name;
  std::string value;
  std::string unknown;
  if (!RE2::Consume(&rest, start, &name)) return "expected NAME=value";
  if (RE2::Consume(&rest, twin, &value)) {
    value = expand_env_value(value, true, variables, unknown);
  } else if (!RE2::Consume(&rest, single, &value)) {
    if (RE2::Consume(&rest, opens_quote)) return "the quote is not closed, or something follows it";
    if (!RE2::Consume(&rest, bare, &value)) return "the line is not UTF-8";
    value = expand_env_value(std::string(trim_blanks(value)), false, variables, unknown);
  }
  if (!unknown.empty()) return "no line above sets `" + unknown + "`; set it there, or put the value in single quotes";
  if (value.size() > longest_value) return "the value is longer than the limit of 127 KiB";
  variables[name] = std::move(value);
  return {};
}

}  // namespace

EnvFile read_env_file(const std::string& file, std::string_view bytes) {
  static const RE2 blank_lines(R"((?:[ \t]*(?:#.*)?(?:\n|$))*)", RE2::Latin1);
  const std::string text = decode_text(bytes);
  EnvFile read;
  for (re2::StringPiece rest(text); RE2::Consume(&rest, blank_lines) && !rest.empty();) {
    const auto before = std::string_view(text).substr(0, text.size() - rest.size());
    std::string mistake = take_assignment(rest, read.variables);
    if (mistake.empty()) continue;
    // The line is not quoted, since it may hold a secret.
    const auto line = 1 + static_cast<size_t>(std::ranges::count(before, '\n'));
    read.mistake = {.message = std::move(mistake), .file = file, .line = line, .column = 1};
    break;
  }
  return read;
}

}  // namespace ordeal
