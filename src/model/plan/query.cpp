#include "plan/query.hpp"

#include <re2/re2.h>

#include <cmath>
#include <map>
#include <mutex>

#include "core/path.hpp"

extern "C" {
#include <jq.h>
}

namespace ordeal {
namespace {

constexpr double largest_exact_double = 9007199254740992.0;
constexpr size_t most_query_results = 100'000;

// libjq holds numbers as doubles. Each integer that a double cannot hold gets a nearby double of its own,
// which is turned back into that integer on the way out.
using StandIns = std::map<double, Json>;

jv to_jv(const Json& value, StandIns& stand_ins) {
  if (value.is_boolean()) return jv_bool(value.get<bool>() ? 1 : 0);
  if (value.is_string()) return jv_string_sized(string_of(value).data(), static_cast<int>(string_of(value).size()));
  if (is_number(value)) {
    double number = to_double(value);
    if (value.is_number_float() || std::abs(number) < largest_exact_double) return jv_number(number);
    while (!same_value(stand_ins.try_emplace(number, value).first->second, value) && std::isfinite(number)) {
      number = std::nextafter(number, INFINITY);
    }
    return jv_number(number);
  }
  if (value.is_null()) return jv_null();
  jv converted = value.is_array() ? jv_array() : jv_object();
  for (auto item = value.begin(); item != value.end(); ++item) {
    const jv child = to_jv(*item, stand_ins);
    converted =
        value.is_array()
            ? jv_array_append(converted, child)
            : jv_object_set(converted, jv_string_sized(item.key().data(), static_cast<int>(item.key().size())), child);
  }
  return converted;
}

Json number_from_jv(double number, const StandIns& stand_ins) {
  if (const auto found = stand_ins.find(number); found != stand_ins.end() && !std::isnan(number)) return found->second;
  if (!std::isfinite(number)) return nullptr;
  const bool whole = number == std::floor(number) && std::abs(number) <= largest_exact_double;
  return whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

// Consumes `value`, as libjq's own functions do.
Json from_jv(jv value, const StandIns& stand_ins) {
  Json json;
  const jv_kind kind = jv_get_kind(value);
  if (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE) {
    json = kind == JV_KIND_TRUE;
  } else if (kind == JV_KIND_NUMBER) {
    json = number_from_jv(jv_number_value(value), stand_ins);
  } else if (kind == JV_KIND_STRING) {
    json = std::string(jv_string_value(value), static_cast<size_t>(jv_string_length_bytes(jv_copy(value))));
  } else if (kind == JV_KIND_ARRAY) {
    json = Json::array();
    const int length = jv_array_length(jv_copy(value));
    for (int at = 0; at < length; ++at) json.push_back(from_jv(jv_array_get(jv_copy(value), at), stand_ins));
  } else if (kind == JV_KIND_OBJECT) {
    json = Json::object();
    for (int at = jv_object_iter(value); jv_object_iter_valid(value, at) != 0; at = jv_object_iter_next(value, at)) {
      append_member(json, string_of(from_jv(jv_object_iter_key(value, at), stand_ins)),
                    from_jv(jv_object_iter_value(value, at), stand_ins));
    }
  }
  jv_free(value);
  return json;
}

void keep_first_jq_error(void* error, jv message) {
  static const RE2 noise(R"(^jq: error: | \(Unix shell quoting issues\?\)| at <top-level>(?s:.*))");
  auto& text = *static_cast<std::string*>(error);
  const Json said = from_jv(message, {});
  if (!text.empty() || !said.is_string()) return;
  text = string_of(said);
  RE2::GlobalReplace(&text, noise, "");
}

}  // namespace

struct QueryInput::Converted {
  StandIns stand_ins;
  jv value = jv_null();
};

QueryInput::QueryInput(const Json& value) : value_(value) {}

QueryInput::~QueryInput() {
  if (converted_) jv_free(converted_->value);
}

struct Query::Compiled {
  Compiled() = default;
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { jq_teardown(&program); }

  std::string text;
  std::optional<Path> plain_path;  // libjq takes 30 ms to compile even this
  std::mutex running;
  jq_state* program = nullptr;
};

std::optional<Query> Query::compile(const std::string& text, std::string& error) {
  static const RE2 plain(R"(\.|(\.[A-Za-z_]\w*(\[\d+\]|\["[^"\\]*"\])*)+)");
  static std::mutex compiling;
  static std::map<std::string, Query> compiled;
  if (text.find('\0') != std::string::npos) {
    error = "it holds a NUL, where libjq would stop reading";
    return std::nullopt;
  }
  const std::scoped_lock lock(compiling);
  if (const auto found = compiled.find(text); found != compiled.end()) return found->second;

  Query query;
  query.compiled_ = std::make_shared<Compiled>();
  query.compiled_->text = text;
  const auto pattern = RE2::FullMatch(text, plain) ? PathPattern::parse(text) : std::nullopt;
  if (pattern) {
    query.compiled_->plain_path = pattern->exact();
  } else {
    jq_state* program = query.compiled_->program = jq_init();
    jq_set_error_cb(program, keep_first_jq_error, &error);
    jq_set_attr(program, jv_string("JQ_LIBRARY_PATH"), jv_array());
    jq_set_attr(program, jv_string("JQ_ORIGIN"), jv_string("."));
    jq_set_attr(program, jv_string("PROGRAM_ORIGIN"), jv_string("."));
    if (jq_compile(program, text.c_str()) == 0) return std::nullopt;
    jq_set_error_cb(program, [](void* /*data*/, jv message) { jv_free(message); }, nullptr);
  }
  return compiled.emplace(text, query).first->second;
}

std::optional<std::vector<Json>> Query::run(const QueryInput& input) const {
  std::vector<Json> results;
  if (compiled_->plain_path) {
    const Json* found = &input.json();
    for (const PathStep& step : *compiled_->plain_path) {
      if (found == nullptr || found->is_null()) break;
      // As in libjq, it is an error to look into the wrong kind of value.
      if (std::holds_alternative<size_t>(step) ? !found->is_array() : !found->is_object()) return std::nullopt;
      found = find_at(*found, {&step, 1});
    }
    results.push_back(found != nullptr ? *found : Json());
    return results;
  }
  auto& converted = input.converted_;
  if (!converted) {
    converted = std::make_unique<QueryInput::Converted>();
    converted->value = to_jv(input.json(), converted->stand_ins);
  }
  const std::scoped_lock lock(compiled_->running);
  jq_start(compiled_->program, jv_copy(converted->value), 0);
  jv result = jq_next(compiled_->program);
  for (; jv_is_valid(result) != 0 && results.size() < most_query_results; result = jq_next(compiled_->program)) {
    results.push_back(from_jv(result, converted->stand_ins));
  }
  const bool failed = jv_is_valid(result) != 0 || jv_invalid_has_msg(jv_copy(result)) != 0;
  jv_free(result);
  // Reference counts are not atomic, so the program must let go of this thread's values before another runs it.
  jq_start(compiled_->program, jv_null(), 0);
  return failed ? std::nullopt : std::optional(std::move(results));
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
