#pragma once

#include "plan/plan.hpp"

namespace ordeal {

// One place in a story where an argument could be other than it is.
struct ArgumentSite {
  size_t step = 0;  // from 1
  Path at;
  const Schema* schema = nullptr;
  bool is_optional = false;
  std::optional<Json> value;  // empty if it is left out
};

// Lists come with their first items, and objects with their members. References and what is picked are no sites.
std::vector<ArgumentSite> argument_sites(const Plan& plan, const Events& events);

// Those that have its name and its value, itself too. They are most likely about one thing, and so change together.
std::vector<ArgumentSite> twins_of(const ArgumentSite& site, const std::vector<ArgumentSite>& sites);

Events with_argument(Events events, const std::vector<ArgumentSite>& sites, const std::optional<Json>& value);

}  // namespace ordeal
