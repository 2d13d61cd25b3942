#include "report/summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "plan/template.hpp"
#include "report/wording.hpp"

namespace ordeal {

std::string describe_run(const Result& result) {
  std::string found;
  if (const size_t groups = group_findings(result.findings).size(); groups > 0) {
    found = count_of(result.findings.size(), "finding") +
            (groups < result.findings.size() ? " in " + count_of(groups, "group") : "") + "; ";
  }
  return fmt::format("{}{}, {}, {:.1f} s{}{}", found, count_of(result.tally.stories, "story", "stories"),
                     count_of(result.tally.events, "event"), result.seconds,
                     result.seed ? fmt::format(", seed {}", *result.seed) : "",
                     result.interrupted ? ", interrupted" : "");
}

std::string describe_performance(const Performance& performance) {
  std::vector<std::string> limits;
  if (performance.max_slowdown) limits.push_back(fmt::format("{}x", *performance.max_slowdown));
  if (performance.max_seconds) limits.push_back(fmt::format("{} s", *performance.max_seconds));
  return fmt::format("{} budget ({}): new takes {:.2f}x as long; medians of {} samples, old {:.4f} s, new {:.4f} s",
                     performance.within_budget ? "within" : "over", fmt::join(limits, ", "), performance.slowdown,
                     performance.samples.new_side.size(), performance.seconds.old_side, performance.seconds.new_side);
}

std::string replay_command(const Finding& finding) {
  return finding.story_file.empty() ? "" : "ordeal replay " + shell_quote(finding.story_file);
}

bool judges_goals(const Result& result) { return !result.shard || result.shard->count == 1; }

std::vector<std::string> doubts_from_unconfirmed(const Result& result) {
  constexpr size_t too_often = 3;
  std::vector<std::string> doubts;
  for (const Finding& finding : result.unconfirmed) {
    if (finding.count < too_often) continue;
    doubts.push_back(fmt::format("{} stories showed a mismatch at {} that fresh processes did not reproduce",
                                 finding.count, finding.mismatch.general_path));
  }
  return doubts;
}

Interval reproduction_interval(size_t attempted, size_t reproduced) {
  if (attempted == 0) return {};
  constexpr double z = 1.959964;
  const auto all = static_cast<double>(attempted);
  const auto hits = static_cast<double>(std::min(reproduced, attempted));
  const double middle = (hits + z * z / 2) / (all + z * z);
  const double reach = z * std::sqrt(hits * (all - hits) / all + z * z / 4) / (all + z * z);
  return {reproduced == 0 ? 0 : middle - reach, reproduced >= attempted ? 1 : middle + reach};
}

std::string describe_interval(size_t attempted, size_t reproduced) {
  const Interval interval = reproduction_interval(attempted, reproduced);
  // Rounded outwards, so that many attempts never read as certainty.
  return fmt::format("{:.0f}% to {:.0f}%", std::floor(100 * interval.low), std::ceil(100 * interval.high));
}

std::vector<const Finding*> findings_of(const Result& result, const Replayed& replayed) {
  std::vector<const Finding*> shown;
  for (const Finding& finding : result.findings) {
    // An interface mismatch is listed once, however many stories meet it.
    const bool is_shared = finding.contract == Contract::interface && finding.id == replayed.id;
    if (finding.story_file == replayed.story_file || (is_shared && replayed.reproduced > 0)) shown.push_back(&finding);
  }
  return shown;
}

}  // namespace ordeal
