#pragma once

#include <optional>
#include <string>

#include "core/json.hpp"

namespace ordeal {

// Why there was no reply.
enum class Failure { timeout, reset, malformed, exited, down, start };

const char* failure_name(Failure failure);

// How a request ended, as its driver states it: a success, a refusal, or no reply at all.
class Outcome {
 public:
  // A plain success.
  Outcome() = default;

  // The service answered, and said no. `kind` is the error's type.
  static Outcome refusal(std::string kind);
  static Outcome of_status(int status);
  static Outcome of_exit(int exit);
  static Outcome of_failure(Failure failure);

  bool is_success() const { return is_success_; }
  bool is_failure() const { return failure_.has_value(); }
  bool is(Failure failure) const { return failure_ == failure; }
  // The side's process is not there to answer.
  bool shows_side_down() const { return is(Failure::start) || is(Failure::exited) || is(Failure::down); }

  // In a word or two, for people and for signatures: "200", "timeout", "exit 1", "WRONGTYPE", "ok".
  const std::string& kind() const { return kind_; }

 private:
  Outcome(bool is_success, std::string kind, std::optional<Failure> failure = std::nullopt)
      : is_success_(is_success), failure_(failure), kind_(std::move(kind)) {}

  bool is_success_ = true;
  std::optional<Failure> failure_;
  std::string kind_ = "ok";
};

// A stored result keeps only the kind of each outcome.
bool is_success_kind(const std::string& kind);

// Whether a value is written as a failure is: {"failure": WHY}, and then the status and headers if an HTTP reply got
// that far. This is for values that no driver vouches for, such as an `expect` or what a `view` has made.
bool is_written_as_failure(const Json& value);

}  // namespace ordeal
