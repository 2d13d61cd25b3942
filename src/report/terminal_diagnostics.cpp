#include <fmt/format.h>

#include "core/bytes.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"

namespace ordeal {

std::string diagnostics_to_terminal(const std::vector<Diagnostic>& diagnostics, bool colour) {
  Page page(colour);
  for (const Diagnostic& diagnostic : diagnostics) {
    page.gap();
    page.line("error: " + std::string(first_characters(diagnostic.message, 400)), Page::Style::red);
    if (diagnostic.line == 0) {
      if (!diagnostic.hint.empty()) page.paragraph("  ", diagnostic.hint);
      continue;
    }
    page.line(fmt::format("  --> {}:{}:{}", diagnostic.file, diagnostic.line, diagnostic.column));
    // A long line is shown from a little before the place.
    constexpr size_t shown = 72;
    constexpr size_t before = 30;
    const size_t skipped =
        diagnostic.column + std::min(diagnostic.width, before) > shown ? diagnostic.column - before : 0;
    std::string source = diagnostic.source_line.substr(first_characters(diagnostic.source_line, skipped).size());
    std::ranges::replace(source, '\t', ' ');
    const size_t column = diagnostic.column - 1 - skipped;
    const std::string number = std::to_string(diagnostic.line);
    page.line(fmt::format("{:>2} | {}", number, fit(source, shown)));
    const std::string margin = std::string(std::max<size_t>(number.size(), 2), ' ') + " | ";
    const std::string marks =
        std::string(column, ' ') +
        std::string(std::clamp<size_t>(diagnostic.width, 1, shown - std::min(column, shown - 1)), '^');
    const bool hint_fits = margin.size() + marks.size() + 1 + diagnostic.hint.size() <= Page::width;
    page.line(margin + marks + (hint_fits ? " " + diagnostic.hint : ""), Page::Style::yellow);
    if (!hint_fits) page.paragraph(margin, diagnostic.hint, Page::Style::yellow);
  }
  if (diagnostics.size() > 1) {
    page.gap();
    page.line(count_of(diagnostics.size(), "error"));
  }
  return page.text();
}

}  // namespace ordeal
