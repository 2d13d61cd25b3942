#include "compare/noise.hpp"

namespace ordeal {

std::vector<std::pair<const Step*, const Step*>> steps_in_common(const Recording& first, const Recording& second) {
  std::vector<std::pair<const Step*, const Step*>> pairs;
  for (const Step& step : first.steps) {
    const auto other = std::ranges::lower_bound(second.steps, step.position, {}, &Step::position);
    if (other != second.steps.end() && other->position == step.position && !step.skipped && !other->skipped)
      pairs.emplace_back(&step, &*other);
  }
  return pairs;
}

bool may_be_on_its_way(const Plan& plan, const Step& first, const Step& second, const Path& path) {
  if (first.waited_out && second.waited_out) return false;
  const auto settles = [&](const Probe& probe) {
    return probe.settle > Duration::zero() && starts_with(path, probe.at);
  };
  return ((first.has_late_effects || second.has_late_effects) && path.front() == PathStep("effects")) ||
         std::ranges::any_of(plan.probes, settles);
}

std::vector<Mismatch> find_variations(const Plan& plan, const Rules& learned, const Recording& first,
                                      const Recording& second) {
  Comparer comparer(plan, learned, first.vars, {first.masks.old_side, second.masks.old_side});
  std::vector<Mismatch> variations;
  for (const auto& [mine, theirs] : steps_in_common(first, second)) {
    for (Mismatch& variation : comparer.compare_runs(*mine, *theirs)) {
      if (!variation.cannot_be_judged && !may_be_on_its_way(plan, *mine, *theirs, variation.path))
        variations.push_back(std::move(variation));
    }
  }
  return variations;
}

bool variation_explains(const Mismatch& variation, const Mismatch& mismatch) {
  if (variation.position != mismatch.position) return false;
  if (variation.decisive && variation.observed_in() == Contract::outcome) return true;
  if (variation.decisive && starts_with(mismatch.path, Path(variation.path.begin(), variation.path.end() - 1)))
    return true;
  // That old's value varies does not excuse new for having none, or one of another type.
  const bool type_differs = mismatch.side.empty() && !mismatch.differs_in_value_only();
  return starts_with(mismatch.path, variation.path) && !(type_differs && variation.differs_in_value_only());
}

}  // namespace ordeal
