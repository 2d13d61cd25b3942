#include "replay/play.hpp"

#include "replay/pipeline.hpp"

namespace ordeal {
namespace {

// The generator writes this many events without seeing a reply. More would gain little, and blind it for longer.
constexpr size_t most_written_ahead = 16;

void note_unplayed_upgrade(const Plan& plan, Trace& trace, const Event& upgrade) {
  if (!needs_of(plan, trace.story.events).upgrade) trace.unplayed_upgrade.push_back(upgrade);
}

}  // namespace

Trace replay_story(const Plan& plan, Stage& stage, const Story& story, const PlayOptions& options) {
  Lockstep lockstep(plan, stage, story, options);
  bool goes_on = lockstep.open(needs_of(plan, story.events));
  for (auto event = story.events.begin(); goes_on && event != story.events.end(); ++event)
    goes_on = lockstep.play(*event);
  Trace trace = lockstep.finish();
  const auto upgrade = std::ranges::find_if(story.events, [&](const Event& event) {
    return event.kind == Event::Kind::fault && plan.find_fault(event.name)->kind->upgrades;
  });
  if (upgrade != story.events.end()) note_unplayed_upgrade(plan, trace, *upgrade);
  return trace;
}

Trace play_new_story(const Plan& plan, Stage& stage, Generator& generator, const Story& header,
                     const PlayOptions& options) {
  Lockstep lockstep(plan, stage, header, options);
  // Whether or not they are then sent together, so that the story does not depend on that.
  const bool writes_ahead = allows_pipelining(plan) && !generator.has_faults();
  std::vector<const Event*> batch;
  for (bool goes_on = lockstep.open(generator.needs()); goes_on; batch.clear()) {
    const Event* event = generator.next(lockstep);
    const auto may_wait = [&] { return event != nullptr && writes_ahead && may_be_pipelined(plan, *event); };
    for (; may_wait() && batch.size() + 1 < most_written_ahead; event = generator.next(lockstep))
      batch.push_back(event);
    const size_t pipelined = batch.size() + (may_wait() ? 1 : 0);
    if (event != nullptr) batch.push_back(event);
    if (options.pipelines && pipelined > 1) lockstep.send_ahead(std::span(batch).first(pipelined));
    goes_on = std::ranges::all_of(batch, [&](const Event* one) { return lockstep.play(*one); }) && event != nullptr;
  }
  Trace trace = lockstep.finish();
  trace.circumstances = generator.take_circumstances();
  if (generator.upgrade() != nullptr) note_unplayed_upgrade(plan, trace, Event::fault(generator.upgrade()->name));
  return trace;
}

}  // namespace ordeal
