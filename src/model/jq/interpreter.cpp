#include "jq/interpreter.hpp"

#include <re2/re2.h>

#include "core/json_text.hpp"
#include "os/helper.hpp"

namespace ordeal {
namespace {

constexpr size_t most_query_results = 100'000;

// Builtins that would lose digits or errors are defined again, in terms of their old selves. libjq has no way to add a
// function in C, so these ask their question through `debug`, and get the answer from `input`.
// "\(…)" and "@csv" are calls of `format`.
constexpr std::string_view mended_builtins =
    R"jq(def _ask($what; $value): ["ordeal asks", $what, ., $value] | debug | input; )jq"
    R"jq(def _write(f): f as $text | _ask("write"; $text); )jq"
    R"jq(def _read(f): f as $value | _ask("read"; null) | if length == 1 then .[0] else $value end; )jq"
    R"jq(def _fromjson: fromjson; def fromjson: _read(_fromjson); )jq"
    R"jq(def _tonumber: tonumber; def tonumber: _read(_tonumber); )jq"
    R"jq(def _tojson: tojson; def tojson: _write(_tojson); )jq"
    R"jq(def _tostring: tostring; def tostring: if type == "string" then . else _write(_tostring) end; )jq"
    R"jq(def _join($by): join($by); def join($by): _write(_join($by)); )jq"
    R"jq(def _format($kind): format($kind); def format($kind): )jq"
    R"jq(if $kind == "json" or $kind == "csv" or $kind == "tsv" or $kind == "sh" then _write(_format($kind)) )jq"
    R"jq(else tostring | _format($kind) end; )jq";
// libjq 1.6 takes an error whose value is null for no result at all.
constexpr std::string_view mended_error =
    R"jq(def _error($why): error($why); def error($why): _error(if $why == null then "null (null)" else $why end); )jq"
    R"jq(def error: error(.); )jq";

// Each definition costs time to compile, so they come only where they may be used. All are on the first line.
std::string with_mended_builtins(const std::string& text) {
  static const RE2 directives(R"((?s)((?:(?:\s|#[^\n]*\n)*(?:module|import|include)\b[^;]*;)*))");
  static const RE2 may_lose_digits(R"(json|tonumber|tostring|join|format|@|\\\()");
  std::string head;
  re2::StringPiece rest(text);
  RE2::Consume(&rest, directives, &head);
  if (RE2::PartialMatch(text, may_lose_digits)) head += mended_builtins;
  if (text.find("error") != std::string::npos) head += mended_error;
  return head.append(rest.data(), rest.size());
}

void keep_first_jq_error(void* error, jv message) {
  static const RE2 noise(R"(^jq: error: | \(Unix shell quoting issues\?\)| at <top-level>(?s:.*))");
  auto& text = *static_cast<std::string*>(error);
  const Json said = JqValues().from_jv(message);
  if (!text.empty() || !said.is_string()) return;
  text = string_of(said);
  RE2::GlobalReplace(&text, noise, "");
}

}  // namespace

std::string JqInterpreter::compile(const std::string& text) {
  if (programs_.contains(text)) return {};
  std::unique_ptr<jq_state, Teardown> owned(jq_init());
  jq_state* program = owned.get();
  if (program == nullptr) end_helper_out_of_memory();
  jq_set_nomem_handler(program, [](void* /*data*/) { end_helper_out_of_memory(); }, nullptr);
  std::string error;
  jq_set_error_cb(program, keep_first_jq_error, &error);
  jq_set_attr(program, jv_string("JQ_LIBRARY_PATH"), jv_array());
  jq_set_attr(program, jv_string("JQ_ORIGIN"), jv_string("."));
  jq_set_attr(program, jv_string("PROGRAM_ORIGIN"), jv_string("."));
  if (jq_compile(program, with_mended_builtins(text).c_str()) == 0)
    return error.empty() ? "it does not compile" : error;

  jq_set_error_cb(program, [](void* /*data*/, jv message) { jv_free(message); }, nullptr);
  jq_set_debug_cb(
      program, [](void* self, jv question) { static_cast<JqInterpreter*>(self)->take_question(question); }, this);
  jq_set_input_cb(
      program,
      [](jq_state* /*program*/, void* data) {
        auto& self = *static_cast<JqInterpreter*>(data);
        const std::optional<Json> answer = std::exchange(self.answer_, std::nullopt);
        return answer ? self.values_.to_jv(*answer) : jv_invalid();
      },
      this);
  programs_.emplace(text, std::move(owned));
  return {};
}

void JqInterpreter::take_question(jv question) {
  constexpr size_t parts = 4;
  const Json asked = values_.from_jv(question);
  if (!asked.is_array() || asked.size() != parts || asked[0] != "ordeal asks") return;  // a user's own `debug`
  const Json& input = asked[2];
  if (asked[1] == "write") {
    answer_ = values_.with_real_digits(to_plain_text(asked[3]), input);
    return;
  }
  // libjq reads more than JSON, such as `nan`. Then its own value stands.
  answer_ = Json::array();
  if (auto exact = input.is_string() ? parse_json(string_of(input)) : std::nullopt)
    answer_->push_back(std::move(*exact));
}

void JqInterpreter::set_input(const Json& input) {
  values_ = {};
  jv_free(std::exchange(input_, values_.to_jv(input)));
}

std::optional<Json> JqInterpreter::run(const std::string& text) {
  if (!compile(text).empty()) return std::nullopt;
  jq_state* program = programs_.at(text).get();
  Json results = Json::array();
  jq_start(program, jv_copy(input_), 0);
  jv result = jq_next(program);
  for (; jv_is_valid(result) != 0 && results.size() < most_query_results; result = jq_next(program))
    results.push_back(values_.from_jv(result));
  const bool failed = jv_is_valid(result) != 0 || jv_invalid_has_msg(jv_copy(result)) != 0 || jq_halted(program) != 0;
  jv_free(result);
  // It lets go of what it holds. After a `halt`, libjq 1.6 would free the same message again at each start.
  if (jq_halted(program) != 0) {
    programs_.erase(text);
  } else {
    jq_start(program, jv_null(), 0);
  }
  return failed ? std::nullopt : std::optional<Json>(std::in_place, std::move(results));
}

}  // namespace ordeal
