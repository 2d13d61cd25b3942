// Disk faults. A story that has one runs slower from its start, so that is settled first, and then one does come.

#include "search/generator.hpp"

namespace ordeal {
namespace {

bool is_disk_fault(const Fault* fault) { return fault->kind->on_disk; }

}  // namespace

void Generator::choose_disk_faults() {
  if (std::ranges::none_of(faults_, is_disk_fault)) return;
  watches_disks_ = settings_.disk_faults && settings_.length >= 3 &&
                   (std::ranges::all_of(faults_, is_disk_fault) ||
                    (settings_.featured != nullptr && is_disk_fault(settings_.featured)) || dice_.chance(0.7));
  if (!watches_disks_) std::erase_if(faults_, is_disk_fault);
  if (watches_disks_) disk_fault_at_ = std::min(script_.size(), room() / 2) + dice_.below(room() / 3 + 1);
}

std::optional<Event> Generator::steer_disk_fault(const Situation& situation) {
  const Fault* started =
      latest_ != nullptr && latest_->kind == Event::Kind::fault ? plan_.find_fault(latest_->name) : nullptr;
  if (started != nullptr && is_disk_fault(started)) {
    disk_fault_at_.reset();
    const bool needs_write = started->kind->interrupts || (!started->kind->silences && dice_.chance(0.7));
    if (needs_write && script_.size() == 0 && room() > situation.active_faults().faults().size())
      return choose_writing_operation(situation);
  }
  if (!disk_fault_at_ || written_.size() < *disk_fault_at_ || situation.has_ended() ||
      situation.active_faults().silence_side())
    return std::nullopt;
  auto event = choose_fault(situation, [](const Fault& fault) { return is_disk_fault(&fault); }, 0);
  if (event) script_.clear();
  return event;
}

std::optional<Event> Generator::choose_writing_operation(const Situation& situation) {
  constexpr size_t most_candidates = 4;
  std::vector<Event> candidates;
  std::vector<double> weights;
  while (candidates.size() < most_candidates) {
    auto event = choose_operation(situation);
    if (!event) break;
    const EventContext around = histories_.circumstances_of(*plan_.find_operation(event->name), *event);
    const Knowledge::Record& record = knowledge_.record(around.name);
    weights.push_back((record.changed_state + 0.5) / (record.tried + 1));
    candidates.push_back(std::move(*event));
  }
  const size_t chosen = dice_.weighted(weights);
  return chosen < candidates.size() ? std::optional(std::move(candidates[chosen])) : std::nullopt;
}

}  // namespace ordeal
