#include <fmt/format.h>

#include "core/json_text.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

void write_side_of_exchange(Page& page, const char* side, const Json& seen, bool is_operation) {
  constexpr size_t most_lines = 12;
  const auto write = [&](std::string_view verb, const std::string& text) {
    page.paragraph(fmt::format("    {} {:<8}", side, verb), text, Page::Style::plain, most_lines);
  };
  for (const Json& request : member_or_null(seen, "requests"))
    write("gets", request.is_string() ? string_of(request) : to_spaced_text(request));
  for (const auto& [link, calls] : member_or_null(seen, "calls").items()) {
    for (const Json& call : calls) write("calls", fmt::format("{}: {}", link, to_spaced_text(call)));
  }
  const Json& reply = member_or_null(seen, "reply");
  if (is_operation || !reply.empty()) write("replies", to_spaced_text(reply));
  if (is_operation) write("takes", describe_seconds(to_double(member_or_null(seen, "seconds"))));
}

}  // namespace

void write_trace(Page& page, const Replayed& replayed) {
  page.gap();
  page.line("trace of " + replayed.story_file, Page::Style::bold);
  for (const Json& exchange : replayed.trace) {
    const Json& event = member_or_null(exchange, "event");
    const Json& step = member_or_null(exchange, "step");
    page.paragraph(step == 0 ? "setup  " : fmt::format("{:>2}  ", to_text(step)),
                   describe_event(event) + (exchange.contains("skipped") ? " (skipped)" : ""), Page::Style::bold);
    for (const Role role : both_roles) {
      if (const Json* seen = member(exchange, role_name(role)))
        write_side_of_exchange(page, role_name(role), *seen, event.contains("op"));
    }
  }
}

}  // namespace ordeal
