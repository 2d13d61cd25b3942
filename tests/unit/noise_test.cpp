#include "compare/noise.hpp"

#include "observing.hpp"

namespace ordeal::test {
namespace {

// Three runs of old. Each is a list of what `get` gave, event by event.
Json learned_from(const std::array<const char*, 3>& runs, Json (*observe)(const Json&) = observed_value) {
  std::array<Recording, 3> recordings;
  for (size_t run = 0; run < runs.size(); ++run) {
    std::vector<Step>& steps = recordings.at(run).steps;
    for (const Json& value : json(runs.at(run))) {
      steps.push_back(step_of(Event::operation("get"), observe(value), Json::object(), steps.size()));
    }
  }
  const std::array<const Recording*, 3> all{&recordings[0], &recordings[1], &recordings[2]};
  return learn_rules(*plan_with(R"({"vars": {"colours": ["green", "amber", "brown"]}})"), Json::array(), all);
}

TEST(NoiseLearning, LearnsNothingFromEqualRuns) { EXPECT_THAT(learned_from({"[1]", "[1]", "[1]"}), IsJson("[]")); }

TEST(NoiseLearning, HidesATimestampButNotWhatStandsBesideIt) {
  Comparison rules(to_text(learned_from(
      {R"(["paid 2024-01-01T10:00:00Z"])", R"(["paid 2024-01-01T10:00:00Z"])", R"(["paid 2024-01-01T10:00:01Z"])"})));
  constexpr const char* usual = R"("paid 2025-02-02T11:11:11Z")";
  EXPECT_THAT(rules.values(usual, R"("paid 2025-02-02T11:11:12Z")"), IsEmpty());
  EXPECT_THAT(rules.values(usual, R"("void 2025-02-02T11:11:12Z")"), Not(IsEmpty()));
  EXPECT_THAT(rules.values(usual, R"("paid 2025-02-02 11:11:11Z")"), Not(IsEmpty()));
}

TEST(NoiseLearning, IgnoresEpochSecondsButKeepsTheirType) {
  EXPECT_THAT(learned_from({R"([{"t": 1700000000, "n": 1}])", R"([{"t": 1700000000, "n": 1}])",
                            R"([{"t": 1700000001, "n": 1}])"}),
              IsJson(R"([{"at": ".outcome.value.t", "in": ["get"], "ignore": true, "keep_type": true}])"));
}

TEST(NoiseLearning, PairsTokensSoThatASwapIsStillCaught) {
  Comparison rules(to_text(learned_from({R"(["k3jd8s"])", R"(["p0qm2x"])", R"(["zz81ha"])"})));
  EXPECT_THAT(rules.values(R"("first-old")", R"("first-new")"), IsEmpty());
  EXPECT_THAT(rules.values(R"("second-old")", R"("second-new")"), IsEmpty());
  EXPECT_THAT(rules.values(R"("first-old")", R"("second-new")"), Not(IsEmpty()));
}

TEST(NoiseLearning, HidesOnlyTheWordThatVaries) {
  Comparison rules(to_text(learned_from({R"(["3 rows in 12ms"])", R"(["3 rows in 15ms"])", R"(["3 rows in 9ms"])"})));
  EXPECT_THAT(rules.values(R"("3 rows in 1ms")", R"("3 rows in 77ms")"), IsEmpty());
  EXPECT_THAT(rules.values(R"("3 rows in 1ms")", R"("4 rows in 1ms")"), Not(IsEmpty()));
}

TEST(NoiseLearning, HidesOrderButNotMembers) {
  EXPECT_THAT(learned_from({"[[1, 2, 3]]", "[[3, 1, 2]]", "[[1, 2, 3]]"}),
              IsJson(R"([{"at": ".outcome.value", "in": ["get"], "unordered": true}])"));
  EXPECT_THAT(learned_from({R"([["a", 1, "b", 2]])", R"([["b", 2, "a", 1]])", R"([["a", 1, "b", 2]])"}),
              IsJson(R"([{"at": ".outcome.value", "in": ["get"], "unordered": 2}])"));
}

TEST(NoiseLearning, LeavesALeafThatOnlySometimesDiffers) {
  EXPECT_THAT(learned_from({"[1, 5]", "[1, 6]", "[1, 7]"}), IsJson("[]"));
}

TEST(NoiseLearning, LeavesAChoiceAmongThePlansOwnWords) {
  EXPECT_THAT(learned_from({R"(["green"])", R"(["amber"])", R"(["brown"])"}), IsJson("[]"));
}

TEST(NoiseLearning, NeverHidesPresenceTypeOrTheKindOfOutcome) {
  EXPECT_THAT(learned_from({R"([{"a": 1}])", R"([{"b": 1}])", R"([{"c": 1}])"}), IsJson("[]"));
  EXPECT_THAT(learned_from({"[1]", R"(["1"])", "[null]"}), IsJson("[]"));
  const auto as_outcome = [](const Json& outcome) { return object_of("outcome", outcome); };
  EXPECT_THAT(learned_from({R"([{"status": 200}])", R"([{"status": 201}])", R"([{"status": 202}])"}, as_outcome),
              IsJson("[]"));
  EXPECT_THAT(learned_from({R"([{"exit": 0}])", R"([{"exit": 1}])", R"([{"exit": 2}])"}, as_outcome), IsJson("[]"));
  EXPECT_THAT(learned_from({R"([{"failure": "reset"}])", R"([{"failure": "down"}])", R"([{"failure": "timeout"}])"},
                           as_outcome),
              IsJson("[]"));
}

TEST(NoiseLearning, DoesNotLetAVaryingValueExcuseAMissingOne) {
  const auto against_one = [](const char* other) {
    return Comparison().observations(R"({"outcome": {"value": 1}})", other).at(0);
  };
  const Mismatch variation = against_one(R"({"outcome": {"value": 2}})");
  EXPECT_TRUE(variation_explains(variation, against_one(R"({"outcome": {"value": 3}})")));
  EXPECT_FALSE(variation_explains(variation, against_one(R"({"outcome": {"value": null}})")));
  EXPECT_FALSE(variation_explains(variation, against_one(R"({"outcome": {"failure": "exited"}})")));
}

}  // namespace
}  // namespace ordeal::test
