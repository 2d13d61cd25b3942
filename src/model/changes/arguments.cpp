#include "changes/arguments.hpp"

namespace ordeal {
namespace {

constexpr size_t most_items_with_sites = 3;

void add_sites(const ArgumentSite& site, std::vector<ArgumentSite>& sites) {
  const Schema& schema = *site.schema;
  if (schema.kind == Schema::Kind::from || schema.kind == Schema::Kind::pick) return;
  if (site.value && referenced_id(*site.value) != nullptr) return;
  if (!site.at.empty()) sites.push_back(site);
  if (!site.value) return;
  const auto add_part = [&](PathStep step, const Schema& declared, const Json* value, bool is_optional) {
    ArgumentSite part{site.step, site.at, value != nullptr ? &declared.narrowed_to(*value) : &declared.resolved(),
                      is_optional};
    part.at.push_back(std::move(step));
    if (value != nullptr) part.value = *value;
    add_sites(part, sites);
  };
  for (const Schema::Property& property : schema.properties)
    add_part(property.name, *property.schema, member(*site.value, property.name), !property.required);
  if (schema.kind != Schema::Kind::array || !site.value->is_array()) return;
  for (size_t at = 0; at < std::min(site.value->size(), most_items_with_sites) && schema.item(at) != nullptr; ++at)
    add_part(at, *schema.item(at), &(*site.value)[at], false);
}

}  // namespace

std::vector<ArgumentSite> argument_sites(const Plan& plan, const Events& events) {
  std::vector<ArgumentSite> sites;
  for (size_t at = 0; at < events.size(); ++at) {
    if (const Choice* choice = plan.find_choice(events[at]))
      add_sites({.step = at + 1, .schema = choice->args, .value = events[at].args}, sites);
  }
  return sites;
}

std::vector<ArgumentSite> twins_of(const ArgumentSite& site, const std::vector<ArgumentSite>& sites) {
  std::vector<ArgumentSite> twins;
  std::ranges::copy_if(sites, std::back_inserter(twins), [&](const ArgumentSite& other) {
    return other.at == site.at &&
           (other.value && site.value ? same_value(*other.value, *site.value) : !other.value && !site.value);
  });
  return twins;
}

Events with_argument(Events events, const std::vector<ArgumentSite>& sites, const std::optional<Json>& value) {
  for (const ArgumentSite& site : sites) {
    Json& holder = *find_at(events[site.step - 1].args, std::span(site.at).first(site.at.size() - 1));
    if (const auto* index = std::get_if<size_t>(&site.at.back())) {
      holder[*index] = value.value();
    } else if (value) {
      holder[std::get<std::string>(site.at.back())] = *value;
    } else {
      holder.erase(std::get<std::string>(site.at.back()));
    }
  }
  return events;
}

}  // namespace ordeal
