#include "judge/excuses.hpp"

#include <fmt/format.h>

namespace ordeal {

std::string acceptance_id(const AcceptRule& rule) {
  const Selector& where = rule.where;
  return where.in.empty() ? where.text : fmt::format("{} in {}", where.text, fmt::join(where.in, ", "));
}

std::optional<Excuse> find_known(const KnownDifferences& known, const Events& events, const Mismatch& mismatch) {
  for (const KnownDifference& difference : known) {
    if (!difference.covers(mismatch, events)) continue;
    const auto kind = difference.accepted ? Excuse::Kind::accepted_finding : Excuse::Kind::known;
    return Excuse{kind, difference.id, {}, mismatch};
  }
  return std::nullopt;
}

std::optional<Excuse> find_excuse(const Plan& plan, const KnownDifferences& known, const Story& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input) {
  if (mismatch.cannot_be_judged) return Excuse{Excuse::Kind::cannot_be_judged, mismatch.signature.text(), {}, mismatch};
  // An `expect` says in so many words what this story must show.
  if (!mismatch.side.empty()) return std::nullopt;
  for (const AcceptRule& rule : plan.accept) {
    if (rule.where.at.covers(mismatch.path) && applies_to(rule.where, step, input))
      return Excuse{Excuse::Kind::accepted_rule, acceptance_id(rule), rule.why, mismatch};
  }
  if (auto excuse = find_known(known, so_far.events, mismatch)) return excuse;
  if (std::ranges::count(so_far.known, mismatch.signature) > 0)
    return Excuse{.kind = Excuse::Kind::named_by_story, .mismatch = mismatch};
  return std::nullopt;
}

}  // namespace ordeal
