// The decision table of triage: what the reruns show, and the fate and exit code that follow.

#include <random>

#include "scripted_runner.hpp"
#include "seeded.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;
using testing::Pair;
using Shelf = Archive::Shelf;
using Trouble = Scene::Trouble;

Scene buggy() { return {{"limit"}}; }
Scene buggy_one_run_in(size_t every, size_t run) { return run % every == every - 1 ? buggy() : Scene(); }

// Runs of old alone are not counted, or every run of new could fall on the same beat.
std::function<Scene(const RunRequest&, size_t)> buggy_one_time_in(size_t every) {
  return [every, runs = size_t{0}](const RunRequest& request, size_t) mutable {
    return request.options.only ? Scene() : buggy_one_run_in(every, runs++);
  };
}

struct Decision {
  const char* when;
  std::function<Scene(const RunRequest&, size_t)> reruns;
  const char* fate;
  int exit_code;
};

TEST(Deciding, WhatTheRerunsShowGivesTheFate) {
  const auto always = [](const Scene& scene) { return [scene](const RunRequest&, size_t) { return scene; }; };
  const auto skipping_time = [](Scene scene) {
    scene.skipped = 100ms;
    return scene;
  };
  const std::vector<Decision> table{
      {"it shows every time", always(buggy()), "confirmed", 1},
      {"it shows one time in three", buggy_one_time_in(3), "confirmed", 1},
      {"it never shows again", always({}), "not_reproduced", 0},
      {"one start fails", [](auto&, size_t run) { return run == 0 ? Scene{.trouble = Trouble::no_start} : buggy(); },
       "confirmed", 1},
      {"no start works", always({.trouble = Trouble::no_start}), "not_judged", 3},
      {"ordeal is in trouble", always({.trouble = Trouble::broken}), "not_judged", 3},
      {"the run is stopped", always({.trouble = Trouble::stopped}), "not_judged", 3},
      {"it shows in real time too", always(skipping_time(buggy())), "confirmed", 1},
      {"it needs virtual time",
       [&](const RunRequest& request, size_t) { return request.options.real_time ? Scene() : skipping_time(buggy()); },
       "not_judged", 3},
      {"it is flaky, and needs virtual time",
       [&](const RunRequest& request, size_t run) {
         return request.options.real_time ? Scene() : skipping_time(buggy_one_run_in(2, run));
       },
       "not_judged", 3},
  };
  for (const Decision& decision : table) {
    SCOPED_TRACE(decision.when);
    Desk desk;
    desk.runner.script = decision.reruns;
    desk.triage.take(desk.see(big_deposit, buggy()).value());
    EXPECT_THAT(desk.result().fates, ElementsAre(Pair(decision.fate, 1U)));
    EXPECT_EQ(desk.result().exit_code(), decision.exit_code);
    // What was not judged waits for the next run.
    EXPECT_EQ(desk.archive.load(Shelf::pending).size(), decision.exit_code == 3 ? 1U : 0U);
  }
}

TEST(Deciding, AFindingIsShrunkAndItsSecondSightingCostsNoRun) {
  Desk desk;
  desk.always(buggy());
  const Sighting sighting = desk.see(big_deposit, buggy()).value();
  desk.triage.take(sighting);
  const size_t runs = desk.runner.runs;
  desk.triage.take(sighting);
  EXPECT_EQ(desk.runner.runs, runs);
  const Finding finding = desk.result().findings.at(0);
  EXPECT_TRUE(finding.minimal);
  EXPECT_EQ(finding.length, 2U);
  EXPECT_EQ(finding.count, 2U);
}

std::string after_many_pings(std::string events) {
  for (int pings = 0; pings < 100; ++pings) events.insert(1, R"({"op": "ping"},)");
  return events;
}

TEST(Deciding, ALongStoryIsNotRunAgainIfItsLastEventNeedsLittleOfIt) {
  Desk desk;
  size_t longest = 0;
  desk.runner.script = [&](const RunRequest& request, size_t) {
    longest = std::max(longest, request.story.events.size());
    return buggy();
  };
  desk.triage.take(desk.see(after_many_pings(big_deposit), buggy()).value());
  const Finding finding = desk.result().findings.at(0);
  EXPECT_EQ(finding.original_length, 104U);
  EXPECT_EQ(finding.length, 2U);
  EXPECT_LT(longest, 10U);
}

