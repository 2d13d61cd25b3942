#pragma once

#include "starter/starter.hpp"

namespace ordeal {

// Throws BadInput for a template that no plan would take.
void check_command(const std::string& command, Role role);

// A command as the user typed it, made fit to be a side's `run`.
std::string fit_command(const std::string& command, const StarterRequest& request);

// The folder that the commands were typed in, as a template.
std::string home_template(const StarterRequest& request);

}  // namespace ordeal
