#pragma once

#include "store/files.hpp"
#include "triage/rule_book.hpp"

// PLAN_STEM.accepted.json: the findings that a team has said are intended, each with its story.
namespace ordeal {

fs::path accepted_file(const fs::path& plan_file);
std::vector<AcceptedFinding> read_accepted(const Plan& plan);

struct AcceptRequest {
  std::string plan_file;
  // Each is a story file, a finding's folder, or the id of a finding, of a group or of an entry that is there already.
  std::vector<std::string> findings;
  std::string why;
  std::string out;  // where to look for ids; empty: .ordeal/PLAN_NAME
};

struct NewlyAccepted {
  std::string id;
  std::vector<std::string> covers;  // in plain words
  bool is_guessed = false;          // its story was never tried with other arguments
};

// It writes all of them or none.
std::vector<NewlyAccepted> accept_findings(const AcceptRequest& request);

fs::path default_out(const Plan& plan);

}  // namespace ordeal
