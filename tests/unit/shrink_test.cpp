#include "fakes.hpp"
#include "plan/slices.hpp"

namespace ordeal::test {
namespace {

class Shrinking : public testing::Test {
 protected:
  Json shrink(const Events& events, const ShrinkSettings& settings = {}, size_t width = 1) {
    Trials trials(replayer_on(*plan, stage), width);
    const Shrunk shrunk = shrink_story(*plan, trials, events, verdict_on(*plan, stage, events), settings);
    EXPECT_TRUE(shrunk.minimal);
    replays = trials.replays();
    return events_to_json(renumber(*plan, shrunk.events));
  }

  Events written(const std::string& events) const { return story_with(*plan, events).events; }

  // The first few generated stories that show the bug must all end as `minimum`.
  void expect_minimum(const std::string& bug, const char* minimum) {
    stage = FakeStage({bug});
    size_t found = 0;
    for (uint64_t seed = 1; seed < 500 && found < 8; ++seed) {
      const Trace trace = generate_story(*plan, stage, seed);
      if (trace.first_mismatch() == nullptr) continue;
      ++found;
      EXPECT_THAT(shrink(trace.story.events), IsJson(minimum)) << "seed " << seed;
    }
    EXPECT_EQ(found, 8U);
  }

  static constexpr const char* large_deposit = R"([{"op": "ping"}, {"id": 1, "op": "open"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 900}}, {"op": "ping"}])";

  std::shared_ptr<const Plan> plan = bank_plan();
  FakeStage stage;
  size_t replays = 0;
};

TEST_F(Shrinking, FindsAThreshold) {
  expect_minimum("limit",
                 R"([{"id": 1, "op": "open"}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 137}}])");
}

TEST_F(Shrinking, KeepsAFaultWithItsClear) {
  expect_minimum("stuck", R"([{"fault": "slow"}, {"clear": "slow"}, {"op": "ping"}])");
}

TEST_F(Shrinking, KeepsWhatACrashLoses) {
  expect_minimum("forgets",
                 R"([{"id": 1, "op": "open"}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 1}},
    {"fault": "crash"}, {"clear": "crash"}, {"op": "balance", "args": {"account": {"$ref": 1}}}])");
}

TEST_F(Shrinking, CutsTextToTheCharacterThatMatters) {
  expect_minimum("quotes", R"([{"op": "greet", "args": {"name": "'"}}])");
}

TEST_F(Shrinking, MergesAmountsThatAddUp) {
  stage = FakeStage({"rich"});
  const std::string deposit = R"({"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 200}},)";
  EXPECT_THAT(shrink(written(R"([{"id": 1, "op": "open"},)" + deposit + deposit + deposit +
                             R"({"op": "balance", "args": {"account": {"$ref": 1}}}])")),
              IsJson(R"([{"id": 1, "op": "open"}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 500}},
                {"op": "balance", "args": {"account": {"$ref": 1}}}])"));
}

TEST_F(Shrinking, CountsWithTheOperationThatNeedsLeast) {
  stage = FakeStage({"tired"});
  std::string events = R"([{"id": 1, "op": "open"},)";
  for (int times = 0; times < 11; ++times)
    events += R"({"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 1}},)";
  Json minimum(12, json(R"({"op": "greet", "args": {"name": ""}})"));
  minimum.push_back(json(R"({"op": "ping"})"));
  EXPECT_THAT(shrink(written(events + R"({"op": "greet", "args": {"name": "Al"}}, {"op": "ping"}])")),
              IsJson(to_text(minimum)));
}

TEST_F(Shrinking, FindsANeighbourThatMeetsTheFaultOnlyOnce) {
  const Events found = written(R"([{"id": 1, "op": "open"}, {"fault": "slow"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 1}}, {"op": "ping"}, {"op": "ping"}, {"clear": "slow"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 1}}])");
  // A third call in the fault, as with a breaker, hides the bug from `balance`.
  const auto verdict_on_names = [&](const Events& events) {
    const bool is_retold = events.size() == 5 && std::ranges::count(events, "balance", &Event::name) == 2;
    const bool shows = is_retold || events_to_json(events) == events_to_json(found);
    return Verdict{.mismatch = shows ? std::optional(Mismatch()) : std::nullopt, .played = events.size()};
  };
  Trials trials([&](const std::vector<Events>& all) { return std::vector{verdict_on_names(all.front())}; }, 1);
  const auto neighbour = find_shorter_neighbour(*plan, trials, {found, verdict_on_names(found)});
  EXPECT_EQ(neighbour.value().events.size(), 5U);
}

TEST_F(Shrinking, NeverSlipsToAnotherMismatch) {
  // Without the crash, the balance would differ first.
  stage = FakeStage({"stuck", "rich"});
  EXPECT_THAT(
      shrink(written(R"([{"id": 1, "op": "open"}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 600}},
    {"fault": "slow"}, {"fault": "crash"}, {"op": "balance", "args": {"account": {"$ref": 1}}}, {"clear": true}, {"op": "ping"}])")),
      IsJson(R"([{"fault": "slow"}, {"clear": "slow"}, {"op": "ping"}])"));
}

TEST_F(Shrinking, LeavesTheMismatchingEventAloneIfExact) {
  stage = FakeStage({"limit"});
  EXPECT_THAT(
      shrink(written(large_deposit), {.exact = true}),
      IsJson(R"([{"id": 1, "op": "open"}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 900}}])"));
}

TEST_F(Shrinking, KeepsWhatAConditionNeeds) {
  plan = bank_plan(R"({"operations": {"greet": {"when": ".event.op == \"ping\""}}})");
  stage = FakeStage({"quotes"});
  EXPECT_THAT(shrink(written(R"([{"op": "open"}, {"op": "ping"}, {"op": "greet", "args": {"name": "it's"}}])")),
              IsJson(R"([{"op": "ping"}, {"op": "greet", "args": {"name": "'"}}])"));
}

TEST_F(Shrinking, EndsTheSameHoweverManyCandidatesRunAtOnce) {
  stage = FakeStage({"limit"});
  EXPECT_EQ(to_text(shrink(written(large_deposit), {}, 8)), to_text(shrink(written(large_deposit))));
}

TEST_F(Shrinking, SpendsFewReplaysOnPadding) {
  stage = FakeStage({"stuck"});
  Events events(200, Event::operation("open"));
  events[50] = Event::fault("slow");
  events[120] = Event::clear("slow");
  events.back() = Event::operation("ping");
  EXPECT_EQ(shrink(events).size(), 3U);
  EXPECT_LE(replays, 20U);
}

TEST_F(Shrinking, KeepsItsBestStoryWhenTimeRunsOut) {
  stage = FakeStage({"limit"});
  size_t calls = 0;
  Trials trials(
      [&](const std::vector<Events>& all) {
        return ++calls > 1 ? std::vector<Verdict>() : replayer_on(*plan, stage)(all);
      },
      1);
  const Events events = written(large_deposit);
  const Shrunk shrunk = shrink_story(*plan, trials, events, verdict_on(*plan, stage, events), {});
  EXPECT_FALSE(shrunk.minimal);
  EXPECT_EQ(shrunk.events.size(), 2U);
  EXPECT_TRUE(verdict_on(*plan, stage, shrunk.events).mismatch);
}

}  // namespace
}  // namespace ordeal::test
