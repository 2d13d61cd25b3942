#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// The command tree as plain values. Completion and the man page are written from it, so that neither can drift.
namespace ordeal::cli {

// A flag, or an argument, which has no `names`.
struct Parameter {
  enum class Takes { nothing, text, file, folder, choice };

  std::vector<std::string> names;
  std::string placeholder;
  std::string help;
  Takes takes = Takes::nothing;
  std::vector<std::string> choices;
  bool required = false;
  bool repeats = false;
};

struct Outline {
  std::string name;
  std::string help;
  std::string footer;
  std::vector<Parameter> arguments;
  std::vector<Parameter> flags;
  std::vector<Outline> commands;
};

// What a parameter takes is read from its type's name: FILE, DIR, or choices as in `old|new`.
// Where that is too long for --help, `option_text` is shown in its place.
Outline outline_of(const CLI::App& app);

}  // namespace ordeal::cli
