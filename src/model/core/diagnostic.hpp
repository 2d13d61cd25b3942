#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace ordeal {

// One thing wrong with what the user wrote, and where. `line` is 0 when there is no place in a file.
struct Diagnostic {
  std::string message;
  std::string hint;
  std::string file;
  size_t line = 0;
  size_t column = 0;
  size_t width = 0;
  std::string source_line;
};

// Bad usage, plan or story: exit 2.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(std::vector<Diagnostic> all) : std::runtime_error(all.at(0).message), diagnostics(std::move(all)) {}
  explicit BadInput(std::string message, std::string hint = {})
      : BadInput(std::vector<Diagnostic>{{.message = std::move(message), .hint = std::move(hint)}}) {}

  std::vector<Diagnostic> diagnostics;
};

// Thrown by a wait, on the thread's own stack, once its job has been told to give up its story.
struct Aborted {};

// ordeal itself could not do its job. This is never a service's outcome: it makes the run inconclusive.
class MachineryError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "did you mean `x`?" for the nearest name; else the names, if they are few.
std::string suggest_name(std::string_view given, std::span<const std::string> names);

}  // namespace ordeal
