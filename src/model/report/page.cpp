#include "report/page.hpp"

#include "core/bytes.hpp"
#include "report/wording.hpp"

namespace ordeal {

void Page::line(std::string_view text, Style style) {
  constexpr std::array<const char*, 6> codes{"", "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[33m", "\x1b[2m"};
  const bool styled = colour_ && style != Style::plain;
  if (styled) text_ += codes.at(static_cast<size_t>(style));
  text_ += printable(text.substr(0, text.find_last_not_of(' ') + 1));
  text_ += styled ? "\x1b[0m\n" : "\n";
}

void Page::paragraph(std::string_view lead, std::string_view text, Style style, size_t most_lines) {
  const std::string safe = printable(first_characters(text, (most_lines + 1) * width), true);
  const size_t indent = count_characters(lead);
  const size_t room = width - std::min(indent, width / 2);
  std::string start(lead);
  std::string_view rest = safe;
  do {
    std::string_view part = first_characters(rest, room);
    if (const size_t newline = part.find('\n'); newline != std::string_view::npos) {
      part = part.substr(0, newline);
    } else if (const size_t space = part.rfind(' '); part.size() < rest.size() && rest[part.size()] != ' ' &&
                                                     space != std::string_view::npos && space > room / 3) {
      part = part.substr(0, space);
    }
    rest.remove_prefix(part.size());
    if (rest.starts_with(' ') || rest.starts_with('\n')) rest.remove_prefix(1);
    const bool is_cut = --most_lines == 0 && !rest.empty();
    line(start + (is_cut ? std::string(first_characters(part, room - 3)) + "..." : std::string(part)), style);
    start.assign(indent, ' ');
  } while (!rest.empty() && most_lines > 0);
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

std::string fit(std::string_view text, size_t width) {
  const std::string safe = printable(first_characters(text, width + 1));
  const size_t length = count_characters(safe);
  if (length <= width) return safe + std::string(width - length, ' ');
  return std::string(first_characters(safe, width - 3)) + "...";
}

}  // namespace ordeal
