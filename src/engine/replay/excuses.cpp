#include "replay/excuses.hpp"

namespace ordeal {

std::optional<Excuse> find_excuse(const Plan& plan, const std::vector<KnownDifference>& known, const Story& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input) {
  // An `expect` says in so many words what this story must show.
  if (!mismatch.side.empty()) return std::nullopt;
  for (size_t at = 0; at < plan.accept.size(); ++at) {
    const Selector& where = plan.accept[at].where;
    if (where.at.covers(mismatch.path) &&
        where.applies(step.event.name, [&]() -> const QueryInput& { return input.get(); })) {
      return Excuse{Excuse::Kind::accepted_rule, std::to_string(at), mismatch};
    }
  }
  for (const KnownDifference& difference : known) {
    if (!difference.covers(mismatch, so_far.events)) continue;
    return Excuse{difference.accepted ? Excuse::Kind::accepted_finding : Excuse::Kind::known, difference.id, mismatch};
  }
  if (std::ranges::count(so_far.known, mismatch.signature) > 0)
    return Excuse{Excuse::Kind::named_by_story, {}, mismatch};
  return std::nullopt;
}

}  // namespace ordeal
