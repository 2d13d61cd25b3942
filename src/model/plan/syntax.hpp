#pragma once

#include "plan/document.hpp"

// The two ways in which a document can be written. Mistakes go to the document, and the value is then null.
namespace ordeal {

struct PlacedValue {
  Json value;
  JsonSpan span;
};

// With comments and trailing commas.
PlacedValue read_json_syntax(const std::string& text, Document& document);
PlacedValue read_yaml_syntax(const std::string& text, Document& document);

}  // namespace ordeal
