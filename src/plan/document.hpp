#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/diagnostic.hpp"
#include "core/json_text.hpp"

namespace ordeal {

constexpr size_t max_document_bytes = size_t{32} << 20U;

// A file that a person wrote, as a value with the place of everything in it, and what is wrong with it so far.
class Document {
 public:
  // JSON with comments and trailing commas, or YAML if the name ends so; UTF-8 or UTF-16. Throws BadInput.
  Document(std::string file, std::string_view bytes);

  const std::string& file() const { return file_; }
  const Json& value() const { return value_; }
  const JsonSpan& span() const { return span_; }

  void complain(size_t begin, size_t end, std::string message, std::string hint = {});
  // Throws BadInput with every complaint, in the order of the file.
  void throw_if_bad();

 private:
  void read_json();
  void read_yaml();
  void find_duplicate_keys(const JsonSpan& span);

  std::string file_;
  std::string text_;
  Json value_;
  JsonSpan span_;
  std::vector<Diagnostic> diagnostics_;
  std::set<std::pair<size_t, std::string>> said_;
};

}  // namespace ordeal
