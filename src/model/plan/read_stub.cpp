#include <re2/re2.h>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

StubRoute::Answer read_stub_answer(PlanReading& reading, const Field& field) {
  field.expect_keys({"status", "headers", "body", "when", "once_per"});
  field["headers"].members();
  const Json& status = field["status"].json();
  static const RE2 status_text(R"((?s)\s*[2-5]\d\d(\D.*)?|.*\{\{.*)");
  if (status.is_string() ? !RE2::FullMatch(string_of(status), status_text) : field["status"].count(200, 200) > 599)
    field["status"].complain("no such HTTP status");

  std::vector<Template::Text> keys;
  std::vector<Template> parts;
  for (const std::string key : {"status", "headers", "body"}) {
    if (!field[key]) continue;
    keys.push_back({key});
    parts.push_back(reading.templates.read(
        field[key], {.escape = key == "headers" ? Escape::header : Escape::none, .of_stub = true}));
  }
  return {read_query(field["when"]), read_query(field["once_per"]),
          Template::of_object(std::move(keys), std::move(parts))};
}

}  // namespace

std::vector<StubRoute> read_stub(PlanReading& reading, const Field& field) {
  std::vector<StubRoute> routes;
  for (const Field& route : field.members()) {
    if (route.key() != "*" && route.key().find('/') == std::string::npos && !route.key().ends_with(" *")) {
      route.complain_of_key(R"(a route is "METHOD /path", "/path" or "*")");
    }
    std::vector<StubRoute::Answer>& answers = routes.emplace_back(route.key()).answers;
    for (const Field& answer : route.one_or_many()) {
      if (!answers.empty() && !answers.back().when)
        answer.complain("this answer is never given, since the one before it has no `when`");
      answers.push_back(read_stub_answer(reading, answer));
    }
    if (answers.empty()) route.complain("a route needs an answer");
  }
  // The most specific route answers, wherever it stands.
  std::ranges::stable_sort(routes, {}, [](const StubRoute& one) {
    return std::pair(one.route.find_first_of("*{") != std::string::npos, -std::ssize(one.route));
  });
  return routes;
}

}  // namespace ordeal
