#include "search/generator.hpp"

#include "plan/slices.hpp"
#include "search/follow_up.hpp"
#include "search/tuning.hpp"

namespace ordeal {

Generator::Generator(const Plan& plan, const StorySettings& settings, const Knowledge& knowledge, uint64_t seed)
    : reading_(knowledge.lock()), draft_(plan, settings, knowledge, seed) {
  reading_.unlock();
}

Generator::Purpose Generator::choose_purpose() {
  namespace tuned = tuning::story;
  const StorySettings& settings = draft_.settings;
  Dice& dice = draft_.dice;
  enum class Kind { focus, repeats, tour, wander };
  const bool can_have_junctions = draft_.plan.overlaps || (settings.faults && draft_.plan.has_sweeps());
  const bool needs_sweep = settings.featured != nullptr && settings.featured->sweeps;
  Purpose purpose{.has_junctions = needs_sweep || (can_have_junctions && dice.chance(tuned::share_with_junctions))};
  const bool is_free =
      !purpose.has_junctions && settings.featured == nullptr && !settings.leans_to_upper_bounds && !draft_.plan.until;
  const Kind kind = is_free ? static_cast<Kind>(dice.weighted(tuned::weights_of_purposes)) : Kind::wander;
  draft_.marks.ventures = draft_.arguments.choose_themes(kind == Kind::tour);

  if (kind == Kind::focus && settings.techniques.focus) purpose.focus = choose_focus(draft_);
  if (kind == Kind::repeats && settings.techniques.repeats) purpose.repeater = Repeater::begin(draft_, script_);
  purpose.tours = kind == Kind::tour && script_.open_with_tour();
  if (is_free && purpose.wanders() && settings.techniques.repeats && dice.chance(tuned::share_of_long_wanders))
    draft_.lengthen_to(settings.length * tuned::times_as_long);
  return purpose;
}

Script& Generator::open_script() {
  namespace tuned = tuning::story;
  Dice& dice = draft_.dice;
  const FaultPicker::Filter keeps_fault = std::bind_front(&FaultPicker::suits, &faults_);
  if (purpose_.repeater || purpose_.tours || draft_.plan.until) return script_;
  if (purpose_.focus) {
    if (!dice.chance(tuning::focus::share_that_follow_the_way)) return script_;
    script_.add_recipe(purpose_.focus->spares, Script::Use::prepare);
    script_.add_way(purpose_.focus->way);
  } else if (!draft_.knowledge.seeds().empty() && dice.chance(tuned::share_from_seeds)) {
    script_.open_with_one_of(draft_.knowledge.seeds(), keeps_fault);
  } else if (const std::vector<Events>& earlier = draft_.knowledge.corpus().earlier();
             draft_.settings.techniques.corpus && !earlier.empty() && dice.chance(tuned::share_from_earlier_runs)) {
    script_.open_with_one_of(earlier, keeps_fault);
  }
  return script_;
}

Needs Generator::needs() const {
  return {.upgrade = faults_.upgrade() != nullptr,
          .watched_disks = faults_.watches_disks(),
          .restart = faults_.is_likely_to_restart() || (purpose_.repeater && purpose_.repeater->restarts()),
          .junctions = purpose_.has_junctions};
}

Events Generator::sequel() const {
  Events events;
  for (const Event& event : draft_.planned) {
    if (event.is_operation()) events.emplace_back(event).id = nullptr;
  }
  return events;
}

const Event* Generator::next(const Situation& situation) {
  const auto reading = draft_.knowledge.lock();
  draft_.catch_up(situation);
  course_.catch_up();
  std::optional<Event> event = choose();
  return event ? &draft_.write(std::move(*event)) : nullptr;
}

std::optional<Event> Generator::choose() {
  if (draft_.marks.junction != 0) {
    Event second = std::move(draft_.planned.front());
    draft_.planned.pop_front();
    return second;
  }
  const Operation* opening = std::exchange(draft_.settings.opening, nullptr);
  if (auto event = opening != nullptr ? draft_.draw(*opening) : std::nullopt) return event;
  if (auto event = schedule_.take_due()) return event;

  const size_t faults = draft_.active().faults().size();
  const size_t ending = faults + std::min(tuning::story::clean_operations, draft_.settings.length / 3);
  if (draft_.situation().has_ended() || draft_.room() <= ending) return course_.heal();
  if (purpose_.has_junctions && script_.size() == 0 && draft_.planned.empty() && faults == 0)
    junctions_.prepare(script_);
  // What looks at the result of a junction comes right after it.
  if (auto event = purpose_.has_junctions ? take_planned() : std::nullopt) return event;
  if (auto event = follow_script()) return event;
  if (auto event = take_planned()) return event;
  if (auto event = choose_follow_up(draft_, operations_.most_successes())) return event;
  if (purpose_.repeater) {
    if (auto event = purpose_.repeater->next()) return event;
    if (auto event = follow_script()) return event;
  }
  if (auto event = choose_small_page(draft_)) return event;
  std::optional<Event> event = faults == 0 ? while_calm() : course_.go_on();
  return event ? event : course_.heal();
}

std::optional<Event> Generator::take_planned() {
  while (!draft_.planned.empty()) {
    Event event = std::move(draft_.planned.front());
    draft_.planned.pop_front();
    if (draft_.allows(event)) return event;
  }
  return std::nullopt;
}

std::optional<Event> Generator::follow_script() {
  using Use = Script::Use;
  while (script_.size() > 0) {
    auto [event, use] = script_.take();
    const bool is_allowed = draft_.allows(event);
    if (is_allowed && use == Use::keep_as_twin) junctions_.keep_as_twin(event);
    if (!is_allowed || use == Use::keep_as_twin) {
      script_.name(nullptr);
      continue;
    }
    const bool may_branch = use != Use::prepare && event.is_operation() && draft_.active().faults().empty();
    std::optional<Event> junction = may_branch ? junctions_.begin_around(event, use == Use::junction) : std::nullopt;
    // After a sweep, it is the retry that makes the thing.
    const size_t place = draft_.events().size() + (junction && !junction->is_operation() ? 2 : 0);
    script_.name(first_free_id(draft_.plan) + static_cast<int64_t>(place));
    return junction ? junction : event;
  }
  return std::nullopt;
}

std::optional<Event> Generator::while_calm() {
  if (auto event = course_.retry_victim()) return event;
  const bool may_wait = draft_.is_after(Event::Kind::operation) && draft_.dice.chance(tuning::story::share_of_waits);
  if (auto event = may_wait ? draft_.draw_wait() : std::nullopt) return event;
  if (auto event = operations_.choose_again()) return event;
  if (auto event = course_.start_fault()) return event;

  std::optional<Event> operation = operations_.choose();
  if (!operation) return std::nullopt;
  if (auto event = junctions_.begin_around(*operation, false)) return event;
  if (auto event = course_.aim_at(*operation)) return event;
  mutations_.maybe_mutate(*operation);
  return operation;
}

}  // namespace ordeal
