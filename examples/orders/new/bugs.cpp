#include "new/bugs.h"

#include <map>
#include <sstream>
#include <stdexcept>

namespace orders {

Bugs parse_bugs(const std::string& list) {
  Bugs bugs;
  const std::map<std::string, bool*> switches{
      {"undocumented_cancel", &bugs.undocumented_cancel},
      {"cancel_twice", &bugs.cancel_twice},
      {"no_restock", &bugs.no_restock},
      {"double_charge", &bugs.double_charge},
      {"unsaved_payment", &bugs.unsaved_payment},
      {"stuck_timeout", &bugs.stuck_timeout},
  };
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "all") {
      for (const auto& [known, on] : switches) *on = true;
    } else if (switches.contains(name)) {
      *switches.at(name) = true;
    } else if (name == "ignores_full_disk") {
      bugs.ignores_full_disk = true;
    } else if (name != "none") {
      throw std::runtime_error("no planted bug is called " + name);
    }
  }
  return bugs;
}

}  // namespace orders
