#pragma once

#include <set>

#include "core/role.hpp"
#include "openapi/version.hpp"

namespace ordeal::openapi {

// Rewrites parts of two documents so that they are equal wherever they mean the same. New takes on old's order and
// names. Where old has a `$ref`, both keep it, and what each has there is set aside as a pair. So recursion ends, and
// a schema is compared once however many operations use it.
class Aligner {
 public:
  using Nodes = PerSide<const Json*>;
  struct Pair {
    std::string reference;  // old's
    Nodes nodes;
    bool has_one_name = false;
    Place place = Place::keywords;
  };

  explicit Aligner(Nodes documents);

  // Throws Unusable if references cross so that the result would be far larger than the documents.
  PerSide<Json> align(Nodes nodes, Place place);
  void set_aside(Pair pair);

  PerSide<Version> versions;
  std::deque<Pair> pairs;  // aligning one may add more
  PerSide<std::set<const Json*>> reached;

 private:
  Nodes unfold(Nodes nodes);
  PerSide<Json> align_objects(Nodes objects, Place place);
  std::optional<Json> common_value(Nodes objects, Place place, const std::string& key);
  bool pair_references(const PerSide<Json>& references, Place place);
  PerSide<Json> align_lists(Nodes lists, Place place);

  std::set<std::pair<const Json*, const Json*>> met_;
  std::set<std::pair<const Json*, std::string>> met_as_text_;
  size_t allowance_ = 100'000;
  int depth_ = 0;
};

}  // namespace ordeal::openapi
