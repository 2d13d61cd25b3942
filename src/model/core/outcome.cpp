#include "core/outcome.hpp"

#include <array>

namespace ordeal {

const char* failure_name(Failure failure) {
  constexpr std::array<const char*, 6> names{"timeout", "reset", "malformed", "exited", "down", "start"};
  return names.at(static_cast<size_t>(failure));
}

Outcome Outcome::refusal(std::string kind) { return {false, std::move(kind)}; }

Outcome Outcome::of_status(int status) {
  constexpr int first_error_status = 400;
  return {status < first_error_status, std::to_string(status)};
}

Outcome Outcome::of_exit(int exit) { return {exit == 0, "exit " + std::to_string(exit)}; }

Outcome Outcome::of_failure(Failure failure) { return {false, failure_name(failure), failure}; }

bool is_success_kind(const std::string& kind) {
  return kind == "ok" || kind == "exit 0" || (kind.size() == 3 && kind[0] >= '1' && kind[0] <= '3');
}

bool is_written_as_failure(const Json& value) {
  return member_or_null(value, "failure").is_string() &&
         (value.size() == 1 ||
          (value.begin().key() == "failure" && value.contains("status") && value.contains("headers")));
}

}  // namespace ordeal
