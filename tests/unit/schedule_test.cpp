// What is run when: featured faults, cold starts, lingering, and the number of jobs.

#include "search/schedule.hpp"

#include "fakes.hpp"
#include "runner/pace.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

TEST(Schedules, TheFirstStoriesTryEachFaultAndTheUpgradeFirst) {
  const auto plan = bank_plan(R"({"faults": {"up": {"kind": "upgrade"}}})");
  Texts names;
  for (size_t index = 0; featured_fault(*plan, index, nullptr) != nullptr; ++index)
    names.push_back(featured_fault(*plan, index, nullptr)->name);
  EXPECT_THAT(names, ElementsAre("up", "crash", "slow"));
}

TEST(Schedules, AFaultThatWasNotFeltGetsAnotherTurn) {
  const auto plan = bank_plan();
  const Tally so_far{.faults = {{"crash", {.tried = 1, .worked = 1}}, {"slow", {.tried = 1}}}};
  EXPECT_EQ(featured_fault(*plan, 2, &so_far), nullptr);
  EXPECT_EQ(featured_fault(*plan, 3, &so_far), plan->find_fault("slow"));
}

TEST(Schedules, EveryOperationThatCanOpenAStoryGetsAColdStartEarly) {
  const auto plan = bank_plan();
  std::set<std::string> names;
  for (size_t index = 0; index < 40; ++index) {
    if (const Operation* operation = cold_opening(*plan, index)) names.insert(operation->name);
  }
  EXPECT_THAT(names, ElementsAre("greet", "open", "ping"));
}

TEST(Schedules, LingeringTakesTheFirstStoriesTheNewsAndASmallShareOfTheTime) {
  LingerSample sample(500ms);
  const Tally pings{.operations = {{"ping", {.tried = 1, .worked = 1}}}};
  EXPECT_TRUE(sample.takes(pings, 0s) && sample.takes(pings, 0s));
  EXPECT_FALSE(sample.takes(pings, 1s));
  EXPECT_TRUE(sample.takes({.operations = {{"open", {.tried = 1, .worked = 1}}}}, 1s));
  size_t taken = 0;
  for (Duration now = 1s; now <= 100s; now += 100ms) taken += sample.takes(pings, now) ? 1 : 0;
  EXPECT_EQ(taken, 10U);
}

TEST(Paces, TheJobsComeBackAfterABackOff) {
  Pace pace(0, 2);
  Pace::Reading reading;
  const auto idle_for = [&](Duration duration) {
    for (const Deadline end = reading.at + duration; reading.at < end;) {
      reading = {reading.at + 1s, reading.idle + 2s};
      pace.adapt(reading);
    }
  };
  idle_for(10s);
  ASSERT_EQ(pace.jobs(), pace.most());
  pace.back_off(reading.at);
  idle_for(10s);
  EXPECT_LT(pace.jobs(), pace.most());
  idle_for(5min);
  EXPECT_EQ(pace.jobs(), pace.most());
}

TEST(Paces, JobsThatWereAskedForStay) {
  Pace pace(3, 2);
  pace.back_off({});
  EXPECT_EQ(pace.jobs(), 3U);
}

}  // namespace
}  // namespace ordeal::test
