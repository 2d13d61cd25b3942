#pragma once

#include "core/observation.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// What the placeholders in a story stand for on one side: what its replies have yielded, and the plan's secrets.
class Yields {
 public:
  explicit Yields(const Masks& secrets) : secrets_(&secrets) {}

  // Runs the call's `yields`. What the event had yielded before is replaced.
  void take(const Call& call, const Event& event, const Json& input);

  // The value that a reference stands for; null if it has none. `kind` is what its argument asks for.
  const Json* find(const Json& reference, const std::string& kind) const;
  // Kind, then values; null if that event yielded nothing.
  const Json* of_event(const Json& id) const;
  // Kind, then the latest value that this user has been given. Nobody is given anything to keep.
  const Json& last(const User& user = first_user) const;
  const Masks& secrets() const { return *secrets_; }

 private:
  const Masks* secrets_;
  std::map<std::string, Json> by_event_;
  std::map<User, Json> last_;
};

struct ResolvedArguments {
  Json args;
  std::vector<std::string> unresolved;  // the names of arguments that hold a reference with no value
};

ResolvedArguments resolve_references(const Schema& arguments, const Json& args, const Yields& yields);

}  // namespace ordeal
