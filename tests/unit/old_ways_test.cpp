#include "replay/old_ways.hpp"

#include "fakes.hpp"

namespace ordeal::test {
namespace {

// The fake bank runs the first of an overlap first. Old is told to take the other order, so the balances differ.
class OldWays : public testing::Test {
 protected:
  Trace judge(std::set<std::string> bugs, const std::function<void(Trace&)>& spoil_run_of_old = {}) {
    FakeStage stage(std::move(bugs));
    Event other_order = story.events[1];
    other_order.overlap->leader = 1;
    const PlayOptions options{.old_events = {{2, other_order}}};
    const PlayStory play = [&](const Story& one, const PlayOptions& how, bool /*fresh*/) {
      Trace trace = replay_story(*plan, stage, one, how);
      if (how.only && spoil_run_of_old) spoil_run_of_old(trace);
      return trace;
    };
    Trace first = play(story, options, true);
    EXPECT_TRUE(first.ended<Mismatched>());
    return hold_against_old_ways(*plan, story, options, {}, std::move(first), play);
  }

  static std::shared_ptr<const Plan> overlapping_plan() {
    const std::shared_ptr<const Plan> made = bank_plan();
    // The loader refuses overlaps over stdio, which a fake can well take.
    auto plan = std::const_pointer_cast<Plan>(made);
    for (const Role role : both_roles) plan->programs[role].driver = find_driver("http");
    return plan;
  }

  std::shared_ptr<const Plan> plan = overlapping_plan();
  Story story = story_with(*plan, R"([{"id": 1, "op": "open"},
    {"overlap": [{"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 100}},
                 {"op": "balance", "args": {"account": {"$ref": 1}}}]},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 400}},
    {"op": "balance", "args": {"account": {"$ref": 1}}}])");
};

TEST_F(OldWays, AnotherOrderIsNoMismatchAndTheStoryGoesOnToItsEnd) {
  const Trace trace = judge({});
  EXPECT_TRUE(trace.ended<Completed>());
  EXPECT_EQ(trace.tally.events, 4U);
}

TEST_F(OldWays, ARegressionBehindAnotherOrderIsFound) {
  const Trace trace = judge({"rich"});
  ASSERT_NE(trace.first_mismatch(), nullptr);
  EXPECT_EQ(written_count(trace.story.events, trace.first_mismatch()->step), 4U);
}

TEST_F(OldWays, ARunOfOldThatFailsIsNoPass) {
  EXPECT_THAT(judge({}, [](Trace& trace) { trace.end = Broken{"no memory"}; }).why_void(), HasSubstr("no memory"));
}

TEST_F(OldWays, AStoryKeepsItsOverlapThroughItsFile) {
  EXPECT_EQ(story.events.size(), 5U);
  EXPECT_EQ(count_in_memory(story.events, 2), 3U);
  const std::string written = to_text(events_to_json(story.events));
  EXPECT_THAT(events_to_json(story_with(*plan, written).events), IsJson(written));
  EXPECT_EQ(json(written).size(), 4U);
}

}  // namespace
}  // namespace ordeal::test
