#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

// What queries run on. It is written out for libjq once, however many of them look at it.
class QueryInput {
 public:
  // `value` must outlive it.
  explicit QueryInput(const Json& value) : value_(value) {}
  QueryInput(const QueryInput&) = delete;
  QueryInput& operator=(const QueryInput&) = delete;
  ~QueryInput() = default;

  const Json& json() const { return value_; }

 private:
  friend class Query;
  const Json& value_;
  mutable std::string text_;
  mutable uint64_t id_ = 0;
};

// A jq expression. It is safe to share between threads.
class Query {
 public:
  static std::optional<Query> compile(const std::string& text, std::string& error);

  // Empty if the expression raised an error. Throws MachineryError if it runs out of time or memory.
  std::optional<std::vector<Json>> run(const QueryInput& input) const;
  // Whether any result is neither false nor null. An error counts as no.
  bool holds(const QueryInput& input) const;
  // One value: the only result, null for none, or a list of several. Empty on an error.
  std::optional<Json> project(const Json& value) const;

  const std::string& text() const;

 private:
  std::optional<std::vector<Json>> ask_libjq(const std::string& expression, const QueryInput& input) const;

  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace ordeal
