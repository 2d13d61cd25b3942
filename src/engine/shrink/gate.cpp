#include "shrink/gate.hpp"

#include "core/json_text.hpp"
#include "plan/slices.hpp"

namespace ordeal {
namespace {

std::string story_key(const Events& events) { return to_text(events_to_json(events)); }

// Ids and references may be renumbered without the event being another.
bool same_event(Json left, Json right) {
  for (Json* event : {&left, &right}) {
    if (event->is_object()) event->erase("id");
    visit_values(*event, [](Json& value) {
      if (referenced_id(value) != nullptr) value = "$ref";
    });
  }
  return same_value(left, right);
}

}  // namespace

const Verdict* Trials::verdict(const std::vector<Events>& candidates, size_t at) {
  const std::string key = story_key(candidates[at]);
  if (!verdicts_.contains(key) && !ran_out_) {
    std::vector<Events> batch;
    std::vector<std::string> keys;
    for (size_t next = at; next < candidates.size() && batch.size() < width_; ++next) {
      std::string next_key = story_key(candidates[next]);
      if (verdicts_.contains(next_key) || std::ranges::count(keys, next_key) > 0) continue;
      batch.push_back(candidates[next]);
      keys.push_back(std::move(next_key));
    }
    std::vector<Verdict> verdicts = replayer_(batch);
    replays_ += verdicts.size();
    ran_out_ = verdicts.size() < batch.size();
    for (size_t done = 0; done < verdicts.size(); ++done) verdicts_[keys[done]].verdict = std::move(verdicts[done]);
  }
  const auto found = verdicts_.find(key);
  if (found == verdicts_.end()) return nullptr;
  if (!std::exchange(found->second.asked, true)) ++asked_;
  return &found->second.verdict;
}

Gate::Gate(const Plan& plan, Trials& trials, Goal goal, const Events& events, const Verdict& verdict)
    : plan_(&plan), trials_(&trials), goal_(goal) {
  take(events, verdict);
}

bool Gate::meets_goal(const Verdict& verdict) const {
  if (!verdict.mismatch || goal_ == Goal::any) return verdict.mismatch.has_value();
  const Mismatch& wanted = *verdict_.mismatch;
  return verdict.mismatch->signature == wanted.signature &&
         (goal_ != Goal::exact ||
          (verdict.mismatch->same_values(wanted) && same_event(verdict.mismatch->event, wanted.event)));
}

std::optional<size_t> Gate::find_fitting(const std::vector<Events>& candidates, size_t from) {
  for (size_t at = from; at < candidates.size() && trials_->asked() < budget; ++at) {
    if (held_.contains(story_key(candidates[at]))) continue;
    const Verdict* verdict = trials_->verdict(candidates, at);
    if (verdict == nullptr) break;
    if (meets_goal(*verdict)) return at;
  }
  return std::nullopt;
}

std::optional<size_t> Gate::offer(const std::vector<Events>& candidates) {
  const auto at = find_fitting(candidates, 0);
  if (at) take(candidates[*at], *trials_->verdict(candidates, *at));
  return at;
}

std::optional<Gate> Gate::branch(const std::vector<Events>& candidates, size_t& at) {
  const auto found = find_fitting(candidates, at);
  if (!found) return std::nullopt;
  at = *found + 1;
  Gate other(*plan_, *trials_, goal_, candidates[*found], *trials_->verdict(candidates, *found));
  other.budget = budget;
  return other;
}

void Gate::adopt(const Gate& branch) { take(branch.events_, branch.verdict_); }

void Gate::take(const Events& events, const Verdict& verdict) {
  held_.insert(story_key(events));
  // What follows the mismatch, and what was skipped, played no part.
  const Events played(events.begin(), events.begin() + static_cast<ptrdiff_t>(std::min(verdict.played, events.size())));
  std::vector<bool> keep(played.size(), true);
  for (const size_t at : verdict.skipped) keep[at] = at + 1 == played.size();
  events_ = keep_events(*plan_, played, keep);
  verdict_ = {verdict.mismatch, events_.size(), {}, verdict.numbers};
  held_.insert(story_key(events_));
  ++acceptances_;
  if (on_better) on_better(events_);
}

}  // namespace ordeal
