#pragma once

#include "compare/step.hpp"
#include "search/situation.hpp"

namespace ordeal {

// The things that a `where` may ask about, each as old has last shown it.
//
// A thing is an object that has the yielded value under the key at which it was first seen, or under `id`. A long id
// settles which object is meant. A short one, such as 1, may be that of a row in every table, so the object must also
// be in the reply to an event about that thing, or under a key that is named after its kind, or look like it.
class Things {
 public:
  explicit Things(const Plan& plan);

  // Each offer of a step is added before the step is taken in.
  void add(const Offer& offer, const Json& observation);
  void take_in(const Event& event, const Json& observation);
  bool holds_of(const Offer& offer, const Query& condition) const;

 private:
  struct Thing {
    Offer offer;
    std::string id_key;
    Json shown = Json::object();
    mutable std::map<const Query*, bool> answers;  // while `shown` stays as it is
  };
  // Where in an observation an object stands.
  struct Whereabouts {
    std::string_view key;          // the nearest one
    const Event* about = nullptr;  // the event, if the object is in its reply
  };

  void look_through(const Json& value, const Whereabouts& around);
  static bool is_shown_by(const Thing& thing, const Json& object, const Whereabouts& around);

  std::set<std::string> kinds_;
  std::vector<Thing> things_;
};

}  // namespace ordeal
