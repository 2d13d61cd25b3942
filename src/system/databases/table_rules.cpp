#include "databases/table_rules.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "core/diagnostic.hpp"
#include "drivers/driver.hpp"
#include "plan/rule.hpp"

namespace ordeal {
namespace {

// A row that a migration or `init` has written keeps its time for as long as the side is used again.
const WallTime start_of_this_run = std::chrono::floor<std::chrono::seconds>(WallTime::clock::now());

}  // namespace

SourceRules rules_for_tables(const Path& at, const std::vector<ColumnMeaning>& columns) {
  Json list = Json::array({{{"at", format_path(at) + ".*"}, {"unordered", true}}});
  for (const auto& [table, column, numbers_of] : columns) {
    Json& rule = list.emplace_back(object_of("at", format_path(at) + format_key(table) + "[]" + format_key(column)));
    if (numbers_of.empty()) {
      rule["varies"] = {{"as", "time"}, {"within", Envelope::least_slack_of_clock}, {"range", {0, 0}}};
    } else {
      rule.update({{"alias", numbers_of}, {"keep_type", true}});
    }
  }
  auto rules = std::make_shared<Rules>(rules_from_json(list));
  for (Rule& rule : *rules) {
    rule.is_built_in = true;
    if (rule.envelope) {
      auto envelope = std::make_shared<Envelope>(*rule.envelope);
      envelope->start_up_since = to_seconds(start_of_this_run.time_since_epoch());
      rule.envelope = std::move(envelope);
    }
    // So that it is never taken for an envelope that was learned at the same place.
    rule.name.insert(0, "catalogue\n");
  }
  return rules;
}

bool is_left_out(const std::string& table, const std::vector<std::string>& except) {
  return std::ranges::any_of(except, [&](const std::string& glob) {
    return fnmatch(glob.c_str(), table.c_str(), 0) == 0 || fnmatch(glob.c_str(), ("public." + table).c_str(), 0) == 0;
  });
}

void check_size_of_state(size_t bytes, const std::string& table) {
  if (bytes <= max_reply_bytes) return;
  throw MachineryError(
      fmt::format("the table `{}` takes the state past the limit of {} MiB; leave it out with `except`", table,
                  max_reply_bytes >> 20U));
}

}  // namespace ordeal
