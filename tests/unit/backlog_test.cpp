// Which mismatch is dealt with when, in a run with a time limit.

#include "scripted_runner.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

class Backlogs : public testing::Test {
 protected:
  static constexpr const char* odd_name = R"([{"op": "ping"}, {"op": "greet", "args": {"name": "it's"}}])";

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

  const Scene all_bugs{{"limit", "quotes"}};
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
  // The same signature as the finding's in a story of another shape, which is the shorter of the two that wait.
  Sighting familiar = desk.see(big_deposit, all_bugs).value();
  see(big_deposit);
  familiar.story.events.erase(familiar.story.events.begin(), familiar.story.events.end() - 1);
  desk.triage.take(familiar);
  see(odd_name);
  ASSERT_EQ(desk.triage.waiting(), 2U);
  desk.triage.work_if_due();
  EXPECT_EQ(desk.result().findings.at(1).mismatch.signature.event(), "greet");
}

Mismatch text_at(const std::string& path, const char* mine = "a", const char* theirs = "b") {
  return mismatch_from_json({{"path", path},
                             {"general_path", path},
                             {"old", mine},
                             {"new", theirs},
                             {"signature", Signature("pay", path, {"string", "string"}).text()}});
}

TEST(Waiting, ATickOrAKnownEditIsPassedAfterAnyFaultButOtherValuesAreNot) {
  const Mismatch found = text_at(".state.users.mail", "a@example.com", "a@Example.com");
  Ledger ledger{{}};
  ledger.enter(found, Confirmed{{.id = "1", .mismatch = found}});
  const auto is_passed = [&](const char* mine, const char* waiting, const char* later) {
    Backlog backlog(ledger);
    backlog.add({.sighting = {.seen = {{text_at(".outcome.body.it", mine, waiting)}}}});
    const Story with_fault{.events = {Event::fault("slow"), Event::operation("pay")}};
    return find_known(backlog.provisional(), {with_fault}, text_at(".outcome.body.it", mine, later)).has_value();
  };
  EXPECT_TRUE(is_passed("b@example.com", "b@Example.com", "b@Example.com"));
  EXPECT_FALSE(is_passed("b@example.com", "b@Example.com", "c@example.org"));
  EXPECT_TRUE(is_passed("2024-05-01T10:00:01Z", "2024-05-01T10:00:02Z", "2024-05-01T10:00:00Z"));
  EXPECT_FALSE(is_passed("2024-05-01T10:00:01Z", "2024-05-01T10:00:02Z", "2024-05-01T11:00:01Z"));
  EXPECT_FALSE(is_passed("paid", "void", "void"));
}

TEST(Waiting, ATickAfterAChangedValueIsNotPassedWithoutThatChange) {
  const Mismatch tick = text_at(".outcome.body.due", "2024-05-01T10:00:01Z", "2024-05-01T10:00:02Z");
  Mismatch after_change = tick;
  after_change.after = {text_at(".state.terms").signature};
  const Ledger ledger{{}};
  Backlog backlog(ledger);
  backlog.add({.sighting = {.seen = {{after_change}}}});
  const Story story{.events = {Event::operation("pay")}};
  EXPECT_TRUE(find_known(backlog.provisional(), {story}, after_change));
  EXPECT_FALSE(find_known(backlog.provisional(), {story}, tick));
}

TEST(Waiting, WhatAKnownCauseMayExplainIsNotUrgent) {
  const Mismatch key = text_at(".effects.bank[0].key", "k1", "other");
  Ledger ledger{{}};
  ledger.enter(key, Confirmed{{.id = "1", .mismatch = key, .faults = {"slow"}}});
  const auto is_urgent = [&](const std::vector<Mismatch>& step, const Events& events = {Event::fault("slow")}) {
    Trace trace{.story = {.events = events}, .end = Mismatched{step}};
    Backlog backlog(ledger);
    backlog.add({.sighting = sighting_in(trace, {}).value()});
    return backlog.count_urgent() == 1;
  };
  const Mismatch receipt = text_at(".outcome.body.receipt");
  EXPECT_TRUE(is_urgent({receipt}));
  EXPECT_FALSE(is_urgent({receipt, key}));
  EXPECT_TRUE(is_urgent({receipt, key}, {}));
  EXPECT_TRUE(is_urgent({receipt, text_at(".effects.bank[0].note")}));

  const Mismatch id = text_at(".outcome.body.id", "<id 1>", "<id 2>");
  EXPECT_FALSE(is_urgent({receipt, id}));
  EXPECT_TRUE(is_urgent({id, receipt}));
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

TEST_F(Backlogs, WhatOnlyWaitedIsFixedOrFoundByTheNextRun) {
  see(big_deposit);
  see(odd_name);
  for (const bool is_still_there : {false, true}) {
    Desk next(desk.archive);
    next.always(is_still_there ? Scene{{"quotes"}} : Scene());
    next.review();
    EXPECT_EQ(next.result().exit_code(), is_still_there ? 1 : 0);
    EXPECT_EQ(next.result().fixed.size(), is_still_there ? 1U : 2U);
    EXPECT_THAT(next.archive.load(Archive::Shelf::pending), IsEmpty());
  }
}

TEST_F(Backlogs, WithSlowStartsAnEarlierFindingCostsOneRunUnlessItHasGone) {
  see(big_deposit);
  for (const bool is_still_there : {false, true}) {
    Desk next(desk.archive);
    next.runner.limit = 1000s;
    next.runner.start = 70s;
    next.always(is_still_there ? all_bugs : Scene());
    next.review();
    EXPECT_EQ(next.result().exit_code(), is_still_there ? 1 : 0);
    EXPECT_EQ(next.runner.runs == 1, is_still_there);
  }
}

TEST_F(Backlogs, SlowStartsGetFewerAttemptsAndTheFindingSaysSo) {
  desk.runner.start = 70s;
  see(big_deposit);
  EXPECT_EQ(desk.result().findings.at(0).attempted, 2U);
  EXPECT_THAT(desk.result().findings.at(0).notes, Contains("time allowed only 2 of 5 attempts"));
}

}  // namespace
}  // namespace ordeal::test
