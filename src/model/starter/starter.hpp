#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/role.hpp"
#include "openapi/import.hpp"

namespace ordeal {

struct StarterRequest {
  std::string driver = "http";
  PerSide<std::string> commands;                        // for `sh -c`; empty where none was given
  std::string home = ".";                               // where those were typed, relative to the plan's folder
  std::function<bool(const std::string& path)> exists;  // relative to there
  bool yaml = false;
  std::optional<openapi::Import> import;  // for the http driver
};

struct Starter {
  std::string text;
  std::vector<std::string> to_do;  // what the user must still put in, as sentences
};

// A commented plan. Throws BadInput.
Starter make_starter(const StarterRequest& request);

}  // namespace ordeal
