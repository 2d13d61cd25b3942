#pragma once

#include <set>
#include <string>
#include <string_view>

namespace ordeal {

// A piece of old's text, and what new has in its place. Either may be empty.
struct TextEdit {
  std::string from;
  std::string to;

  auto operator<=>(const TextEdit&) const = default;
};
using TextEdits = std::set<TextEdit>;

// Each kind of edit once. An edit takes words and numbers whole, so that "1" for "2" says nothing of "100" and "200".
// Empty if the texts have nothing in common.
TextEdits edits_between(std::string_view old_text, std::string_view new_text);

// Whether these edits alone, each made any number of times, turn the one text into the other.
bool edits_explain(const TextEdits& edits, std::string_view old_text, std::string_view new_text);

}  // namespace ordeal
