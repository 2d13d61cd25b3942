#include "fakes.hpp"
#include "observing.hpp"

namespace ordeal::test {
namespace {

class Playing : public testing::Test {
 protected:
  Trace play(const std::string& events, const PlayOptions& options = {}) {
    return replay_story(*plan, stage, story_with(*plan, events), options);
  }
  const Texts& heard(Role role) { return stage.banks[role]->heard; }

  static constexpr const char* with_probe = R"({"state": {"total": {"send": "total", "view": ".value"}}})";
  static constexpr const char* lose_money = R"([{"id": 1, "op": "open"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 5}}, {"fault": "crash"}, {"clear": "crash"}, {"op": "ping"}])";
  static constexpr const char* get_stuck = R"([{"fault": "slow"}, {"clear": "slow"}, {"op": "ping"}, {"op": "open"}])";

  std::shared_ptr<const Plan> plan = bank_plan();
  FakeStage stage;
};

TEST_F(Playing, EachSideResolvesAReferenceFromItsOwnReplies) {
  EXPECT_THAT(
      mismatches_of(play(R"([{"id": "a", "op": "open"}, {"op": "balance", "args": {"account": {"$ref": "a"}}}])")),
      IsEmpty());
  EXPECT_EQ(heard(Role::old_side).back(), R"(balance {"account":1})");
  EXPECT_EQ(heard(Role::new_side).back(), R"(balance {"account":101})");
}

TEST_F(Playing, AReferenceWithNoValueSkipsItsOperation) {
  const Trace trace = play(R"([{"op": "balance", "args": {"account": {"$ref": 9}}}])");
  EXPECT_THAT(mismatches_of(trace), IsEmpty());
  EXPECT_EQ(trace.tally.skipped, 1U);
  EXPECT_THAT(trace.tally.checked, IsEmpty());
  EXPECT_THAT(heard(Role::old_side), IsEmpty());
}

TEST_F(Playing, AReferenceWithAValueOnOneSideIsAMismatch) {
  plan = bank_plan(R"({"compare": [{"at": ".outcome.value", "ignore": true}]})");
  stage = FakeStage({"no_id"});
  EXPECT_THAT(paths_of(mismatches_of(
                  play(R"([{"id": 1, "op": "open"}, {"op": "balance", "args": {"account": {"$ref": 1}}}])"))),
              ElementsAre(".event.args.account"));
}

TEST_F(Playing, TheFirstMismatchEndsTheStory) {
  stage = FakeStage({"stuck"});
  const Trace trace = play(get_stuck);
  ASSERT_THAT(paths_of(mismatches_of(trace)), ElementsAre(".outcome.error"));
  EXPECT_EQ(mismatches_of(trace).front().step, 3U);
  EXPECT_EQ(trace.story.events.size(), 3U);
}

TEST_F(Playing, NeedlessStartsAndClearsDoNothing) {
  play(
      R"([{"clear": "slow"}, {"fault": "slow"}, {"fault": "slow"}, {"fault": "crash"}, {"wait": "1s"}, {"clear": true}])");
  EXPECT_THAT(heard(Role::new_side), ElementsAre("start slow", "start crash", "wait 1s", "clear crash", "clear slow"));
}

TEST_F(Playing, ProbesWaitWhileASideIsDown) {
  plan = bank_plan(with_probe);
  stage = FakeStage({"forgets"});
  const Trace trace = play(lose_money);
  ASSERT_THAT(paths_of(mismatches_of(trace)), ElementsAre(".state.total"));
  EXPECT_EQ(mismatches_of(trace).front().step, 4U);
  EXPECT_EQ(stage.banks.old_side->probes, 4U);  // at the start, after two operations, and after the restart
}

TEST_F(Playing, AProbeOfOneSideIsNotCompared) {
  plan = bank_plan(R"({"state": {"total": {"new": {"send": "total"}}}})");
  const Trace trace = play(lose_money);
  EXPECT_THAT(mismatches_of(trace), IsEmpty());
  EXPECT_THAT(trace.tally.checked, Not(Contains(Contract::state)));
}

TEST_F(Playing, OnlyWhatWasObservedCountsAsChecked) {
  EXPECT_THAT(play(R"([{"op": "ping"}, {"fault": "slow"}, {"clear": "slow"}])").tally.checked,
              ElementsAre(Contract::outcome));
  plan = bank_plan(with_probe);
  EXPECT_THAT(play(lose_money).tally.checked, ElementsAre(Contract::outcome, Contract::state, Contract::recovery));
}

TEST_F(Playing, SetupComesFirstAndIsNoPartOfTheStory) {
  plan = bank_plan(R"({"setup": [{"op": "open"}]})");
  const Trace trace = play(R"([{"op": "balance", "args": {"account": {"$ref": "setup-1"}}}])");
  EXPECT_THAT(heard(Role::new_side), ElementsAre("open {}", R"(balance {"account":101})"));
  EXPECT_EQ(trace.tally.events, 1U);
  EXPECT_FALSE(trace.tally.operations.contains("open"));
}

TEST_F(Playing, AnEventIsTranslatedForOneSide) {
  plan = bank_plan(R"({"operations": {"ping": {"new": {"send": {"method": "health", "params": [1]}}}}})");
  play(R"([{"op": "ping"}])");
  EXPECT_THAT(heard(Role::old_side), ElementsAre("ping {}"));
  EXPECT_THAT(heard(Role::new_side), ElementsAre("health [1]"));
}

TEST_F(Playing, AStoryGoesOnPastAnAcceptedOutcomeAndPastAcceptedState) {
  plan = bank_plan(R"({"state": {"total": {"send": "total"}},
    "accept": [{"in": "ping", "why": "meant"}, {"at": ".state.total", "why": "meant"}]})");
  stage = FakeStage({"stuck", "forgets"});
  const Trace past = play(get_stuck);
  EXPECT_THAT(mismatches_of(past), IsEmpty());
  EXPECT_EQ(past.excused.size(), 1U);
  EXPECT_EQ(past.story.events.size(), 4U);
  const Trace forked = play(lose_money);
  EXPECT_EQ(forked.story.events.size(), 5U);
  EXPECT_TRUE(forked.ended<Completed>());
  EXPECT_EQ(forked.excused.size(), 1U);
}

TEST_F(Playing, AKnownFindingExcusesOnlyStoriesThatHoldItsEvents) {
  stage = FakeStage({"stuck"});
  const Trace found = play(get_stuck);
  const auto knowing = [&](const Events& shape) {
    const std::vector<KnownDifference> known{
        KnownDifference::like(Excuse::Kind::known, "id", mismatches_of(found).at(0), shape)};
    return PlayOptions{.known = std::make_shared<std::vector<KnownDifference>>(known)};
  };
  EXPECT_THAT(mismatches_of(play(get_stuck, knowing(found.story.events))), IsEmpty());
  EXPECT_THAT(mismatches_of(play(get_stuck, knowing({Event::fault("crash"), Event::operation("ping")}))),
              Not(IsEmpty()));
}

TEST_F(Playing, OneSideAloneIsHeldToExpect) {
  const Trace trace = play(R"([{"op": "ping", "expect": {"outcome": {"value": "pong"}}}])", {.only = Role::new_side});
  EXPECT_EQ(mismatches_of(trace).at(0).side, "new");
  EXPECT_THAT(heard(Role::old_side), IsEmpty());
}

TEST_F(Playing, GoalsSeeBothSides) {
  plan = bank_plan(R"({"cover": {"met": ".new.outcome.value == 101", "unmet": ".outcome.value == 101"}})");
  EXPECT_THAT(play(R"([{"op": "open"}])").tally.goals, ElementsAre(testing::Key("met")));
}

TEST_F(Playing, ASideThatNeverStartsIsNoMismatch) {
  stage.start_failure = {.what = "new"};
  const Trace trace = play(get_stuck);
  EXPECT_TRUE(trace.ended<StartFailed>());
  EXPECT_EQ(trace.tally.stories, 0U);
}

}  // namespace
}  // namespace ordeal::test
