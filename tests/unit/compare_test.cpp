#include "observing.hpp"

namespace ordeal::test {
namespace {

// A random-looking UUID, as JSON text.
std::string uuid_text(char digit, const std::string& before = "") {
  return "\"" + before + std::string(8, digit) + "-0000-4000-8000-000000000000\"";
}

std::string signature_of(std::string_view old_text, std::string_view new_text, std::string_view args = "{}") {
  Comparison comparison;
  comparison.event.args = json(args);
  return comparison.observations(old_text, new_text).at(0).signature.text();
}

TEST(Comparing, IgnoresKeyOrderAndNumberSpellingOnly) {
  Comparison plain;
  EXPECT_THAT(plain.values(R"({"a": 1, "b": 2})", R"({"b": 2.0, "a": 1})"), IsEmpty());
  EXPECT_THAT(plain.values("[1, 2]", "[2, 1]"), ElementsAre("$[0]", "$[1]"));
  EXPECT_THAT(plain.values(R"({"a": null})", "{}"), ElementsAre("$.a"));
  EXPECT_THAT(plain.values("9007199254740993", "9007199254740992"), ElementsAre("$"));
}

TEST(Comparing, GoesInAFixedOrder) {
  EXPECT_THAT(
      paths_of(Comparison().observations(
          R"({"effects": {"l": [1]}, "state": {"s": {"z": 1, "a": 1}}, "outcome": {"body": 1, "status": 200}})",
          R"({"effects": {"l": [2, 2]}, "state": {"s": {"z": 2, "a": 2}}, "outcome": {"body": 2, "status": 500}})")),
      ElementsAre(".outcome.status", ".state.s.a", ".state.s.z", ".effects.l"));
}

TEST(Comparing, LetsSidesFailAlike) {
  constexpr const char* timeout = R"({"outcome": {"failure": "timeout"}})";
  EXPECT_THAT(Comparison().observations(timeout, timeout), IsEmpty());
  EXPECT_EQ(signature_of(timeout, R"({"outcome": {"failure": "reset"}})"), "get .outcome.failure timeout / reset");
}

TEST(IgnoreRule, StillComparesPresence) {
  Comparison rule(R"([{"at": "..at", "ignore": true}])");
  EXPECT_THAT(rule.values(R"([{"x": {"at": 1}}])", R"([{"x": {"at": "b"}}])"), IsEmpty());
  EXPECT_THAT(rule.values(R"({"at": 1})", "{}"), ElementsAre("$.at"));
  EXPECT_THAT(paths_of(rule.observations(R"({"interface": {"at": 1}})", R"({"interface": {"at": 2}})")),
              ElementsAre(".interface.at"));
  EXPECT_THAT(Comparison(R"([{"at": "..at", "ignore": "presence"}])").values(R"({"at": 1})", "{}"), IsEmpty());
}

TEST(IgnoreRule, CanKeepTheType) {
  Comparison rule(R"([{"at": ".outcome.value", "ignore": true, "keep_type": true}])");
  EXPECT_THAT(rule.values("1", "2.5"), IsEmpty());
  EXPECT_THAT(rule.values("1", "null"), ElementsAre("$"));
}

TEST(Rules, ApplyOnlyInTheirOperationsAndWhenTheirConditionHolds) {
  Comparison rule(R"([{"at": "..a", "in": "put", "ignore": true},
                      {"at": "..b", "when": ".new.outcome.value.b > 5", "ignore": true}])");
  EXPECT_THAT(rule.values(R"({"a": 1, "b": 1})", R"({"a": 2, "b": 6})"), ElementsAre("$.a"));
  rule.event.name = "put";
  EXPECT_THAT(rule.values(R"({"a": 1, "b": 1})", R"({"a": 2, "b": 5})"), ElementsAre("$.b"));
}

TEST(LiteralRule, ComparesTheBytesAtItsPathOnly) {
  const auto differences = [](const std::string& old_text, const std::string& new_text) {
    Step step = step_of(Event::operation("get"), observed_value(json(old_text)), observed_value(json(new_text)));
    step.observations.old_side.raw = {{{"outcome", "value"}, old_text}};
    step.observations.new_side.raw = {{{"outcome", "value"}, new_text}};
    return paths_of(Comparison(R"([{"at": ".outcome.value.a", "literal": true}])").comparer.compare(step));
  };
  EXPECT_THAT(differences(R"({"a":[1],"b":1})", R"({"b": 1.0, "a": [1]})"), IsEmpty());
  EXPECT_THAT(differences(R"({"a":[1]})", R"({"a":[1.0]})"), ElementsAre(".outcome.value.a"));
  EXPECT_THAT(differences(R"({"a":{"x":1,"y":2}})", R"({"a":{"y":2,"x":1}})"), ElementsAre(".outcome.value.a"));
}

TEST(UnorderedRule, ComparesMultisets) {
  Comparison rule(R"([{"at": ".outcome.value", "unordered": true}])");
  EXPECT_THAT(rule.values(R"([1, {"a": 1, "b": 2}, 2.0])", R"([2, 1, {"b": 2, "a": 1}])"), IsEmpty());
  EXPECT_THAT(rule.values("[1, 1, 2]", "[1, 2, 2]"), ElementsAre("$[1]"));
  EXPECT_THAT(rule.values("[[1, 2]]", "[[2, 1]]"), Not(IsEmpty()));
  EXPECT_THAT(rule.values(R"([{"k": "a", "n": 1}, {"k": "b", "n": 2}])", R"([{"k": "b", "n": 3}, {"k": "a", "n": 4}])"),
              ElementsAre("$[0].n", "$[1].n"));
}

TEST(UnorderedRule, KeepsPairsTogether) {
  Comparison rule(R"([{"at": ".outcome.value", "unordered": 2}])");
  EXPECT_THAT(rule.values(R"(["a", 1, "b", 2])", R"(["b", 2, "a", 1])"), IsEmpty());
  EXPECT_THAT(rule.values(R"(["a", 1, "b", 2])", R"(["b", 1, "a", 2])"), Not(IsEmpty()));
}

TEST(UnorderedRule, FindsAMatchingThatFitsTheTolerance) {
  Comparison rule(R"([{"at": ".outcome.value", "unordered": true}, {"at": ".outcome", "tolerance": {"abs": 1}}])");
  EXPECT_THAT(rule.values("[1.5, 2.6]", "[2.0, 0.6]"), IsEmpty());
  // Matching the equal items first would leave 1 with 3.
  EXPECT_THAT(rule.values("[1, 2]", "[2, 3]"), IsEmpty());
  EXPECT_THAT(rule.values("[1, 2]", "[2, 4]"), Not(IsEmpty()));
}

TEST(ToleranceRule, TakesTheLargerAllowance) {
  Comparison rule(R"([{"at": ".outcome.value", "tolerance": {"abs": 0.01, "rel": 0.001}}])");
  EXPECT_THAT(rule.values("[1, 1000, 1, 1000, 1]", R"([1.01, 1001, 1.02, 1002, "1"])"),
              ElementsAre("$[2]", "$[3]", "$[4]"));
}

TEST(ReplaceRule, RewritesBothSides) {
  Comparison rule(R"([{"at": ".outcome", "replace": ["(\\w+) in \\d+ms", "$1"]}])");
  EXPECT_THAT(rule.values(R"("done in 3ms")", R"("done in 41ms")"), IsEmpty());
  EXPECT_THAT(rule.values(R"("done in 3ms")", R"("failed in 3ms")"), ElementsAre("$"));
}

TEST(AdditiveRule, LetsOnlyNewHaveMoreKeysAndOnlyThere) {
  Comparison rule(R"([{"at": ".outcome.value", "additive": true}])");
  EXPECT_THAT(rule.values(R"({"a": {}})", R"({"a": {}, "b": 1})"), IsEmpty());
  EXPECT_THAT(rule.values(R"({"a": {}, "b": 1})", R"({"a": {"c": 1}})"), ElementsAre("$.a.c", "$.b"));
}

TEST(AliasRule, PairsOneToOneThroughTheStory) {
  Comparison rule(R"([{"at": ".outcome.value", "alias": true}])");
  EXPECT_THAT(rule.values("[1, 2]", R"(["a", "b"])"), IsEmpty());
  EXPECT_THAT(rule.values("2", R"("b")"), IsEmpty());
  EXPECT_THAT(rule.values("1", R"("b")"), ElementsAre("$"));
  EXPECT_THAT(rule.values("3", R"("a")"), ElementsAre("$"));
  EXPECT_THAT(rule.values("4", "null"), ElementsAre("$"));
}

TEST(AliasRule, KeepsFamiliesApart) {
  const auto differences = [](const std::string& rules) {
    return Comparison(rules).values(R"({"order": 1, "user": 1})", R"({"order": 7, "user": 8})");
  };
  EXPECT_THAT(differences(R"([{"at": "..order", "alias": true}, {"at": "..user", "alias": true}])"),
              ElementsAre("$.user"));
  EXPECT_THAT(differences(R"([{"at": "..order", "alias": "o"}, {"at": "..user", "alias": "u"}])"), IsEmpty());
}

TEST(RandomUuids, ArePairedInValuesTextAndKeys) {
  Comparison plain;
  EXPECT_THAT(plain.values(uuid_text('a'), uuid_text('b')), IsEmpty());
  EXPECT_THAT(plain.values(uuid_text('a', "/orders/"), uuid_text('b', "/orders/")), IsEmpty());
  EXPECT_THAT(plain.values("{" + uuid_text('a') + ": 1}", "{" + uuid_text('b') + ": 2}"),
              ElementsAre(R"($["<id 1>"])"));
  EXPECT_THAT(plain.values(uuid_text('a'), uuid_text('c')), ElementsAre("$"));
}

TEST(RandomUuids, AreNotThoseThatTheStorySuppliedOrOfOtherVersions) {
  Comparison plain;
  EXPECT_THAT(plain.values(R"("aaaaaaaa-0000-5000-8000-000000000000")", R"("bbbbbbbb-0000-5000-8000-000000000000")"),
              ElementsAre("$"));
  plain.event.args = object_of("key", json(uuid_text('a')));
  EXPECT_THAT(plain.values(uuid_text('a'), uuid_text('b')), ElementsAre("$"));
}

TEST(OwnAddresses, AreMaskedOnTheirOwnSide) {
  Comparison masked("[]", {{{"127.0.0.1:11111", "<address>"}}, {{"127.0.0.1:22222", "<address>"}}});
  EXPECT_THAT(masked.values(R"("http://127.0.0.1:11111/a")", R"("http://127.0.0.1:22222/a")"), IsEmpty());
  EXPECT_THAT(masked.values(R"("http://127.0.0.1:11111/a")", R"("http://127.0.0.1:33333/a")"), ElementsAre("$"));
}

TEST(Signatures, NameTheKindOfEachValue) {
  EXPECT_EQ(signature_of(R"({"outcome": {"status": 200}})", R"({"outcome": {"status": 503}})"),
            "get .outcome.status 200 / 503");
  EXPECT_EQ(signature_of(R"({"outcome": {"value": 1}})", R"({"outcome": {"error": {"type": "E"}}})"),
            "get .outcome.error ok / E");
  EXPECT_EQ(signature_of(R"({"state": {"s": [0, {"a": true}]}})", R"({"state": {"s": [0, {}]}})"),
            "get .state.s[].a true / absent");
}

TEST(Signatures, GeneraliseKeysThatAreData) {
  EXPECT_EQ(signature_of(R"({"state": {"s": {"17": {"tea": 1}}}})", R"({"state": {"s": {"17": {"tea": 2}}}})",
                         R"({"item": "tea"})"),
            "get .state.s.*.* number / number");
}

TEST(Signatures, KeepErrorWordingButNotItsParticulars) {
  const auto signature = [](const std::string& item, const std::string& count, const std::string& wording) {
    const std::string start = R"({"outcome": {"error": {"type": "E", "message": ")" + count + " " + item;
    return signature_of(start + R"( left"}}})", start + wording + R"("}}})", R"({"item": ")" + item + "\"}");
  };
  EXPECT_EQ(signature("tea", "3", " remain"), signature("coffee", "12", " remain"));
  EXPECT_NE(signature("tea", "3", " remain"), signature("tea", "3", " are gone"));
}

