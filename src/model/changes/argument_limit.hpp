#pragma once

#include "core/path.hpp"
#include "plan/field.hpp"

namespace ordeal {

// What one argument, or one var of a world, must be for a change to show.
struct ArgumentLimit {
  size_t step = 0;  // of its event in the story; 0 for a var
  Path at;          // inside the arguments. An index stands for any item.
  bool or_absent = false;
  std::optional<Json> one_of;
  // Of a number, or of the length of a text or a list.
  std::optional<double> from;
  std::optional<double> to;
  std::string contains;

  bool admits(const Json& args) const;
  // "kind is "draft"". `example` is the value that the finding has, or null.
  std::string describe(const Json* example) const;
};

// The number itself, or the length.
double measure_of(const Json& value);

Json limit_to_json(const ArgumentLimit& limit);
ArgumentLimit read_limit(const Field& field);

}  // namespace ordeal
