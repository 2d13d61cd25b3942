#include "search/generator.hpp"

#include "core/bytes.hpp"
#include "plan/slices.hpp"

namespace ordeal {
namespace {

bool yields_kind(const Operation& operation, const std::string& kind) {
  return std::ranges::count(operation.calls.old_side.yields, kind, &Call::Yield::kind) > 0;
}

// Adds a maker for every kind that a chosen operation takes, since it could never run without one.
void add_makers(const Plan& plan, std::vector<const Operation*>& chosen, Dice& dice) {
  std::set<std::string> seen;
  for (size_t at = 0; at < chosen.size(); ++at) {
    for (const std::string& kind : chosen[at]->takes) {
      if (!seen.insert(kind).second) continue;
      std::vector<const Operation*> makers;
      for (const Operation& operation : plan.operations) {
        if (operation.weight > 0 && yields_kind(operation, kind) && !operation.takes.contains(kind))
          makers.push_back(&operation);
      }
      const bool has_one = std::ranges::find_first_of(chosen, makers) != chosen.end();
      if (!has_one && !makers.empty()) chosen.push_back(dice.one_of(makers));
    }
  }
}

}  // namespace

Generator::Generator(const Plan& plan, const StorySettings& settings, const Knowledge& knowledge, uint64_t seed)
    : plan_(plan),
      settings_(settings),
      knowledge_(knowledge),
      dice_(seed),
      arguments_(dice_, knowledge, settings.techniques.sightings),
      junctions_(plan, knowledge, dice_, settings.faults) {
  // Steering would keep a story from the end that `until` demands of it.
  if (plan.until) settings_.techniques.swarm = settings_.techniques.depth = settings_.techniques.corpus = false;
  const auto reading = knowledge_.lock();
  for (const Operation& operation : plan.operations) {
    most_successes_ = std::max(most_successes_, knowledge_.record(stable_hash(operation.name)).succeeded);
  }
  choose_swarm();
  if (settings_.featured != nullptr) make_room_for_featured();
  const auto keeps_fault = [&](const Fault& fault) {
    return fault_rate_ > 0 && !fault.sweeps && (!fault.kind->silences || (may_restart_ && !fault.kind->upgrades));
  };
  // Room is left for what is new. A story with junctions mostly builds what they need by itself.
  constexpr double share_of_junction_stories_from_corpus = 0.25;
  if (settings_.techniques.corpus && (!junctions_.is_on() || dice_.chance(share_of_junction_stories_from_corpus)))
    script_.open_with_corpus(knowledge_, settings_.length - settings_.length / 4, keeps_fault);
  choose_disk_faults();
  if (upgrade_ != nullptr) upgrade_at_ = std::min(script_.size(), room() / 2) + dice_.below(room() / 3 + 1);
}

void Generator::choose_swarm() {
  const bool swarm = settings_.techniques.swarm;
  // A large plan needs small subsets, or no two events of a story would have to do with each other.
  const double few = std::min(0.5, 8.0 / static_cast<double>(plan_.operations.size()));
  const double share =
      swarm ? std::array{1.0, 0.8, 0.5, few}.at(dice_.weighted({5, 3, 0.7, few < 0.3 ? 7.0 : 0.7})) : 1;
  for (const Operation& operation : plan_.operations) {
    if (operation.weight > 0 && dice_.chance(share)) operations_.push_back(&operation);
  }
  add_makers(plan_, operations_, dice_);
  for (const Operation* operation : operations_) {
    operation_weights_.push_back(operation->weight + (operation_weights_.empty() ? 0 : operation_weights_.back()));
  }
  collection_size_ = std::array{1.0, 2.0, 4.0, 1e9}.at(dice_.weighted({3, 4, 2, 1}));

  // A third of the stories stay calm throughout: most differences need no fault, and faults are slow.
  fault_rate_ = settings_.faults ? std::array{0.0, 0.5, 1.0, 2.0}.at(dice_.weighted({3, 2, 3, 2})) : 0;
  // Other faults would mostly cost a story with junctions its time.
  constexpr double share_with_other_faults = 0.15;
  if (junctions_.is_on() && !dice_.chance(share_with_other_faults)) fault_rate_ = 0;
  fault_rate_ *= std::clamp(40.0 / static_cast<double>(settings_.length), 1.0, 4.0);  // a short story gets as many
  const double fault_share = swarm && dice_.chance(0.6) ? 0.6 : 1;
  // A restart costs as much as hundreds of operations, so once there have been a few, most stories go without.
  double restarts = 0;
  for (const Fault& fault : plan_.faults) {
    if (fault.kind->silences) restarts += knowledge_.record(stable_hash(fault.name)).tried;
  }
  const bool has_other_faults = std::ranges::any_of(
      plan_.faults, [](const Fault& fault) { return fault.kind->target != FaultKind::Target::process; });
  may_restart_ =
      !settings_.techniques.aim || dice_.chance(std::max(has_other_faults ? 0.16 : 0.5, 1 / (1 + restarts / 3)));
  for (const Fault& fault : plan_.faults) {
    if (fault_rate_ == 0 || fault.weight == 0 || fault.sweeps) continue;
    // Restarts are rationed where they are chosen, so they need not be left out here.
    const bool is_rationed = fault.kind->silences && !fault.kind->upgrades;
    if (!is_rationed && !dice_.chance(fault.kind->upgrades && !may_restart_ ? 0 : fault_share)) continue;
    if (!fault.kind->upgrades) {
      faults_.push_back(&fault);
    } else if (settings_.length >= 3 && dice_.chance(std::min(0.4 * fault.weight, 0.9))) {
      upgrade_ = &fault;
    }
  }
}

void Generator::make_room_for_featured() {
  const Fault* featured = settings_.featured;
  if (featured->sweeps) {
    settings_.featured = nullptr;
    return junctions_.insist_on_sweeps();
  }
  fault_rate_ = std::max(fault_rate_, 1.0);
  may_restart_ = may_restart_ || featured->kind->silences;
  if (!featured->kind->upgrades && std::ranges::count(faults_, featured) == 0) faults_.push_back(featured);
  // An upgrade is placed when the story is set up, and needs no more care.
  if (featured->kind->upgrades && settings_.length >= 3) upgrade_ = featured;
  if (featured->kind->upgrades) settings_.featured = nullptr;
}

std::optional<Event> Generator::follow_schedule(const Situation& situation) {
  if (const Operation* opening = std::exchange(settings_.opening, nullptr))
    return draw_event(*opening, Event::Kind::operation, situation);

  // It comes after an operation that it could have hit, and which is then sent again; or halfway at the latest.
  const Fault* fault = settings_.featured;
  if (fault == nullptr || latest_ == nullptr || !latest_->is_operation() || !planned_.empty() ||
      !situation.active_faults().faults().empty() || situation.has_ended()) {
    return std::nullopt;
  }
  const Experience* last = situation.experiences().empty() ? nullptr : &situation.experiences().back();
  const auto is_on_its_link = [&](const std::string& call) {
    return std::ranges::count(fault->links, call.substr(0, call.find('\n'))) > 0;
  };
  const bool is_ripe = last != nullptr &&
                       (fault->links.empty() ? last->changed_state : std::ranges::any_of(last->calls, is_on_its_link));
  constexpr size_t least_room = 4;
  if (!is_ripe && room() > std::max(settings_.length / 2, least_room)) return std::nullopt;
  auto event = draw_event(*fault, Event::Kind::fault, situation);
  if (!event || !is_allowed(*event, situation)) return std::nullopt;
  if (!fault->silences_side()) planned_.push_back(*latest_);
  return event;
}

Needs Generator::needs() const {
  return {.upgrade = upgrade_ != nullptr,
          .watched_disks = watches_disks_,
          .restart = may_restart_ && std::ranges::any_of(faults_, &Fault::silences_side),
          .junctions = junctions_.is_on()};
}

Events Generator::sequel() const {
  Events events;
  for (const Event& event : planned_) {
    if (event.is_operation()) events.emplace_back(event).id = nullptr;
  }
  return events;
}

const Event* Generator::next(const Situation& situation) {
  const auto reading = knowledge_.lock();
  catch_up(situation);
  auto event = choose(situation);
  if (!event) return nullptr;
  emit(std::move(*event), situation);
  return latest_;
}

std::optional<Event> Generator::choose(const Situation& situation) {
  if (junction_ != 0) {
    Event second = std::move(planned_.front());
    planned_.pop_front();
    return second;
  }
  if (auto event = follow_schedule(situation)) return event;
  if (auto event = watches_disks_ ? steer_disk_fault(situation) : std::nullopt) return event;
  const ActiveFaults& active = situation.active_faults();
  // It needs room for itself, its clear, an operation, and a fault that the next event may start.
  if (upgrade_at_ &&
      (written_.size() >= *upgrade_at_ || situation.has_ended() || room() <= active.faults().size() + 4)) {
    if (active.silence_side()) return heal(situation);
    auto event = draw_event(*upgrade_, Event::Kind::fault, situation);
    if (event) upgrade_at_.reset();
    if (event) return event;
  }
  constexpr size_t clean_operations = 2;
  const size_t tail = active.faults().size() + std::min(clean_operations, settings_.length / 3);
  if (situation.has_ended() || room() <= tail) return heal(situation);
  if (junctions_.is_on() && script_.size() == 0 && planned_.empty() && active.faults().empty()) prepare_junction();
  // What looks at the result of a junction comes right after it.
  if (auto event = planned_.empty() || !junctions_.is_on() ? follow_script(situation) : std::nullopt) return event;
  while (!planned_.empty()) {
    Event event = std::move(planned_.front());
    planned_.pop_front();
    if (is_allowed(event, situation)) return event;
  }
  auto event = active.faults().empty() ? while_calm(situation)
               : active.silence_side() ? while_silenced(situation)
                                       : while_troubled(situation);
  return event ? event : heal(situation);
}

void Generator::prepare_junction() {
  constexpr double share_of_prepared = 0.45;
  const Events* recipe = !plan_.until && dice_.chance(share_of_prepared) ? junctions_.choose_recipe() : nullptr;
  if (recipe == nullptr || recipe->size() + 3 > room()) return;
  twin_.reset();
  if (2 * recipe->size() + 3 <= room() && junctions_.wants_twin(recipe->back()))
    script_.add_recipe(*recipe, Script::Use::keep_as_twin);
  script_.add_recipe(*recipe, Script::Use::junction);
}

std::optional<Event> Generator::follow_script(const Situation& situation) {
  using Use = Script::Use;
  while (script_.size() > 0) {
    auto [event, use] = script_.take(situation);
    const bool allowed = is_allowed(event, situation);
    if (allowed && use == Use::keep_as_twin) twin_ = event;
    if (!allowed || use == Use::keep_as_twin) {
      script_.name(nullptr);
      continue;
    }
    const bool may_branch = use != Use::prepare && event.is_operation() && situation.active_faults().faults().empty();
    std::optional<Event> junction = may_branch ? begin_junction(event, situation, use == Use::junction) : std::nullopt;
    // After a sweep, it is the retry that makes the thing.
    const size_t place = written_.size() + (junction && !junction->is_operation() ? 2 : 0);
    script_.name(first_free_id(plan_) + static_cast<int64_t>(place));
    return junction ? junction : event;
  }
  return std::nullopt;
}

// Every story ends with nothing in force and then clean operations, so that recovery is measured.
std::optional<Event> Generator::heal(const Situation& situation) {
  const auto& active = situation.active_faults().faults();
  if (!active.empty()) {
    const auto silencer = std::ranges::find_if(active, &Fault::silences_side);
    return Event::clear((silencer != active.end() ? *silencer : active.back())->name);
  }
  if (room() == 0 || situation.has_ended()) return std::nullopt;
  auto event = retry_victim(situation);
  return event ? event : choose_operation(situation);
}

void Generator::catch_up(const Situation& situation) {
  for (; offers_counted_ < situation.offers().size(); ++offers_counted_) {
    const Offer& offer = situation.offers()[offers_counted_];
    ++made_[offer.kind];
    if (!plan_.users.empty()) histories_.makers.note(offer.id, offer.user);
  }
  for (; answered_ < situation.experiences().size(); ++answered_) learn_from(answered_, situation);
}

void Generator::learn_from(size_t at, const Situation& situation) {
  const Event& event = written_[at];
  const Experience& experience = situation.experiences()[at];
  if (experience.changed_state || !event.is_operation()) tried_since_change_.clear();
  if (!event.is_operation() || experience.skipped) return;
  histories_.note(*plan_.find_operation(event.name), event, experience);
  if (!experience.changed_state) tried_since_change_.insert(contexts_[at].whole);
  const auto& active = situation.active_faults().faults();
  const bool met_fault = std::ranges::any_of(
      active, [&](const Fault* fault) { return fault->links.empty() || !experience.calls.empty(); });
  if (!met_fault || (victim_ && situation.active_faults().silence_side())) return;
  victim_ = event;
  victim_calls_ = experience.calls.empty() ? 0 : stable_hash(experience.calls.front());
}

void Generator::emit(Event event, const Situation& situation) {
  const Choice* choice = plan_.find_choice(event);
  EventContext around;
  if (choice != nullptr) arguments_.remember(*choice->args, event.args);
  if (event.is_operation()) {
    const bool yields = !plan_.find_operation(event.name)->calls.old_side.yields.empty();
    event.id = yields ? Json(first_free_id(plan_) + static_cast<int64_t>(written_.size())) : Json();
    around = histories_.circumstances_of(*choice, event);
    ++operations_since_fault_;
  } else if (event.kind == Event::Kind::fault) {
    around.name = stable_hash(event.name);
    around.whole = mix(around.name, std::exchange(fault_target_, 0));
    operations_since_fault_ = 0;
    has_had_fault_ = true;
    if (choice == settings_.featured) settings_.featured = nullptr;
  }
  for (const Fault* fault : situation.active_faults().faults()) around.faults += stable_hash(fault->name);
  around.last_cleared = last_cleared_;
  const bool is_second =
      !contexts_.empty() && contexts_.back().junction != 0 && (latest_->overlap || !latest_->is_operation());
  around.junction = is_second ? std::exchange(junction_, 0) : junction_;
  if (!event.is_operation() && around.faults != 0) last_cleared_ = around.faults;
  contexts_.push_back(std::move(around));
  latest_ = &written_.emplace_back(std::move(event));
}

}  // namespace ordeal