TEST(Deciding, ALongStoryStillGivesItsFindingIfItsLastEventNeedsMoreThanItRefersTo) {
  Desk desk;
  desk.always({{"rich"}});
  const std::string events = after_many_pings(R"([{"id": 1, "op": "open"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 600}},
    {"op": "balance", "args": {"account": {"$ref": 1}}}])");
  desk.triage.take(desk.see(events, {{"rich"}}).value());
  EXPECT_EQ(desk.result().findings.at(0).length, 3U);
}

// Gives the length of the longest story that was run on fresh processes.
size_t decide_with(Desk& desk, const std::string& events, const std::function<Scene(size_t run)>& scene_of) {
  size_t longest = 0;
  desk.runner.script = [&](const RunRequest& request, size_t run) {
    if (request.fresh) longest = std::max(longest, request.story.events.size());
    return scene_of(run + 1);
  };
  desk.triage.take(desk.see(events, scene_of(0)).value());
  return longest;
}

TEST(Deciding, ARowTooManyIsShrunkWithoutFreshStartsThoughItsValuesVary) {
  const auto rows = [](size_t count, size_t run) { return object_of("value", std::vector(count, 1000 + run)); };
  const char* events = R"([{"op": "open"}, {"op": "open"}, {"op": "ping"}])";
  Desk desk;
  EXPECT_EQ(decide_with(desk, events, [&](size_t run) { return Scene{.pongs = {rows(0, run), rows(1, run)}}; }), 1U);
  EXPECT_EQ(desk.result().findings.at(0).length, 1U);

  Desk equal;
  decide_with(equal, events, [&](size_t run) { return Scene{.pongs = {rows(run % 3, 0), rows(run % 3 + 1, 0)}}; });
  EXPECT_THAT(equal.result().findings, IsEmpty());
}

TEST(Deciding, ATickOfTheClockOnTheWayCostsNoFreshStart) {
  Desk desk;
  const auto scene_of = [](size_t run) {
    const char* late = run == 1 ? "2024-05-01T10:00:01Z" : "2024-05-01T10:00:00Z";
    return Scene{{"limit"}, {object_of("value", "2024-05-01T10:00:00Z"), object_of("value", late)}};
  };
  EXPECT_EQ(decide_with(desk, big_deposit, scene_of), 2U);
  EXPECT_EQ(desk.result().findings.at(0).mismatch.signature.event(), "deposit");
}

TEST(Deciding, AMismatchThatKeepsComingAndNeverReproducesIsNoPass) {
  Desk desk;
  for (int sighting = 0; sighting < 3; ++sighting) desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_EQ(desk.result().exit_code(), 3);
}

TEST(Deciding, AMismatchThatThereWasNoTimeToLookForIsNotJudged) {
  Desk desk;
  desk.runner.runs_in_time = 0;
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_THAT(desk.result().fates, ElementsAre(Pair("not_judged", 1U)));
}

TEST(Deciding, AFlakyMismatchThatOldHadNoTimeToShareIsNotJudged) {
  Desk desk;
  desk.runner.script = [](const RunRequest&, size_t run) { return buggy_one_run_in(2, run); };
  desk.runner.runs_in_time = 0;
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_THAT(desk.result().fates, ElementsAre(Pair("not_judged", 1U)));
  EXPECT_LT(desk.runner.runs, 12U);
}

TEST(Deciding, AStoryIsNotMinimalIfACandidateCouldNotBeTried) {
  Desk desk;
  desk.runner.script = [](const RunRequest& request, size_t) {
    return request.story.events.size() < 4 ? Scene{.trouble = Trouble::no_start} : buggy();
  };
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_FALSE(desk.result().findings.at(0).minimal);
}

TEST(Deciding, ALearnedRuleExcusesWhatItCovers) {
  Desk desk;
  desk.runner.script = [](const RunRequest&, size_t run) { return with_clocks(run + 1); };
  desk.triage.take(desk.see(one_ping, with_clocks(0)).value());
  EXPECT_THAT(desk.result().fates, ElementsAre(Pair("excused_by_rule", 1U)));
  EXPECT_EQ(desk.result().exit_code(), 0);
}

