#include "faults/kind.hpp"

// One line here, and one file that defines NAME_fault(), add a kind.
#define ORDEAL_FAULT_KINDS(KIND) \
  KIND(crash)                    \
  KIND(stop)                     \
  KIND(pause)                    \
  KIND(upgrade)                  \
  KIND(timeout)                  \
  KIND(lose_reply)               \
  KIND(reset)                    \
  KIND(refuse)                   \
  KIND(delay)                    \
  KIND(status)                   \
  KIND(sql_error)                \
  KIND(corrupt)                  \
  KIND(truncate)                 \
  KIND(custom)                   \
  KIND(damage)                   \
  KIND(disk_full)                \
  KIND(io_error)                 \
  KIND(power_loss)               \
  KIND(crash_during)             \
  KIND(clock)                    \
  KIND(disconnect)

namespace ordeal {

#define ORDEAL_DECLARE_KIND(name) FaultKind name##_fault();
ORDEAL_FAULT_KINDS(ORDEAL_DECLARE_KIND)

namespace {

const std::vector<FaultKind>& all_fault_kinds() {
#define ORDEAL_MAKE_KIND(name) name##_fault(),
  static const std::vector<FaultKind> kinds{ORDEAL_FAULT_KINDS(ORDEAL_MAKE_KIND)};
  return kinds;
}

}  // namespace

const FaultKind* find_fault_kind(std::string_view name) {
  const auto found = std::ranges::find(all_fault_kinds(), name, &FaultKind::name);
  return found == all_fault_kinds().end() ? nullptr : &*found;
}

std::vector<std::string> fault_kind_names() {
  std::vector<std::string> names;
  for (const FaultKind& kind : all_fault_kinds()) names.push_back(kind.name);
  return names;
}

}  // namespace ordeal
