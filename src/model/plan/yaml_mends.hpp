#pragma once

#include <map>
#include <optional>
#include <string>

namespace ordeal {

// YAML text in which the few places are written over that libfyaml 0.7 takes otherwise than other readers do. Every
// offset stays what it was. Each place shows only as the text is parsed, so after a mend it is parsed again.
class MendedYaml {
 public:
  explicit MendedYaml(std::string text) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }
  // What the scalar at this offset stands for, if it was written over.
  std::optional<std::string> original_scalar(size_t offset) const;

  // Each gives whether it has mended anything.
  // The parser refuses a lone dash in brackets, as in [cat, -], and a comment with no space before it.
  bool mend_error(size_t offset, std::string_view message);
  // The parser takes the keys that follow an empty `|` for its text. `offset` is where it says that the text starts.
  bool mend_empty_block(size_t offset);

 private:
  void write_scalar(size_t offset, std::string original);

  std::string text_;
  std::map<size_t, std::string> scalars_;
};

}  // namespace ordeal
