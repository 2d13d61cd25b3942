#pragma once

#include "search/knowledge.hpp"
#include "search/situation.hpp"

namespace ordeal {

// Draws the arguments of one story, leaning towards what the story has used and seen.
class ArgumentSource {
 public:
  ArgumentSource(Dice& dice, const Knowledge& knowledge, bool use_sightings)
      : dice_(dice), knowledge_(knowledge), use_sightings_(use_sightings) {}

  // Empty if the schema needs something that the story does not offer yet.
  std::optional<Json> draw(const Schema& schema, const Situation& situation);
  // Takes note of arguments that were sent.
  void remember(const Schema& arguments, const Json& args);

 private:
  std::optional<Json> draw_at(const Schema& schema, size_t depth);
  std::optional<Json> draw_reference(const Schema& schema, size_t depth);
  std::optional<Json> draw_array(const Schema& schema, size_t depth);
  std::optional<Json> draw_object(const Schema& schema, size_t depth);
  std::optional<Json> draw_branch(const Schema& schema, size_t depth);
  std::optional<Json> draw_sighted(const Schema& schema);
  std::optional<Json> draw_themed(const Schema& schema);
  bool may_grow(const Schema& schema, size_t depth) const;

  Dice& dice_;
  const Knowledge& knowledge_;
  bool use_sightings_;
  const Situation* situation_ = nullptr;
  std::optional<Json> theme_;  // settled at the first number; null if the story has none
  size_t deepest_ = 0;
  size_t values_left_ = 0;
  std::map<const Schema*, std::vector<Json>> used_;
  std::vector<Json> used_strings_;
  std::vector<Json> touched_;  // the ids that were referred to, latest last
};

}  // namespace ordeal
