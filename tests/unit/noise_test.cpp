// What is learned from runs of old, and what each envelope then lets pass and does not.

#include "compare/noise.hpp"

#include "envelopes/learner.hpp"
#include "observing.hpp"

namespace ordeal::test {
namespace {

const WallTime noon = *parse_time("2024-01-01T12:00:00Z");  // 1704110400

// Each run is a list of what `get` gave, event by event. They are a second apart, from noon on.
Json learned_from(const Texts& runs, bool are_fresh = true, Json (*observe)(const Json&) = observed_value) {
  std::vector<Sample> samples;
  for (const std::string& run : runs) {
    Sample& sample = samples.emplace_back(Sample{.id = samples.size(), .is_fresh = are_fresh});
    std::vector<Step>& steps = sample.recording.steps;
    for (const Json& value : json(run)) {
      steps.push_back(step_of(Event::operation("get"), observe(value), Json::object(), steps.size()));
      steps.back().time = noon + std::chrono::seconds(sample.id);
    }
  }
  EnvelopeBook book;
  Learner(*plan_with("{}"), book, Json::array(), [](const Path& /*calls*/) { return Json::array(); }).learn(samples);
  return book.rules(EnvelopeBook::Limits::with);
}

struct NoiseCase {
  const char* what;
  Texts of_old;  // one value for each run; the first is old's when new is judged
  Texts equal;
  Texts changed;
};

const std::vector<NoiseCase> noise_cases{
    {"a time in a text",
     {R"("paid 2024-01-01T13:00:00Z")", R"("paid 2024-01-01T13:00:01Z")"},
     {R"("paid 2024-01-01T13:00:01Z")"},
     {R"("void 2024-01-01T13:00:01Z")", R"("paid 2024-01-01 13:00:01Z")", R"("paid 2024-01-01T13:00:01.5Z")",
      R"("paid 2024-01-01T13:00:01+00:00")", R"("paid 2024-01-02T13:00:00Z")"}},
    {"a time as a number",
     {"1704110400", "1704110401"},
     {"1704110399"},
     {"1704110400000", "1704110460", R"("1704110401")", "null"}},
    {"a token",
     {R"("9f3a77c1d2e4b5a6c7d8e9f0a1b2c3d4e5f60718")", R"("0a1b2c3d4e5f60718293a4b5c6d7e8f9a0b1c2d3")"},
     {R"("ffeeddccbbaa99887766554433221100ffeeddcc")"},
     {R"("17")", R"("FFEEDDCCBBAA99887766554433221100FFEEDDCC")", R"("0000000000000000000000000000000000000017")"}},
    {"a cookie",
     {R"("sid=9f3a77c1d2e4; Path=/")", R"("sid=0a1b2c3d4e5f; Path=/")"},
     {R"("sid=aaaa1111bbbb; Path=/")"},
     {R"("sid=aaaa1111bbbb; Path=/a")", R"("sid=aaaa1111bbbb")", R"("sid=aaaa; Path=/")"}},
    {"a URL",
     {R"("https://a.test/x/9f3a77c1d2e4/1")", R"("https://a.test/x/0a1b2c3d4e5f/1")"},
     {R"("https://a.test/x/aaaa1111bbbb/1")"},
     {R"("https://b.test/x/aaaa1111bbbb/1")", R"("https://a.test/x/aaaa1111bbbb/2")"}},
    // {"a":1}.{"r":"u","j":"…"}; the changed ones have "r":"a" and {"a":2}.
    {"a JWT",
     {R"("eyJhIjoxfQ.eyJyIjoidSIsImoiOiJhMWIyYzNkNCJ9.s1g2")", R"("eyJhIjoxfQ.eyJyIjoidSIsImoiOiJkNGMzYjJhMSJ9.g3s4")"},
     {R"("eyJhIjoxfQ.eyJyIjoidSIsImoiOiJkNGMzYjJhMSJ9.x7y8")"},
     {R"("eyJhIjoxfQ.eyJyIjoiYSIsImoiOiJkNGMzYjJhMSJ9.x7y8")",
      R"("eyJhIjoyfQ.eyJyIjoidSIsImoiOiJkNGMzYjJhMSJ9.x7y8")"}},
    {"one of two numbers in a text",
     {R"("ref no 12ms, items no 3")", R"("ref no 15ms, items no 3")", R"("ref no 9ms, items no 3")"},
     {R"("ref no 20ms, items no 3")"},
     {R"("ref no 20ms, items no 4")", R"("ref no 20s, items no 3")", R"("ref no 900ms, items no 3")"}},
    {"a number",
     {"420000", "150000", "910000"},
     {"100000", "999999"},
     {"0", "420", "420000.5", "-420000", "42000000", R"("420001")"}},
    {"a choice", {"100", "200", "100", "200"}, {"200"}, {"150"}},
    {"a key that may be missing", {R"({"a": 1})", "{}"}, {"{}"}, {R"({"a": 2})", R"({"a": 1, "b": 1})"}},
    {"a random key",
     {R"({"k:9f3a77c1": 1})", R"({"k:0a1b2c3d": 1})"},
     {R"({"k:aaaa1111": 1})"},
     {R"({"k:aaaa1111": 2})", R"({"k:aaaa": 1})", R"({"j:aaaa1111": 1})", "{}"}},
    {"a list's length",
     {R"([{"n": 1, "in": "EUR"}])", R"([{"n": 2, "in": "EUR"}, {"n": 3, "in": "EUR"}])"},
     {R"([{"n": 7, "in": "EUR"}, {"n": 7, "in": "EUR"}])", R"([{"n": 7, "in": "EUR"}])"},
     {"[]", R"([{"n": "7", "in": "EUR"}])", R"([{"n": 7, "in": "USD"}])", R"([{"n": 7}, {"n": 7}])"}},
    {"an order", {"[1, 2, 3]", "[3, 1, 2]"}, {"[2, 3, 1]"}, {"[1, 2, 4]", "[1, 2]"}},
    {"ties in a sorted list",
     {R"([{"n": 1, "p": 1}, {"n": 2, "p": 1}, {"n": 3, "p": 2}, {"n": 4, "p": 2}])",
      R"([{"n": 2, "p": 1}, {"n": 1, "p": 1}, {"n": 3, "p": 2}, {"n": 4, "p": 2}])"},
     {R"([{"n": 1, "p": 1}, {"n": 2, "p": 1}, {"n": 4, "p": 2}, {"n": 3, "p": 2}])"},
     {R"([{"n": 3, "p": 2}, {"n": 4, "p": 2}, {"n": 1, "p": 1}, {"n": 2, "p": 1}])"}},
    {"a token's first word",
     {R"("live9f3a77c1d2e4")", R"("live0a1b2c3d4e5f")"},
     {R"("live1111aaaabbbb")"},
     {R"("test1111aaaabbbb")"}},
    {"an expiry that is spread out", {"1704113400", "1704116400", "1704114400"}, {"1704115000"}, {"1704109800"}},
    {"an order of pairs",
     {R"(["a", 1, "b", 2])", R"(["b", 2, "a", 1])"},
     {R"(["b", 2, "a", 1])"},
     {R"(["a", 2, "b", 1])"}},
    {"one item of a record", {"[17, 5]", "[31, 5]", "[23, 5]"}, {"[20, 5]"}, {"[20, 6]"}}};

TEST(Envelopes, EachLetsPassWhatOldCouldSayAndNothingElse) {
  for (const NoiseCase& one : noise_cases) {
    Texts runs;
    for (const std::string& value : one.of_old) runs.push_back("[" + value + "]");
    const std::string rules = to_text(learned_from(runs));
    SCOPED_TRACE(std::string(one.what) + ": " + rules);
    EXPECT_THAT(rules, Not(HasSubstr("unknown")));
    const auto differences = [&](const std::string& value) {
      Comparison comparison(rules);
      Step step = step_of(comparison.event, observed_value(json(one.of_old.front())), observed_value(json(value)));
      step.time = noon;
      return paths_of(comparison.comparer.compare(step));
    };
    for (const std::string& value : one.equal) EXPECT_THAT(differences(value), IsEmpty()) << value;
    for (const std::string& value : one.changed) EXPECT_THAT(differences(value), Not(IsEmpty())) << value;
  }
}

TEST(Envelopes, NothingIsLearnedFromEqualRuns) { EXPECT_THAT(learned_from({"[1]", "[1]", "[1]"}), IsJson("[]")); }

TEST(Envelopes, TokensStayPairedAndFresh) {
  Comparison rules(to_text(learned_from({R"(["k3jd8sk3jd8s"])", R"(["p0qm2xp0qm2x"])"})));
  EXPECT_THAT(rules.values(R"("first0of0old")", R"("first0of0new")"), IsEmpty());
  EXPECT_THAT(rules.values(R"("other0of0old")", R"("other0of0new")"), IsEmpty());
  EXPECT_THAT(rules.values(R"("first0of0old")", R"("other0of0new")"), Not(IsEmpty()));
  EXPECT_THAT(rules.values(R"("third0of0old")", R"("other0of0new")"), Not(IsEmpty()));
}

TEST(Envelopes, ANumberThatTheStoryMostlyDecidesIsHeldNearOlds) {
  Comparison rules(to_text(learned_from({"[100, 5000]", "[102, 5001]", "[101, 5003]"})));
  EXPECT_THAT(rules.values("70000", "70002"), IsEmpty());
  EXPECT_THAT(rules.values("100", "4000"), Not(IsEmpty()));
}

TEST(Envelopes, WipedProcessesTeachTokensButNoCounterThatMayHaveLeaked) {
  EXPECT_EQ(learned_from({R"(["k3jd8sk3jd8s"])", R"(["p0qm2xp0qm2x"])"}, false).size(), 1U);
  EXPECT_THAT(learned_from({"[4]", "[8]", "[12]"}, false), IsJson("[]"));
  EXPECT_THAT(learned_from({R"(["order00000000004"])", R"(["order00000000008"])"}, false), IsJson("[]"));
}

TEST(Envelopes, WhatFollowsFromAShedRequestIsExcusedOnlyAfterOne) {
  const auto as_outcome = [](const Json& outcome) { return object_of("outcome", outcome); };
  Comparison rules(to_text(
      learned_from({R"([{"status": 200}, {"status": 200, "n": 1}])", R"([{"status": 503}, {"status": 200, "n": 0}])"},
                   true, as_outcome)));
  const auto paths = [&](const char* mine, const char* theirs) {
    return paths_of(rules.comparer.compare(step_of(rules.event, as_outcome(json(mine)), as_outcome(json(theirs)))));
  };
  EXPECT_THAT(paths(R"({"n": 1})", R"({"n": 0})"), ElementsAre(".outcome.n"));
  EXPECT_THAT(paths(R"({"status": 200})", R"({"status": 500})"), ElementsAre(".outcome.status"));
  EXPECT_THAT(paths(R"({"status": 200})", R"({"status": 503})"), IsEmpty());
  EXPECT_THAT(paths(R"({"n": 1, "m": 1})", R"({"n": 0, "m": 0})"), ElementsAre(".outcome.m"));
}

TEST(Envelopes, ManyPlacesAreLearnedFromTwoRuns) {
  Texts runs;
  for (const int64_t second : {1704110400, 1704110401}) {
    Json times;
    for (int key = 0; key < 800; ++key) times["at" + std::to_string(key) + "x"] = second;
    runs.push_back(to_text(Json::array({times})));
  }
  EXPECT_EQ(learned_from(runs).size(), 800U);
}

TEST(Envelopes, AMistakeInOneIsNamed) {
  const auto complaint = [](const std::string& envelope) {
    return diagnostics_of([&] { plan_with(R"({"compare": [{"at": ".outcome", "varies": )" + envelope + "}]}"); })
        .at(0)
        .message;
  };
  EXPECT_THAT(complaint(R"({"as": "tokn"})"), HasSubstr("unknown envelope `tokn`"));
  EXPECT_THAT(complaint(R"({"as": "token", "length": [1, 2]})"), HasSubstr("`alphabet` is missing"));
  EXPECT_THAT(complaint(R"({"as": "number", "range": [2, 1]})"), HasSubstr("[LEAST, MOST]"));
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
