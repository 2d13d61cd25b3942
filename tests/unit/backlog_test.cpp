// Which mismatch is dealt with when, in a run with a time limit.

#include "scripted_runner.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

class Backlogs : public testing::Test {
 protected:
  static constexpr const char* odd_name = R"([{"op": "ping"}, {"op": "greet", "args": {"name": "it's"}}])";
  static constexpr const char* rich_account = R"([{"id": 1, "op": "open"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 130}}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 130}},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 130}}, {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 130}},
    {"op": "balance", "args": {"account": {"$ref": 1}}}])";

  Backlogs() {
    desk.runner.limit = 1000s;
    desk.always(all_bugs);
  }
  void see(const char* events) { desk.triage.take(desk.see(events, all_bugs).value()); }
  void search_for(Duration duration) {
    desk.runner.wait_until(desk.runner.now() + duration);
    desk.triage.time_share().count_as_search(duration);
  }
  void spend(Duration duration) { desk.runner.wait_until(desk.runner.now() + duration); }

  const Scene all_bugs{{"limit", "quotes", "rich"}};
  Desk desk;
};

TEST_F(Backlogs, WhileARunCouldPassNothingWaits) {
  see(big_deposit);
  EXPECT_EQ(desk.result().findings.size(), 1U);
  EXPECT_THAT(desk.result().provisional, IsEmpty());
}

TEST_F(Backlogs, LaterMismatchesAreProvisionalAtOnceAndStoriesGetPastThem) {
  see(big_deposit);
  const size_t runs = desk.runner.runs;
  see(odd_name);
  EXPECT_EQ(desk.runner.runs, runs);
  EXPECT_EQ(desk.result().provisional.at(0).mismatch.signature.event(), "greet");
  EXPECT_EQ(desk.archive.load(Archive::Shelf::pending).size(), 1U);
  const RunRequest again{desk.plan, story_with(*desk.plan, odd_name), {.known = desk.triage.known_to_search()}};
  EXPECT_TRUE(desk.runner.play(again, all_bugs).ended<Completed>());

  EXPECT_TRUE(desk.triage.work_if_due());
  EXPECT_EQ(desk.result().findings.size(), 2U);
  EXPECT_THAT(desk.result().provisional, IsEmpty());
}

TEST_F(Backlogs, WhatWasProvisionalAndDoesNotShowAgainIsNoFinding) {
  see(big_deposit);
  see(odd_name);
  desk.always({{"limit"}});
  desk.triage.finish();
  EXPECT_EQ(desk.result().findings.size(), 1U);
  EXPECT_EQ(desk.result().unconfirmed.size(), 1U);
  EXPECT_FALSE(find_known(*desk.triage.known_to_search(), {story_with(*desk.plan, odd_name)},
                          desk.see(odd_name, all_bugs)->seen.mismatches.front()));
}

TEST_F(Backlogs, WhatLooksLikeANewCauseGoesFirst) {
  desk.triage.take(desk.see(R"([{"id": 1, "op": "open"}, {"op": "greet", "args": {"name": "'"}}])", all_bugs).value());
  desk.triage.take(desk.see(big_deposit, all_bugs).value());
  see(rich_account);
  desk.triage.work_if_due();
  // The shorter of two that are both new.
  EXPECT_EQ(desk.result().findings.at(1).mismatch.signature.event(), "deposit");
}

TEST_F(Backlogs, TriageWaitsUntilTheSearchHasHadAsMuchTime) {
  see(big_deposit);
  see(odd_name);
  spend(200s);
  EXPECT_FALSE(desk.triage.work_if_due());
  search_for(200s);
  EXPECT_TRUE(desk.triage.work_if_due());
}

TEST_F(Backlogs, TriageNeverGetsOverHalf) {
  see(big_deposit);
  see(odd_name);
  search_for(480s);
  spend(480s);
  EXPECT_FALSE(desk.triage.work_if_due());
  EXPECT_EQ(desk.result().not_judged.size(), 1U);
}

TEST_F(Backlogs, SlowStartsGetFewerAttemptsAndTheFindingSaysSo) {
  desk.runner.start = 70s;
  see(big_deposit);
  EXPECT_EQ(desk.result().findings.at(0).attempted, 2U);
  EXPECT_THAT(desk.result().findings.at(0).notes, Contains("time allowed only 2 of 5 attempts"));
}

}  // namespace
}  // namespace ordeal::test
