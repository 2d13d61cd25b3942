#pragma once

#include <map>
#include <optional>

#include "core/diagnostic.hpp"

namespace ordeal {

struct EnvFile {
  std::map<std::string, std::string> variables;
  std::optional<Diagnostic> mistake;  // reading stops at the first
};

// `NAME=value` lines, as Compose and the dotenv libraries read them. `file` is for the messages.
EnvFile read_env_file(const std::string& file, std::string_view bytes);

}  // namespace ordeal
