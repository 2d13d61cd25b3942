// When faults come and go. A fault pays when an operation meets it, and again when that operation is retried.

#include <cmath>

#include "core/bytes.hpp"
#include "search/generator.hpp"

namespace ordeal {

std::optional<Event> Generator::choose_fault(const Situation& situation, const std::function<bool(const Fault&)>& fits,
                                             uint64_t target, double eagerness) {
  const ActiveFaults& active = situation.active_faults();
  // It needs room for its clear and for an operation after that.
  if (room() < active.faults().size() + 3) return std::nullopt;
  std::vector<double> weights;
  double keenest = 0;
  for (const Fault* fault : faults_) {
    const Knowledge::Record& record = knowledge_.record(mix(stable_hash(fault->name), target));
    // Once the cheap ground has been covered, a restart in a new spot is worth its cost in any story.
    const bool is_affordable = !fault->kind->silences || may_restart_ || (record.tried == 0 && most_successes_ > 400);
    weights.push_back(is_affordable && active.can_start(*fault) && fits(*fault)
                          ? fault->weight * record.promise() * (0.1 + 1 / std::sqrt(1 + record.tried))
                          : 0);
    keenest = std::max(keenest, weights.back());
  }
  const size_t chosen = dice_.chance(eagerness * keenest) ? dice_.weighted(weights) : weights.size();
  auto event = chosen < faults_.size() ? draw_event(*faults_[chosen], Event::Kind::fault, situation) : std::nullopt;
  if (event) fault_target_ = target;
  return event;
}

std::optional<Event> Generator::retry_victim(const Situation& situation) {
  std::optional<Event> victim = std::exchange(victim_, std::nullopt);
  return victim && settings_.techniques.aim && is_allowed(*victim, situation) ? victim : std::nullopt;
}

std::optional<Event> Generator::while_calm(const Situation& situation) {
  if (auto retry = retry_victim(situation); retry && dice_.chance(0.8)) return retry;
  const bool after_operation = latest_ != nullptr && latest_->is_operation();
  if (!plan_.waits.empty() && after_operation && dice_.chance(0.05)) return Event::pause_for(dice_.one_of(plan_.waits));
  // Doing a thing again is how limits are reached and idempotence is tested.
  if (settings_.techniques.depth && after_operation && dice_.chance(collection_size_ > 4 ? 0.3 : 0.03) &&
      is_allowed(*latest_, situation)) {
    return *latest_;
  }

  // Every fault gets its turn early, so that even a short run has tried it.
  if (after_operation && !has_had_fault_ && dice_.chance(0.3)) {
    const auto is_untried = [&](const Fault& fault) {
      return !fault.kind->offline && knowledge_.record(stable_hash(fault.name)).tried == 0;
    };
    if (auto fault = choose_fault(situation, is_untried, 0)) {
      if (!plan_.find_fault(fault->name)->silences_side()) planned_.push_back(*latest_);
      return fault;
    }
  }

  const bool aims = settings_.techniques.aim;
  const bool just_wrote = after_operation && written_.size() <= situation.experiences().size() &&
                          situation.experiences()[written_.size() - 1].changed_state;
  if (aims && just_wrote) {
    const auto takes_down = [](const Fault& fault) {
      return fault.kind->target == FaultKind::Target::process && !fault.kind->offline;
    };
    if (auto fault = choose_fault(situation, takes_down, contexts_.back().name, 0.06 * fault_rate_)) return fault;
  }
  // Restarts are slow and aimed ones come often enough; what no aim reaches comes by chance alone.
  if (dice_.chance((aims ? 0.05 : 0.1) * fault_rate_)) {
    const bool any_kind = !aims || dice_.chance(0.2);
    const auto fits = [&](const Fault& fault) { return any_kind || fault.kind->target != FaultKind::Target::process; };
    const auto is_for_side = [](const Fault& fault) { return fault.kind->target == FaultKind::Target::side; };
    auto fault =
        any_kind || dice_.chance(0.3) ? choose_fault(situation, fits, 0) : choose_fault(situation, is_for_side, 0);
    if (fault) return fault;
  }

  auto operation = choose_operation(situation);
  if (auto first = operation ? begin_junction(*operation, situation) : std::nullopt) return first;
  if (!operation || !aims || faults_.empty()) return operation;
  const std::vector<std::string>& links = links_called_by(*operation);
  const auto is_in_its_way = [&](const Fault& fault) {
    return std::ranges::find_first_of(fault.links, links) != fault.links.end();
  };
  auto fault = links.empty() ? std::nullopt
                             : choose_fault(situation, is_in_its_way, stable_hash(operation->name), 0.5 * fault_rate_);
  if (!fault) return operation;
  planned_.push_back(std::move(*operation));
  return fault;
}

std::optional<Event> Generator::while_silenced(const Situation& situation) {
  if (operations_since_fault_ == 0) {
    if (auto damage = dice_.chance(0.4) ? choose_fault(
                                              situation, [](const Fault& fault) { return fault.kind->offline; }, 1)
                                        : std::nullopt) {
      return damage;
    }
  }
  if (!plan_.waits.empty() && dice_.chance(0.1)) return Event::pause_for(dice_.one_of(plan_.waits));
  return dice_.chance(0.12) ? choose_operation(situation) : std::nullopt;
}

std::optional<Event> Generator::while_troubled(const Situation& situation) {
  const Fault& fault = *situation.active_faults().faults().back();
  const std::string* link = settings_.techniques.aim && !fault.links.empty() ? &dice_.one_of(fault.links) : nullptr;
  const bool just_started = latest_ != nullptr && latest_->kind == Event::Kind::fault;
  const bool just_restarted = latest_ != nullptr && latest_->kind == Event::Kind::clear;
  if (just_started && victim_ && settings_.techniques.aim && is_allowed(*victim_, situation) && dice_.chance(0.8))
    return victim_;
  if (just_started || !victim_) {
    // A fault of the side itself may leave its mark with no operation at all.
    const double give_up = operations_since_fault_ > 0 ? 0.35 : fault.links.empty() ? 0.2 : 0;
    return dice_.chance(give_up) ? std::nullopt : choose_operation(situation, link);
  }

  const uint64_t target = mix(mix(stable_hash(victim_->name), victim_calls_), stable_hash(fault.name));
  const auto restarts = [](const Fault& other) { return other.kind->silences; };
  // A restart between a failed call and its retry loses whatever was kept only in memory.
  const bool has_failed =
      !situation.experiences().empty() && latest_->is_operation() && !situation.experiences().back().succeeded;
  if (auto restart = has_failed ? choose_fault(situation, restarts, target, 0.5) : std::nullopt) return restart;
  std::optional<Event> event;
  switch (dice_.weighted(
      {just_restarted ? 30.0 : 3.5, 1.7, 2.5, may_restart_ ? 2.0 : 0, 0.8, plan_.waits.empty() ? 0 : 0.4})) {
    case 0: return std::nullopt;
    case 1: event = is_allowed(*victim_, situation) ? victim_ : std::nullopt; break;
    case 2:
      event = choose_fault(
          situation, [](const Fault& other) { return other.kind->target != FaultKind::Target::process; }, target);
      break;
    case 3: event = choose_fault(situation, restarts, target); break;
    case 4: event = choose_operation(situation, link); break;
    default: event = Event::pause_for(dice_.one_of(plan_.waits));
  }
  return event;
}

}  // namespace ordeal
