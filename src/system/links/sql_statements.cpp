#include "links/sql_statements.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

struct SqlToken {
  enum class Kind { word, quoted_name, other };

  Kind kind = Kind::other;
  std::string text;  // a word is in lower case, and a literal is empty
  size_t begin = 0;

  bool is(std::string_view wanted) const { return kind != Kind::quoted_name && text == wanted; }
  bool is_among(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::any_of(wanted, [&](std::string_view one) { return is(one); });
  }
};
using SqlTokens = std::span<const SqlToken>;

bool is_sql_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || byte >= 0x80;
}

size_t length_of_word(std::string_view text, bool with_dollars) {
  return static_cast<size_t>(
      std::ranges::find_if(text,
                           [&](char letter) { return !is_sql_letter(letter) && (!with_dollars || letter != '$'); }) -
      text.begin());
}

// These give the length of what `text` starts with, or all of it if that never ends.
size_t length_of_quoted(std::string_view text, bool has_escapes) {
  for (size_t at = 1; at < text.size(); ++at) {
    const bool is_doubled = text[at] == text[0] && text.substr(at + 1).starts_with(text[0]);
    if (is_doubled || (has_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == text[0]) {
      return at + 1;
    }
  }
  return text.size();
}

size_t length_of_comment(std::string_view text) {
  if (text.starts_with("--")) return std::min(text.find('\n'), text.size());
  size_t depth = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth = pair == "/*" ? depth + 1 : depth - 1;
    if (depth == 0) return at + 2;
    ++at;
  }
  return text.size();
}

// $tag$ … $tag$, or else the `$` of a parameter.
size_t length_of_dollars(std::string_view text) {
  const std::string_view tag = text.substr(0, length_of_word(text.substr(1), false) + 2);
  if (tag.size() < 2 || !tag.ends_with('$')) return 1;
  const size_t end = text.find(tag, tag.size());
  return end == std::string_view::npos ? text.size() : end + tag.size();
}

std::vector<SqlToken> read_sql_tokens(std::string_view text) {
  std::vector<SqlToken> tokens;
  for (size_t at = 0, length = 0; at < text.size(); at += length) {
    const std::string_view rest = text.substr(at);
    length = 1;
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) continue;
    if (rest.starts_with("--") || rest.starts_with("/*")) {
      length = length_of_comment(rest);
      continue;
    }
    SqlToken& token = tokens.emplace_back(SqlToken{.begin = at});
    if (rest.starts_with("e'") || rest.starts_with("E'")) {
      length = 1 + length_of_quoted(rest.substr(1), true);
    } else if (rest[0] == '\'' || rest[0] == '$') {
      length = rest[0] == '$' ? length_of_dollars(rest) : length_of_quoted(rest, false);
    } else if (rest[0] == '"') {
      length = length_of_quoted(rest, false);
      token = {SqlToken::Kind::quoted_name, std::string(rest.substr(1, std::max<size_t>(length, 2) - 2)), at};
    } else if (is_sql_letter(rest[0])) {
      length = length_of_word(rest, true);
      token = {SqlToken::Kind::word, to_lower(rest.substr(0, length)), at};
    } else {
      token.text = rest[0];
    }
  }
  return tokens;
}

// The table that the tokens start with, without its schema; empty if there is none. They are moved past it.
std::string take_table(SqlTokens& tokens) {
  while (!tokens.empty() && tokens[0].is_among({"into", "from", "table", "only", "lateral"}))
    tokens = tokens.subspan(1);
  while (tokens.size() > 2 && tokens[1].is(".")) tokens = tokens.subspan(2);
  if (tokens.empty() || tokens[0].kind == SqlToken::Kind::other) return {};
  return std::exchange(tokens, tokens.subspan(1))[0].text;
}

// After a FROM or a JOIN: "a, b AS c, d e".
void add_tables_read(SqlTokens tokens, std::vector<std::string>& routes) {
  for (std::string table; !(table = take_table(tokens)).empty();) {
    if (!tokens.empty() && tokens[0].is("(")) return;
    routes.push_back("SELECT " + table);
    if (!tokens.empty() && tokens[0].is("as")) tokens = tokens.subspan(1);
    if (!tokens.empty() && tokens[0].kind != SqlToken::Kind::other) tokens = tokens.subspan(1);
    if (tokens.empty() || !tokens[0].is(",")) return;
    tokens = tokens.subspan(1);
  }
}

bool changes_rows(const SqlToken& token) { return token.is_among({"insert", "update", "delete", "merge"}); }

// Past the queries of a WITH.
size_t place_of_verb(SqlTokens tokens) {
  ptrdiff_t depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const SqlToken& token = tokens[at];
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    const bool is_verb =
        tokens[0].is("with") ? depth == 0 && (token.is("select") || changes_rows(token)) : !token.is("(");
    if (is_verb) return at;
  }
  return 0;
}

SqlStatement describe_statement(SqlTokens tokens) {
  static const std::map<std::string, std::string> synonyms{
      {"END", "COMMIT"}, {"ABORT", "ROLLBACK"}, {"START", "BEGIN"}};
  const size_t verb_at = place_of_verb(tokens);
  SqlStatement statement{.begin = tokens[0].begin, .verb = to_upper(tokens[verb_at].text)};
  if (const auto usual = synonyms.find(statement.verb); usual != synonyms.end()) statement.verb = usual->second;
  const auto add_target = [&](size_t at) {
    SqlTokens rest = tokens.subspan(at + 1);
    statement.routes.push_back(to_upper(tokens[at].text) + " " + take_table(rest));
  };
  if (changes_rows(tokens[verb_at]) || tokens[verb_at].is_among({"truncate", "copy", "lock"})) add_target(verb_at);
  for (size_t at = 1; at < tokens.size(); ++at) {
    const bool reads = tokens[at].is_among({"from", "join"}) && !tokens[at - 1].is_among({"distinct", "delete"});
    if (reads && statement.verb == "SELECT") add_tables_read(tokens.subspan(at + 1), statement.routes);
    if (at < verb_at && changes_rows(tokens[at]) && tokens[at - 1].is("(")) add_target(at);
  }
  const auto is_of_verb = [&](const std::string& route) { return route.starts_with(statement.verb); };
  if (std::ranges::none_of(statement.routes, is_of_verb)) statement.routes.push_back(statement.verb);
  return statement;
}

}  // namespace

std::vector<SqlStatement> read_sql_statements(std::string_view text) {
  const std::vector<SqlToken> tokens = read_sql_tokens(text);
  std::vector<SqlStatement> statements;
  for (auto begin = tokens.begin(); begin != tokens.end();) {
    const auto end = std::find_if(begin, tokens.end(), [](const SqlToken& token) { return token.is(";"); });
    if (end != begin) statements.push_back(describe_statement({begin, end}));
    begin = end == tokens.end() ? end : end + 1;
  }
  return statements;
}

}  // namespace ordeal
