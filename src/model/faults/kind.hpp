#pragma once

#include <string>
#include <vector>

#include "faults/levers.hpp"

namespace ordeal {

// One key that a kind of fault takes. The plan loader checks it, so a kind can read it without care.
struct FaultSetting {
  enum class Type { text, texts, bytes, flag, count, status, sql_state, duration, signed_duration, time, hook };

  std::string key;
  Type type = Type::text;
  bool required = false;
  std::vector<std::string> choices;

  // Empty if `value` will do.
  std::string problem_with(const Json& value) const;
};

struct FaultKind {
  enum class Target {
    process,  // needs a process that ordeal started; `link` aims it at a dependency's
    link,     // needs `link`; replaces any other link fault there
    side,
  };

  std::string name;
  Target target = Target::side;
  std::vector<FaultSetting> settings;
  // Both give the event's outcome. A kind without `clear` is over at once.
  Reply (*start)(Levers& levers, const Json& settings) = nullptr;
  Reply (*clear)(Levers& levers) = nullptr;

  bool silences = false;    // while it is on a side's own process, probes are skipped
  bool upgrades = false;    // at most once, and the new side runs old's program until it is cleared
  bool lingers = false;     // `wipe` cannot undo it, so the processes are not used again
  bool offline = false;     // it pays most while the process is down
  bool on_disk = false;     // a story that has it runs with its services' file calls trapped, from the start
  bool interrupts = false;  // it strikes inside the next operation, at the call that its argument `at` counts to
  bool moves_clock = false;
  bool suits_worker = false;  // `worker` can aim it at one of the side's workers

  bool is_instant() const { return clear == nullptr; }
};

const FaultKind* find_fault_kind(std::string_view name);
std::vector<std::string> fault_kind_names();

// What every kind of link fault shares: `match`, `after` and `times`, and how it is cleared.
FaultKind link_fault_kind(std::string name, Reply (*start)(Levers&, const Json&), std::vector<FaultSetting> more = {});
Reply start_link_trouble(Levers& levers, const Json& settings, const LinkTrouble& trouble);
Aim read_aim(const Json& settings);
std::vector<FaultSetting> aim_settings();

// The same for faults that make file calls fail.
FaultKind disk_trouble_kind(std::string name, Reply (*start)(Levers&, const Json&));

Reply restart_after_fault(Levers& levers);

}  // namespace ordeal
