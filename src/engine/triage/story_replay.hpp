#pragma once

#include "triage/investigate.hpp"

namespace ordeal {

// What `replay` makes of one story: a row of its table, and the fate of whatever the story shows.
class StoryReplay {
 public:
  struct Settings {
    std::string file;
    std::optional<Role> only;
    bool interface_only = false;  // in place of the story's events
    std::string flags;            // what the file does not say of how it was run
    bool trace = false;           // `--trace`
  };

  StoryReplay(Context& context, Ledger& ledger, const Story& story, Settings settings);

  // Most stories pass, and the attempts of those can all be in flight at once. None if it has a stored mismatch.
  std::vector<RunRequest> first_attempts() const;
  // `traces` are of those attempts.
  Replayed judge(std::vector<Trace> traces);

 private:
  Confirmation confirm_if_needed(std::vector<Trace>& traces);
  bool explain_as_consequence(const Confirmation& confirmation);
  void judge_absence(const Confirmation& confirmation);
  Finding make_shown_finding(const Confirmation& confirmation);
  void give_up(const std::string& remark);

  Context& context_;
  Ledger& ledger_;
  Settings settings_;
  Inquiry inquiry_;
  std::optional<Mismatch> recorded_;
  Replayed row_;
};

}  // namespace ordeal
