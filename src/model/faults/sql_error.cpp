#include "core/json_text.hpp"
#include "faults/kind.hpp"

namespace ordeal {

// The database raises the error itself. One that the link made up would leave the transaction healthy.
FaultKind sql_error_fault() {
  const auto start = [](Levers& levers, const Json& settings) {
    const Json* code = member(settings, "code");
    return start_link_trouble(levers, settings, {.sql_state = code != nullptr ? to_plain_text(*code) : "XX000"});
  };
  return link_fault_kind("sql_error", start, {{"code", FaultSetting::Type::sql_state}});
}

}  // namespace ordeal
