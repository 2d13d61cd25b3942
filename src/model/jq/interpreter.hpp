#pragma once

#include <memory>
#include <optional>
#include <string>

#include "jq/values.hpp"

namespace ordeal {

// libjq itself. It may abort or never return, so only a helper process makes one.
class JqInterpreter {
 public:
  JqInterpreter() = default;
  JqInterpreter(const JqInterpreter&) = delete;
  JqInterpreter& operator=(const JqInterpreter&) = delete;
  ~JqInterpreter() { jv_free(input_); }

  // Gives the mistake; empty if there is none.
  std::string compile(const std::string& text);
  void set_input(const Json& input);
  // The list of results. Empty if the expression raised an error.
  std::optional<Json> run(const std::string& text);

 private:
  struct Teardown {
    void operator()(jq_state* program) const { jq_teardown(&program); }
  };

  void take_question(jv question);

  std::map<std::string, std::unique_ptr<jq_state, Teardown>> programs_;
  JqValues values_;
  jv input_ = jv_null();
  std::optional<Json> answer_;  // to the question that the running program has asked
};

}  // namespace ordeal
