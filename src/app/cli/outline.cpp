#include "cli/outline.hpp"

#include <sstream>

namespace ordeal::cli {
namespace {

Parameter parameter_of(const CLI::Option& option) {
  using Takes = Parameter::Takes;
  const std::string type = option.get_type_name();
  Parameter parameter{.placeholder = option.get_option_text().empty() ? type : option.get_option_text(),
                      .help = option.get_description(),
                      .required = option.get_required(),
                      .repeats = option.get_expected_max() > 1};
  for (const std::string& name : option.get_snames()) parameter.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) parameter.names.push_back("--" + name);
  if (option.get_positional()) parameter.placeholder = option.get_name(true);

  if (option.get_items_expected_max() == 0) {
    parameter.placeholder.clear();
  } else if (type.find('|') != std::string::npos) {
    parameter.takes = Takes::choice;
    std::istringstream list(type);
    for (std::string choice; std::getline(list, choice, '|');) parameter.choices.push_back(choice);
  } else if (type == "DIR") {
    parameter.takes = Takes::folder;
  } else {
    parameter.takes = type == "FILE" || option.get_positional() ? Takes::file : Takes::text;
  }
  return parameter;
}

}  // namespace

Outline outline_of(const CLI::App& app) {
  Outline outline{.name = app.get_name(), .help = app.get_description(), .footer = app.get_footer()};
  for (const CLI::Option* option : app.get_options())
    (option->get_positional() ? outline.arguments : outline.flags).push_back(parameter_of(*option));
  for (const CLI::App* command : app.get_subcommands({})) outline.commands.push_back(outline_of(*command));
  return outline;
}

}  // namespace ordeal::cli
