#pragma once

#include <string>
#include <unordered_map>

#include "core/json.hpp"

namespace ordeal {

// Builds an object from names that may come more than once. The values of such a name become a list.
class NamedValues {
 public:
  void add(const std::string& name, Json value, bool always_as_list = false) {
    const auto [found, is_new] = index_.try_emplace(name, groups_.size());
    Group& group = is_new ? groups_.emplace_back(name) : groups_[found->second];
    group.values.push_back(std::move(value));
    group.is_list = group.is_list || always_as_list || !is_new;
  }

  size_t names() const { return groups_.size(); }

  Json take() {
    Json object = Json::object();
    for (Group& group : groups_)
      append_member(object, std::move(group.name), std::move(group.is_list ? group.values : group.values.front()));
    return object;
  }

 private:
  struct Group {
    explicit Group(std::string own_name) : name(std::move(own_name)) {}

    std::string name;
    Json values = Json::array();
    bool is_list = false;
  };

  std::unordered_map<std::string, size_t> index_;
  std::vector<Group> groups_;
};

}  // namespace ordeal