TEST(Deciding, ALearnedRuleDoesNotExcuseWhatMerelyFailedToShow) {
  Desk desk;
  desk.runner.script = [](const RunRequest&, size_t run) { return with_clocks(run); };
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_EQ(desk.result().noise.size(), 1U);
  EXPECT_THAT(desk.result().fates, ElementsAre(Pair("not_reproduced", 1U)));
}

TEST(Deciding, ARegressionBehindNoiseIsFound) {
  Desk desk;
  desk.runner.script = [](const RunRequest&, size_t run) { return with_clocks(run, {"limit"}); };
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  EXPECT_EQ(desk.result().findings.at(0).mismatch.signature.event(), "deposit");
}

TEST(Deciding, WhatOldDidInTheSightingAloneIsStillSomethingThatOldDoes) {
  const Json one = json(R"({"value": ["x", "y"]})");
  Desk desk;
  desk.always({.pongs = {one, one}});
  desk.triage.take(desk.see(one_ping, {.pongs = {json(R"({"value": ["y", "x"]})"), one}}).value());
  EXPECT_THAT(desk.result().fates, ElementsAre(testing::Key("excused_by_rule")));
}

TEST(Deciding, WhatNewShowsRarelyIsAFindingOnlyIfOldNeverDoes) {
  for (const bool is_shared : {false, true}) {
    Desk desk({}, {.shrink = false});
    const auto slow_on = [](Role role) {
      Scene scene;
      scene.pongs[role] = object_of("value", "slow");
      return scene;
    };
    desk.runner.script = [&](const RunRequest&, size_t run) {
      return run % 7 == 3 ? slow_on(Role::new_side) : is_shared && run % 7 == 6 ? slow_on(Role::old_side) : Scene();
    };
    desk.triage.take(desk.see(one_ping, slow_on(Role::new_side)).value());
    EXPECT_EQ(desk.result().exit_code(), is_shared ? 0 : 1);
  }
}

TEST(Deciding, WhatWasTooRareToJudgeIsExcusedOnlyIfOldIsLaterSeenToDoIt) {
  for (const char* olds_answer : {"slow", "late"}) {
    Desk desk({}, {.shrink = false});
    const auto answering = [](Role role, const char* answer) {
      Scene scene;
      scene.pongs[role] = object_of("value", answer);
      return scene;
    };
    desk.runner.script = [&](const RunRequest&, size_t run) {
      return run < 2 ? answering(Role::new_side, "slow") : Scene();
    };
    desk.triage.take(desk.see(one_ping, answering(Role::new_side, "slow")).value());
    EXPECT_THAT(desk.result().fates, ElementsAre(Pair("not_judged", 1U)));

    desk.always({});
    desk.triage.take(desk.see(one_ping, answering(Role::old_side, olds_answer)).value());
    desk.triage.finish();
    EXPECT_EQ(desk.result().exit_code(), olds_answer == std::string("slow") ? 0 : 3);
  }
}

TEST(Deciding, ASideThatStartsSomeOfTheTimeIsNeitherAFindingNorAPass) {
  for (const size_t every : {1, 3}) {
    Desk desk;
    const Scene no_start{.trouble = Trouble::no_start};
    desk.runner.script = [&](const RunRequest&, size_t run) { return run % every == 0 ? no_start : Scene(); };
    Trace trace = desk.runner.play({desk.plan, {}, {.compares_start = true}}, no_start);
    desk.triage.take(sighting_in(trace, {}).value());
    EXPECT_EQ(desk.result().exit_code(), every == 1 ? 1 : 3);
  }
}

TEST(Deciding, WhatNeedsUsedProcessesMustShowEveryTime) {
  for (const size_t lucky_runs : {size_t{3}, SIZE_MAX}) {
    Desk desk;
    size_t runs = 0;
    desk.runner.script = [&](const RunRequest& request, size_t) {
      if (request.story.earlier.empty()) return Scene();
      ++runs;
      return runs <= lucky_runs || runs % 2 == 0 ? buggy() : Scene();
    };
    Sighting sighting = desk.see(big_deposit, buggy()).value();
    sighting.served = {R"({"events": [{"op": "ping"}]})"};
    desk.triage.take(sighting);
    EXPECT_THAT(desk.result().fates, ElementsAre(Pair(lucky_runs == 3 ? "not_reproduced" : "confirmed", 1U)));
  }
}

