#include <fmt/format.h>

#include "core/bytes.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

void write_place_and_hint(Page& page, const Diagnostic& diagnostic) {
  if (diagnostic.line > 0)
    page.line(fmt::format("  --> {}:{}:{}", diagnostic.file, diagnostic.line, diagnostic.column));
  // Only the start of a very long line is kept.
  if (diagnostic.line == 0 || diagnostic.column > count_characters(diagnostic.source_line) + 1) {
    if (!diagnostic.hint.empty()) page.paragraph("  ", diagnostic.hint);
    return;
  }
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

}  // namespace

std::string diagnostics_to_terminal(const std::vector<Diagnostic>& diagnostics, bool colour) {
  Page page(colour);
  for (const Diagnostic& diagnostic : diagnostics) {
    page.gap();
    page.line("error: " + std::string(first_characters(diagnostic.message, 400)), Page::Style::red);
    write_place_and_hint(page, diagnostic);
  }
  if (diagnostics.size() > 1) {
    page.gap();
    page.line(count_of(diagnostics.size(), "error"));
  }
  return page.text();
}

std::string warning_to_terminal(const Diagnostic& warning, bool colour) {
  Page page(colour);
  page.line("warning: " + std::string(first_characters(warning.message, 400)), Page::Style::yellow);
  write_place_and_hint(page, warning);
  page.gap();
  return page.text();
}

}  // namespace ordeal
