#pragma once

#include <gumbo.h>

#include <ranges>
#include <span>
#include <string>
#include <unordered_map>

#include "core/json.hpp"

// Questions about the tree that Gumbo builds. They recurse, so its depth must have been checked.

namespace ordeal {

// `words` has a space at both ends.
inline bool is_among(std::string_view words, const std::string& word) {
  return words.find(' ' + word + ' ') != std::string_view::npos;
}

inline bool is_element(const GumboNode& node) {
  return node.type == GUMBO_NODE_ELEMENT || node.type == GUMBO_NODE_TEMPLATE;
}

template <typename Item>
auto items_of(const GumboVector& vector) {
  return std::span(vector.data, vector.length) |
         std::views::transform([](void* item) -> const Item& { return *static_cast<const Item*>(item); });
}

std::string name_of(const GumboElement& element);

// The text of each text node, without the spaces that a browser does not show.
std::unordered_map<const GumboNode*, std::string> shown_texts(const GumboElement& root);

// What the parser has passed over, such as a table's cell outside any table: each tag, with the text after it.
Json ignored_markup(const GumboNode& document, std::string_view source);

}  // namespace ordeal
