#pragma once

#include "plan/plan.hpp"
#include "search/experience.hpp"

namespace ordeal {

// Something that an earlier event yielded on old.
struct Offer {
  std::string kind;
  Json id;
  size_t index = 0;
  Json value;
  User user = first_user;

  Json reference(bool with_kind) const {
    Json json = make_reference(id);
    if (with_kind) json["kind"] = kind;
    if (index > 0) json["index"] = index;
    return json;
  }
};

// What the generator sees of a story in progress: old's side only.
class Situation {
 public:
  virtual ~Situation() = default;

  virtual const ActiveFaults& active_faults() const = 0;
  virtual const std::vector<Offer>& offers() const = 0;
  // One for each event so far.
  virtual const std::vector<Experience>& experiences() const = 0;
  // Whether `story.until` has held.
  virtual bool has_ended() const = 0;
  virtual bool holds(const Query& condition) const = 0;
  virtual std::vector<Json> picks(const Query& query) const = 0;
  // Whether the condition holds of the thing, as old has last shown it.
  virtual bool holds_of(const Offer& offer, const Query& condition) const = 0;
};

}  // namespace ordeal
