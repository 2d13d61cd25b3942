#include "replay/play.hpp"

namespace ordeal {
namespace {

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
  for (bool goes_on = lockstep.open(generator.needs()); goes_on;) {
    const Event* event = generator.next(lockstep);
    goes_on = event != nullptr && lockstep.play(*event);
  }
  Trace trace = lockstep.finish();
  trace.circumstances = generator.take_circumstances();
  if (generator.upgrade() != nullptr) note_unplayed_upgrade(plan, trace, Event::fault(generator.upgrade()->name));
  return trace;
}

}  // namespace ordeal
