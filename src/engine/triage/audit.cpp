#include "triage/audit.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "triage/reruns.hpp"
#include "triage/study.hpp"

namespace ordeal {
namespace {

struct SeenUuid {
  std::string at;
  Role side = Role::old_side;
  std::string text;
};

// Leaves those that the story shows under another seed too.
void keep_recurring(Context& context, Story story, PlayOptions options, bool fresh, std::vector<SeenUuid>& uuids) {
  constexpr uint64_t seeds = 0x7FFFFFFE;
  story.seed = (story.seed + 1) % seeds + 1;
  options.keep = options.past_mismatches = true;
  const Trace trace = std::move(run_again(context, {context.plan, std::move(story), options, fresh}, 1).front());
  PerSide<std::string> said;
  for (const Step& step : trace.recording.steps) {
    for (const Role role : both_roles) said[role] += to_lower(to_text(step.observations[role].value));
  }
  std::erase_if(uuids, [&](const SeenUuid& uuid) { return said[uuid.side].find(uuid.text) == std::string::npos; });
}

void find_constants(Context& context, const Story& story, const PlayOptions& how,
                    const std::vector<NoiseClaim>& claims) {
  std::vector<SeenUuid> uuids;
  for (const NoiseClaim& claim : claims) {
    for (const Role role : both_roles) uuids.push_back({claim.place, role, claim.values[role]});
  }
  PlayOptions options = context.book.options_for(story);
  options.interface_only = how.interface_only;
  // Most are gone on wiped processes already. One that is not may still be a process's own.
  if (!context.always_fresh && context.plan->can_reuse_processes(story))
    keep_recurring(context, story, options, false, uuids);
  if (!uuids.empty()) keep_recurring(context, story, options, true, uuids);
  for (const SeenUuid& uuid : uuids) context.book.envelopes().add_constant(uuid.at, uuid.text);
  context.book.take_in_envelopes();
}

}  // namespace

bool audit(Context& context, const Trace& trace, const PlayOptions& how) {
  constexpr size_t runs_to_see_a_rate = 8;
  const ClaimWatch::Questions questions = context.book.watch().take(trace.claims, context.book.envelopes());
  if (questions.is_empty()) return false;
  context.runner.say("asking old about noise", false);
  const size_t limits = context.book.limits_set();
  Story story = trace.playable_story();
  // What follows has no bearing on the questions, unless it is an upgrade, which decides how the sides start.
  if (!needs_of(*context.plan, story.events).upgrade)
    story.events.resize(std::min(questions.last_step, story.events.size()));
  if (!questions.uuids.empty()) find_constants(context, story, how, questions.uuids);
  if (questions.about_envelopes) {
    Study study(context, story, how);
    questions.about_rates ? study.look_closely(runs_to_see_a_rate) : study.glance();
  }
  return context.book.limits_set() != limits;
}

}  // namespace ordeal
