#include "campaign/reruns.hpp"

#include "compare/noise.hpp"

namespace ordeal {

PlayOptions old_alone(const Session& session, bool with_interface, size_t final_from) {
  PlayOptions options = session.options();
  options.only = Role::old_side;
  options.keep = options.past_mismatches = true;
  options.with_interface = with_interface;
  options.final_from = final_from;
  return options;
}

std::vector<Trace> run_fresh(Session& session, const Story& story, size_t count, const PlayOptions& options) {
  Run& run = session.run;
  const auto give_up = [&] { return run.is_interrupted(run.patience); };
  std::vector<Trace> traces;
  while (traces.size() < count) {
    std::vector<std::future<Trace>> futures;
    while (futures.size() < std::min(run.pace.jobs(), count - traces.size()))
      futures.push_back(session.start(story, options, true));
    for (Trace& trace : run.collect(std::move(futures), give_up)) {
      if (trace.start_failure && session.has_started)
        trace = run.collect_one(session.start(story, options, true), give_up);
      if (trace.start_failure) throw NeverStarted(trace.start_failure->describe());
      session.has_started = true;
      traces.push_back(std::move(trace));
    }
  }
  return traces;
}

Story begun_later(Story story, Duration by) {
  if (story.now) *story.now += by;
  return story;
}

std::vector<Trace> calibrate(const std::vector<std::pair<Session*, Story>>& stories, bool with_interface,
                             size_t final_from) {
  std::vector<Trace> traces;
  for (const auto& [session, story] : stories) {
    std::ranges::move(run_fresh(*session, story, 2, old_alone(*session, with_interface, final_from)),
                      std::back_inserter(traces));
    traces.emplace_back();
  }
  for (size_t at = 0; at < stories.size(); ++at) {
    const auto& [session, story] = stories[at];
    const std::span<Trace> runs = std::span(traces).subspan(3 * at, 3);
    session->run.wait_until(runs[0].recording.ended + noise_interval);
    runs[2] = std::move(
        run_fresh(*session, begun_later(story, noise_interval), 1, old_alone(*session, with_interface, final_from))
            .front());
    const std::array<const Recording*, 3> recordings{&runs[0].recording, &runs[1].recording, &runs[2].recording};
    session->add_rules(learn_rules(session->plan(), session->rules(), recordings), true);
  }
  return traces;
}

}  // namespace ordeal
