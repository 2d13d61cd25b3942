#pragma once

#include <string>
#include <vector>

namespace ordeal {

// One step through a YAML document. Aliases are not followed, so a list of these is never larger than its text.
struct YamlToken {
  enum class Kind { null, plain, quoted, alias, list, map, end };

  Kind kind = Kind::null;
  size_t offset = 0;
  std::string text;   // of a scalar
  size_t target = 0;  // the index of the token that an alias stands for
};

struct YamlError {
  size_t offset = 0;
  std::string message;
  std::string hint;
};

// Throws YamlError. libfyaml's own tree would take several times the memory, and set no limit to it.
std::vector<YamlToken> read_yaml_tokens(const std::string& text);

}  // namespace ordeal
