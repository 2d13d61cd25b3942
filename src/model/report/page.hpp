#pragma once

#include <string>

namespace ordeal {

// Terminal text, 80 columns wide. Whatever is written through it has its control bytes escaped.
class Page {
 public:
  enum class Style { plain, bold, red, green, yellow, faint };
  static constexpr size_t width = 80;

  explicit Page(bool colour) : colour_(colour) {}

  // Never wrapped: for what is laid out already, or is there to be copied.
  void line(std::string_view text = {}, Style style = Style::plain);
  // Wrapped at spaces, under `lead`, for at most so many lines.
  void paragraph(std::string_view lead, std::string_view text, Style style = Style::plain, size_t most_lines = 40);
  // One empty line, unless there is one or the page is empty.
  void gap();

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

// Cut with an ellipsis, or filled with spaces, to so many characters.
std::string fit(std::string_view text, size_t width);

}  // namespace ordeal
