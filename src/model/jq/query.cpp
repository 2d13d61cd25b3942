#include "jq/query.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <atomic>
#include <map>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "core/path.hpp"
#include "jq/interpreter.hpp"
#include "os/helper.hpp"

namespace ordeal {
namespace {

constexpr const char* jq_helper_name = "ordeal-jq";
constexpr const char* jq_helper_marker = "ORDEAL_JQ_HELPER";
// A task is one of these letters, and then the expression.
constexpr char compile_task = 'c';
constexpr char run_task = 'r';

// A task to compile is answered with the mistake, and one to run with the list of results. Otherwise the answer is
// empty.
__attribute__((constructor(102))) void become_jq_helper_if_asked() {
  if (std::getenv(jq_helper_marker) == nullptr) return;
  JqInterpreter interpreter;
  serve_as_helper(jq_helper_name, [&](std::string_view task, std::optional<std::string_view> input) {
    const std::string text(task.substr(1));
    if (task.front() == compile_task) return interpreter.compile(text);
    if (input) interpreter.set_input(parse_own_json(*input).value());
    const auto results = interpreter.run(text);
    return results ? to_text(*results) : std::string();
  });
}

Helpers& jq_helpers() {
  static Helpers helpers(jq_helper_name, jq_helper_marker);
  return helpers;
}

std::optional<std::vector<Json>> follow_plain_path(const Json& input, const Path& path) {
  const Json* found = &input;
  for (const PathStep& step : path) {
    if (found == nullptr || found->is_null()) break;
    // As in libjq, it is an error to look into the wrong kind of value.
    if (std::holds_alternative<size_t>(step) ? !found->is_array() : !found->is_object()) return std::nullopt;
    found = find_at(*found, {&step, 1});
  }
  return std::vector<Json>(1, found != nullptr ? *found : Json());
}

}  // namespace

struct Query::Compiled {
  std::string text;
  std::optional<Path> plain_path;  // libjq takes 30 ms to compile even this
  // Of `.a.b | REST`: only that part of the input need be handed to libjq, which then runs the rest.
  Path leading_path;
  std::string rest;
  // Once it has been given up, every later story would otherwise wait for it as long again.
  std::mutex mutex;
  std::string why_given_up;
};

std::optional<Query> Query::compile(const std::string& text, std::string& error) {
  static const RE2 plain(R"(\.|(\.[A-Za-z_]\w*(\[\d+\]|\["[^"\\]*"\])*)+)");
  if (text.find('\0') != std::string::npos) {
    error = "it holds a NUL, where libjq would stop reading";
    return std::nullopt;
  }
  Query query;
  query.compiled_ = std::make_shared<Compiled>();
  query.compiled_->text = text;
  if (const auto pattern = RE2::FullMatch(text, plain) ? PathPattern::parse(text) : std::nullopt) {
    query.compiled_->plain_path = pattern->exact();
    return query;
  }
  const Helpers::Answer answer = jq_helpers().ask({compile_task + text});
  error = answer.end == Helpers::Answer::End::answered ? answer.text : "libjq cannot compile it: " + answer.text;
  if (!error.empty()) return std::nullopt;
  static const RE2 piped(R"(\s*((?:\.[A-Za-z_]\w*){2,})\s*\|([^=](?s:.*)))");
  if (std::string path; RE2::FullMatch(text, piped, &path, &query.compiled_->rest))
    query.compiled_->leading_path = PathPattern::parse(path).value().exact().value();
  return query;
}

std::optional<std::vector<Json>> Query::run(const QueryInput& input) const {
  if (compiled_->plain_path) return follow_plain_path(input.json(), *compiled_->plain_path);
  if (compiled_->leading_path.empty()) return ask_libjq(text(), input);
  const auto part = follow_plain_path(input.json(), compiled_->leading_path);
  return part ? ask_libjq(compiled_->rest, QueryInput(part->front())) : std::nullopt;
}

std::optional<std::vector<Json>> Query::ask_libjq(const std::string& expression, const QueryInput& input) const {
  static std::atomic<uint64_t> inputs = 0;
  if (const std::scoped_lock lock(compiled_->mutex); !compiled_->why_given_up.empty())
    throw MachineryError(compiled_->why_given_up);
  if (input.id_ == 0) {
    input.id_ = ++inputs;
    input.text_ = to_text(input.json());
  }
  const Helpers::Answer answer = jq_helpers().ask({run_task + expression, input.text_, input.id_});
  // libjq aborts on some values, such as a date that is out of range, where it should raise an error.
  if (answer.end == Helpers::Answer::End::crashed) return std::nullopt;
  if (answer.end != Helpers::Answer::End::answered) {
    constexpr size_t longest_quoted = 200;
    const std::scoped_lock lock(compiled_->mutex);
    compiled_->why_given_up =
        fmt::format("the jq expression `{}` was given up: {}", first_characters(text(), longest_quoted), answer.text);
    throw MachineryError(compiled_->why_given_up);
  }
  auto results = parse_own_json(answer.text);
  return results ? std::optional(std::move(results->get_ref<Json::array_t&>())) : std::nullopt;
}

bool Query::holds(const QueryInput& input) const {
  const auto results = run(input);
  return results && std::ranges::any_of(*results, [](const Json& result) {
           return result.is_boolean() ? result.get<bool>() : !result.is_null();
         });
}

std::optional<Json> Query::project(const Json& value) const {
  auto results = run(QueryInput(value));
  if (!results) return std::nullopt;
  if (results->size() > 1) return Json(std::move(*results));
  return results->empty() ? Json() : std::move(results->front());
}

const std::string& Query::text() const { return compiled_->text; }

}  // namespace ordeal
