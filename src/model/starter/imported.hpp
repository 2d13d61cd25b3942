#pragma once

#include "openapi/import.hpp"
#include "starter/models.hpp"

namespace ordeal {

// Puts what a document gives in place of the HTTP model's samples, and adds what is left for the user to `to_do`.
void apply_import(const openapi::Import& import, StarterModel& model, std::vector<std::string>& to_do);

}  // namespace ordeal
