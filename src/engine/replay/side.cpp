#include "replay/side.hpp"

#include <fmt/format.h>

namespace ordeal {

std::string StartFailure::describe() const {
  std::string text = fmt::format("{} did not start: {}\ncommand: {}", what, reason, command);
  return log.empty() ? text : text + "\nits last output:\n" + log;
}

}  // namespace ordeal
