#pragma once

#include "campaign/files.hpp"
#include "replay/excuses.hpp"

// PLAN_STEM.accepted.json: the findings that a team has said are intended, each with its story.
namespace ordeal {

struct AcceptedFinding {
  std::string id;
  std::string why;
  std::optional<Story> story;  // empty if it no longer fits the plan
};

fs::path accepted_file(const fs::path& plan_file);
std::vector<AcceptedFinding> read_accepted(const Plan& plan);

// `finding` is a story file, a finding's folder, or an id to look for under `out`. Gives its id.
std::string accept_finding(const std::string& plan_file, const std::string& finding, const std::string& why,
                           const std::string& out);

// What a saved finding's story excuses: its mismatch, and those that merely come with it.
std::vector<KnownDifference> differences_of(const std::string& id, const Story& story, bool accepted);

fs::path default_out(const Plan& plan);

}  // namespace ordeal