TEST(Deciding, WhatWasNotJudgedOnUsedProcessesStaysPendingWithTheirPast) {
  Desk desk;
  desk.runner.script = [](const RunRequest& request, size_t) {
    return request.story.earlier.empty() ? Scene() : Scene{.trouble = Trouble::stopped};
  };
  Sighting sighting = desk.see(big_deposit, buggy()).value();
  sighting.served = {R"({"events": [{"op": "ping"}]})"};
  desk.triage.take(sighting);
  EXPECT_EQ(desk.archive.load(Shelf::pending).at(0).story.value().earlier.size(), 1U);
}

TEST(Deciding, NoiseThatNoRuleFitsIsNoPass) {
  Desk desk;
  desk.runner.script = [](const RunRequest&, size_t run) { return with_moods(run); };
  desk.triage.take(desk.see(one_ping, with_moods(1)).value());
  EXPECT_THAT(desk.result().findings, IsEmpty());
  EXPECT_THAT(desk.result().fates, Contains(testing::Key("noise")));
  EXPECT_EQ(desk.result().exit_code(), 3);
}

TEST(Deciding, AMismatchPastTheLimitOnFindingsIsCounted) {
  Desk desk({}, {.max_findings = 1});
  const Scene both{{"limit", "quotes"}};
  desk.always(both);
  desk.triage.take(desk.see(big_deposit, both).value());
  desk.triage.take(desk.see(R"([{"op": "greet", "args": {"name": "'"}}])", both).value());
  EXPECT_THAT(desk.result().fates, ElementsAre(Pair("confirmed", 1U), Pair("not_judged", 1U)));
}

// What a first run leaves behind, in which the bug showed in one run out of `every`.
MemoryArchive earlier_finding(size_t every) {
  Desk desk;
  desk.runner.script = buggy_one_time_in(every);
  desk.triage.take(desk.see(big_deposit, buggy()).value());
  return desk.archive;
}

TEST(Reviewing, WhatTheRerunsShowGivesTheFateOfAnEarlierFinding) {
  const std::vector<Decision> table{
      {"it is still there", [](auto&, size_t) { return buggy(); }, "confirmed", 1},
      {"it is gone", [](auto&, size_t) { return Scene(); }, "fixed", 0},
      {"no start works", [](auto&, size_t) { return Scene{.trouble = Trouble::no_start}; }, "not_judged", 3},
  };
  for (const Decision& decision : table) {
    SCOPED_TRACE(decision.when);
    Desk desk(earlier_finding(1));
    desk.runner.script = decision.reruns;
    desk.review();
    EXPECT_THAT(desk.result().fates, ElementsAre(Pair(decision.fate, 1U)));
    EXPECT_EQ(desk.result().exit_code(), decision.exit_code);
  }
}

TEST(Reviewing, AFindingThatNoiseNowHidesIsNotFixed) {
  MemoryArchive archive = earlier_finding(1);
  Story& story = *archive.shelves[Shelf::findings].begin()->second.story;
  story.events = {Event::operation("ping")};
  story.mismatch = mismatch_to_json(Desk().see(one_ping, with_moods(1)).value().seen.mismatches.front());
  Desk desk(archive);
  desk.runner.script = [](const RunRequest&, size_t run) { return with_moods(run); };
  desk.review();
  EXPECT_THAT(desk.result().fixed, IsEmpty());
  EXPECT_EQ(desk.result().exit_code(), 3);
}

TEST(Reviewing, AFlakyFindingNeedsManyCleanAttemptsToBeGone) {
  const MemoryArchive archive = earlier_finding(3);
  const Story story = *archive.load(Shelf::findings).at(0).story;
  for (const bool is_by_replay : {false, true}) {
    const auto exit_code = [&](size_t every, size_t runs_in_time) {
      Desk desk(archive);
      desk.runner.script = [every](const RunRequest&, size_t run) { return buggy_one_run_in(every, run); };
      desk.runner.runs_in_time = runs_in_time;
      is_by_replay ? static_cast<void>(desk.replay(story)) : desk.review();
      return desk.result().exit_code();
    };
    EXPECT_EQ(exit_code(12, SIZE_MAX), 1);
    EXPECT_EQ(exit_code(SIZE_MAX, SIZE_MAX), 0);
    EXPECT_EQ(exit_code(SIZE_MAX, 6), 3);
  }
}

TEST(Reviewing, FindingsThatTimeLeftNoRoomForAreNoPass) {
  Desk desk(earlier_finding(1));
  desk.runner.runs_in_time = 0;
  desk.review();
  EXPECT_EQ(desk.result().exit_code(), 3);
}

TEST(Reviewing, TheRulesOfAStoredStoryHoldForThatStoryAlone) {
  MemoryArchive archive = earlier_finding(1);
  archive.shelves[Shelf::findings].begin()->second.story->compare =
      json(R"([{"at": ".outcome.value", "ignore": true}])");
  Desk desk(archive);
  desk.review();
  EXPECT_TRUE(desk.see(one_ping, with_clocks(0)));
}

TEST(Ledgers, AnOpenTicketIsADoubtAndAClosedOneCannotBeClosedAgain) {
  Ledger ledger({});
  const Ledger::Ticket ticket = ledger.open({.path = {"outcome"}, .signature = Signature::from_text("get .outcome")});
  EXPECT_EQ(ledger.result(Ledger::Standing::finished, 0).exit_code(), 3);
  ledger.close(ticket, ExcusedByRule{});
  EXPECT_EQ(ledger.result(Ledger::Standing::finished, 0).exit_code(), 0);
  EXPECT_EQ(ledger.result(Ledger::Standing::under_way, 0).exit_code(), 3);
  EXPECT_THROW(ledger.close(ticket, ExcusedByRule{}), std::logic_error);
}

size_t count_fates(const Result& result) {
  size_t count = 0;
  for (const auto& [name, times] : result.fates) count += times;
  return count;
}

TEST(Accounting, EverySightingGetsOneFateAndNoneThatIsUnjudgedPasses) {
  std::set<std::string> fates_seen;
  expect_property(150, [&] {
    const auto percent_of = [](std::vector<size_t> choices) {
      return choices.at(any_below(static_cast<int>(choices.size())));
    };
    const size_t bug_rate = percent_of({0, 20, 60, 100});
    const size_t trouble_rate = percent_of({0, 0, 5, 40});
    const int noise = any_below(4);
    const bool is_noisy = noise == 1 || noise == 2;
    std::minstd_rand random(any_below(1000) + 1);

    Desk desk({}, {.shrink = any_below(3) > 0});
    desk.runner.jobs = 1 + any_below(3);
    desk.runner.runs_in_time = any_below(2) == 0 ? any_below(30) : SIZE_MAX;
    desk.runner.script = [&](const RunRequest&, size_t run) {
      Scene scene = noise == 1 ? with_clocks(run) : noise == 2 ? with_moods(random()) : Scene();
      if (random() % 100 < bug_rate) scene.bugs = {"limit"};
      if (random() % 100 < trouble_rate) scene.trouble = static_cast<Trouble>(1 + random() % 3);
      return scene;
    };

    const size_t sightings = 1 + any_below(3);
    const Sighting sighting = desk.see(big_deposit, buggy()).value();
    for (size_t taken = 0; taken < sightings; ++taken) {
      const size_t before = count_fates(desk.result());
      desk.triage.take(sighting);
      // Noise is a mismatch of its own, which the reruns meet on their way.
      const size_t fates = count_fates(desk.result()) - before;
      RC_ASSERT(fates == 1U || (is_noisy && fates > 1U));
    }

    const Result result = desk.result();
    for (const auto& [name, times] : result.fates) fates_seen.insert(name);
    for (const Unjudged& one : result.not_judged) RC_ASSERT(one.why.find("the run ended") == std::string::npos);
    for (const Result& checkpoint : desk.archive.checkpoints) RC_ASSERT(checkpoint.exit_code() != 0);
    // A pass needs every sighting to have been looked for in vain, and a bug that always shows never is.
    if (result.exit_code() != 0) return;
    RC_ASSERT((result.fates == decltype(result.fates){{"not_reproduced", sightings}}));
    RC_ASSERT(bug_rate < 100U);
    RC_ASSERT(desk.archive.load(Shelf::pending).empty());
    RC_ASSERT(result.unconfirmed.at(0).attempted >= desk.context.attempts);
  });
  EXPECT_THAT(fates_seen, testing::IsSupersetOf({"confirmed", "duplicate", "not_judged", "not_reproduced"}));
}

}  // namespace
}  // namespace ordeal::test