// Each miss as its side and path.
Texts misses(std::string_view expect, std::string_view old_text, std::string_view new_text,
             const std::string& rules = "[]") {
  Comparison comparison(rules);
  comparison.event.expect = observed_value(json(expect));
  Texts found;
  const Step step = step_of(comparison.event, observed_value(json(old_text)), observed_value(json(new_text)));
  for (const Mismatch& miss : comparison.comparer.check_expect(step, std::nullopt)) {
    found.push_back(miss.side + " " + format_path(miss.path));
  }
  return found;
}

TEST(Expectations, TakeObjectsAsSubsetsAndListsInFull) {
  EXPECT_THAT(misses(R"({"a": 1})", R"({"a": 1, "b": 2})", R"({"a": 1.0})"), IsEmpty());
  EXPECT_THAT(misses("[1]", "[1]", "[1, 2]"), ElementsAre("new .outcome.value"));
  EXPECT_THAT(misses(R"({"a": 1})", "{}", R"({"a": 1})"), ElementsAre("old .outcome.value.a"));
  EXPECT_THAT(misses("1", "2", "2"), ElementsAre("both .outcome.value"));
}

TEST(Expectations, AreCheckedAfterTheRules) {
  EXPECT_THAT(misses("[1, 2]", "[2, 1]", "[1, 2]", R"([{"at": ".outcome.value", "unordered": true}])"), IsEmpty());
  EXPECT_THAT(misses(R"("<ignored>")", "1", "[]"), IsEmpty());
  EXPECT_THAT(misses(R"(["<id 1>", "<id 1>"])", "[" + uuid_text('a') + "," + uuid_text('a') + "]",
                     "[" + uuid_text('b') + "," + uuid_text('c') + "]"),
              ElementsAre("new .outcome.value[1]"));
}

}  // namespace
}  // namespace ordeal::test
