#pragma once

#include "core/result.hpp"

// What every kind of report says about a run as a whole.
namespace ordeal {

// "3 findings with 2 causes; 38 stories, 1210 events, 2.4 s, seed 7"
std::string describe_run(const Result& result);
// "within budget (1.5x): new takes 1.04x as long; …"
std::string describe_performance(const Performance& performance);
// "ordeal replay FILE"; empty if the story was not saved.
std::string replay_command(const Finding& finding);

// Whether that side's process had ended, or did not start, at the mismatch. Its log then says why.
bool has_exited(const Finding& finding, Role role);
// "start 1.2 s, search 50.0 s, …"; empty if no time was counted.
std::string describe_time(const Result& result);
// "pay 120 ms on old and 135 ms on new, …"; empty if no operation was timed.
std::string describe_slowest(const Tally& tally);

// The doubt of a search that a signal ended.
constexpr std::string_view stopped_early = "the run was stopped before its end";

// Why a search that exercised only this much is no pass.
std::vector<std::string> doubts_from_tally(const Tally& tally);
// Those of them that are about probes.
std::vector<std::string> doubts_from_probes(const Tally& tally);
// "never tried: a, b", "never succeeded: c" and so on, for what was idle.
std::vector<std::string> describe_idle(const Tally& tally);

// One for each mismatch that went unconfirmed too often to be chance.
std::vector<std::string> doubts_from_unconfirmed(const Result& result);

// Wilson's 95% interval for the chance that one attempt reproduces. Unlike the normal one, it holds at 0 and 100%.
struct Interval {
  double low = 0;
  double high = 1;
};
Interval reproduction_interval(size_t attempted, size_t reproduced);
// "56% to 100%"
std::string describe_interval(size_t attempted, size_t reproduced);

// The findings that replaying this story showed.
std::vector<const Finding*> findings_of(const Result& result, const Replayed& replayed);

}  // namespace ordeal
