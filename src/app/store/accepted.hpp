#pragma once

#include "store/files.hpp"
#include "triage/rule_book.hpp"

// PLAN_STEM.accepted.json: the findings that a team has said are intended, each with its story.
namespace ordeal {

fs::path accepted_file(const fs::path& plan_file);
std::vector<AcceptedFinding> read_accepted(const Plan& plan);

// `finding` is a story file, a finding's folder, or an id to look for under `out`. Gives its id.
std::string accept_finding(const std::string& plan_file, const std::string& finding, const std::string& why,
                           const std::string& out);

fs::path default_out(const Plan& plan);

}  // namespace ordeal
