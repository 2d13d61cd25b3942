#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

// The names of an element's children, in their order. Only an element with children of several names has it.
constexpr std::string_view order_key = "#order";

// Turns one element of XML or HTML into a value. Children are found by name, so that a path reads like the document,
// and still leads to the same place when a sibling is added.
class ElementBuilder {
 public:
  // An attribute, or another fact about the element itself.
  void set(std::string key, std::string value) { facts_.emplace_back(std::move(key), std::move(value)); }
  // Joins it to the text just before.
  void add_text(std::string_view text);
  void add_child(std::string name, Json value) { children_.emplace_back(std::move(name), std::move(value)); }
  // Takes out the text if it only lays out the children.
  void drop_indentation();

  // Its text alone, if that is all it has.
  Json take();

 private:
  std::vector<std::pair<std::string, std::string>> facts_;
  std::vector<std::pair<std::string, Json>> children_;
};

}  // namespace ordeal
