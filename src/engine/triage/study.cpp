#include "triage/study.hpp"

#include <fmt/format.h>

#include "changes/extra_items.hpp"
#include "compare/noise.hpp"
#include "compare/times.hpp"
#include "core/json_text.hpp"
#include "envelopes/objections.hpp"
#include "replay/junctions.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_runs_of_study = 100;
// An envelope that could be narrower is worth this long, and a few runs however slow they are.
constexpr Duration time_to_sharpen = 4s;
constexpr size_t least_runs_to_sharpen = 4;

// What follows the start is left out. A route that is called twice in the time after that is called again and again.
constexpr Duration idle_start = 500ms;
constexpr Duration idle_watch = 2200ms;

}  // namespace

Recording recording_of(const JudgedStep& judged) {
  return {.vars = judged.vars, .masks = judged.masks, .steps = {judged.step}};
}

Study::Study(Context& context, Story story, const PlayOptions& how)
    : context_(context),
      story_(std::move(story)),
      options_{.only = how.only,
               .interface_only = how.interface_only,
               .past_mismatches = true,
               .for_fixture = how.for_fixture,
               .keep = true},
      first_ended_(context.runner.now()),
      last_began_(first_ended_) {
  // What old does when it races is no noise, and must not become an envelope.
  story_.events = in_turn(std::move(story_.events));
  if (how.for_fixture) options_.final_from = how.final_from;
}

void Study::add(Recording recording, bool is_fresh) {
  std::erase_if(recording.steps, std::mem_fn(&Step::is_unrepeatable));
  if (!recording.steps.empty())
    samples_.push_back({context_.book.envelopes().next_sample_id(), std::move(recording), is_fresh});
}

void Study::run(size_t count, bool fresh, Duration later) {
  const Story story = begun_later(story_, later);
  fresh = fresh || context_.always_fresh || !context_.plan->can_reuse_processes(story) || !story.earlier.empty();
  // With the envelopes so far, or every probe that settles would be waited for in vain.
  options_.learned = context_.book.options_for(story).learned;
  for (Trace& trace : run_again(context_, {context_.plan, story, options_, fresh}, count)) {
    if (std::ranges::none_of(samples_, &Sample::is_trial) && fresh_runs_ == 0) first_ended_ = trace.recording.ended;
    last_began_ = trace.recording.began;
    samples_.push_back({context_.book.envelopes().next_sample_id(), std::move(trace.recording), fresh, !options_.only});
    if (fresh) ++fresh_runs_;
  }
}

void Study::wait_a_second() { context_.runner.wait_until(first_ended_ + noise_interval); }

void Study::glance() {
  run(2, false);
  conclude();
}

void Study::glance_a_second_later() {
  wait_a_second();
  run(1, false, noise_interval);
  conclude();
}

// Whether old has shown a time in whole seconds, which the runs so far may all agree on.
bool Study::has_slow_clock() const {
  bool has_one = false;
  for (const Step& step : samples_.back().recording.steps) {
    visit_values(step.observations.old_side.value, [&](const Json& value) {
      if (has_one || value.is_structured()) return;
      const std::string_view written = value.is_string() ? find_time(string_of(value)) : "";
      const auto time = read_time(written.empty() ? value : Json(written));
      has_one =
          (time && time->decimals == 0) || (value.is_string() && string_of(value).find("eyJ") != std::string::npos);
    });
  }
  return has_one;
}

void Study::look_closely(size_t least_runs) {
  run(least_runs, true);
  if (has_slow_clock() && (story_.now || last_began_ < first_ended_ + noise_interval)) {
    wait_a_second();
    run(1, true, noise_interval);
  }
  conclude();
}

Json Study::find_background(const Path& calls) {
  if (!idle_effects_) {
    const Story idle = story_.with_events({Event::pause_for(idle_start), Event::pause_for(idle_watch)});
    const Trace trace = std::move(run_fresh(context_, idle, 1, old_alone(context_, idle, SIZE_MAX)).front());
    idle_effects_ = trace.shown.empty() ? Json() : trace.shown.back().observations.old_side;
  }
  std::map<std::string, size_t> counts;
  Json routes = Json::array();
  const Json* seen = find_at(*idle_effects_, calls);
  for (const Json& call : seen != nullptr && seen->is_array() ? *seen : Json::array()) {
    if (Json route = route_of_call(call); ++counts[to_text(route)] == 2) routes.push_back(std::move(route));
  }
  return routes;
}

void Study::conclude() {
  Runner& runner = context_.runner;
  EnvelopeBook& book = context_.book.envelopes();
  Learner learner(*context_.plan, book, story_.compare, std::bind_front(&Study::find_background, this));
  const Deadline enough = runner.now() + time_to_sharpen;
  while (true) {
    const SiteTable table = learner.learn(samples_);
    const std::vector<Place> in_doubt = raise_objections(table, book);
    context_.book.take_in_envelopes();
    std::set<std::string> places;
    const bool could_be_sharper = std::ranges::any_of(table.sites(), [&](const Site& site) {
      const auto* entry = places.insert(site.place.name()).second ? book.find(site.place.name()) : nullptr;
      return entry != nullptr && !site.readings.old_side.empty() && !entry->is_recalled && entry->values.is_unsure();
    });
    const bool has_time = !runner.is_out_of_time() && (runner.now() < enough || fresh_runs_ < least_runs_to_sharpen);
    // A habit of new's that has not been proved by then is too slight to tell from chance.
    if (fresh_runs_ >= most_runs_of_study || (in_doubt.empty() && !(could_be_sharper && has_time))) return;
    if (!in_doubt.empty() && runner.is_overdue() && fresh_runs_ >= least_runs_to_sharpen) {
      throw RerunFailed(
          fmt::format("time ran out before new was known to vary at {} as old does", in_doubt.front().at));
    }
    run(std::max<size_t>(2, fresh_runs_ / 2), true);
  }
}

}  // namespace ordeal
