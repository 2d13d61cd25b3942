// CSV as RFC 4180 has it, and the same with tabs.

#include <set>

#include "core/bytes.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

// Takes one cell from the front. Empty if its quotes are wrong.
std::optional<std::string> take_cell(std::string_view& rest, char separator) {
  const std::array<char, 3> marks{separator, '\r', '\n'};
  const std::string_view ends(marks.data(), marks.size());
  // With tabs, some readers take a quote for a quote and some for a letter, so it stays.
  if (!rest.starts_with('"') || separator == '\t') {
    const std::string_view cell = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(cell.size());
    // Strict readers refuse a bare quote, so a writer that stops quoting must not look the same.
    if (separator != '\t' && cell.find('"') != std::string_view::npos) return std::nullopt;
    return std::string(cell);
  }
  std::string cell;
  while (true) {
    const size_t quote = rest.find('"', 1);
    if (quote == std::string_view::npos) return std::nullopt;
    cell += rest.substr(1, quote - 1);
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) break;
    cell += '"';
  }
  return rest.empty() || ends.find(rest.front()) != std::string_view::npos ? std::optional(cell) : std::nullopt;
}

// A first row of data usually has a number, a date or an empty cell in it.
bool names_the_columns(const Json& rows) {
  constexpr size_t longest_name = 100;
  if (rows.empty()) return false;
  std::set<std::string> names;
  const auto is_name = [&](const Json& cell) {
    if (!cell.is_string()) return false;
    const std::string& name = string_of(cell);
    return !name.empty() && name.size() <= longest_name && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           names.insert(name).second;
  };
  return std::all_of(rows.front().begin(), rows.front().end(), is_name);
}

// A row of another length stays a list.
Json with_named_cells(Json rows) {
  Json table = object_of("columns", rows.front());
  Json named = Json::array();
  for (size_t at = 1; at < rows.size(); ++at) {
    if (rows[at].size() != rows.front().size()) {
      named.push_back(std::move(rows[at]));
      continue;
    }
    Json& row = named.emplace_back();
    for (size_t column = 0; column < rows[at].size(); ++column)
      append_member(row, string_of(rows.front()[column]), std::move(rows[at][column]));
  }
  append_member(table, "rows", std::move(named));
  return table;
}

}  // namespace

std::optional<Parsed> parse_table(std::string_view text, char separator) {
  Json rows = Json::array();
  LineEnds line_ends;
  for (size_t cells = 0; !text.empty();) {
    Json& row = rows.emplace_back(Json::array());
    // An empty line is no row with one empty cell: that is written as two quotes.
    for (bool has_more = text.front() != '\r' && text.front() != '\n'; has_more;) {
      const auto cell = take_cell(text, separator);
      if (!cell || ++cells > most_document_values) return std::nullopt;
      row.push_back(bytes_to_json(*cell));
      has_more = text.starts_with(separator);
      if (has_more) text.remove_prefix(1);
    }
    if (rows.size() > most_document_values) return std::nullopt;
    const std::string_view end = text.substr(0, text.starts_with("\r\n") ? 2 : 1);
    if (!end.empty()) line_ends.see(end);
    text.remove_prefix(end.size());
  }
  const bool has_names = names_the_columns(rows) && !rows.front().empty();
  return Parsed{has_names ? with_named_cells(std::move(rows)) : object_of("rows", std::move(rows)), line_ends.quirks()};
}

}  // namespace ordeal
