#include "core/bytes.hpp"
#include "core/mismatch.hpp"
#include "core/result.hpp"
#include "support.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

TEST(JsonText, KeepsKeyOrderAndEveryDigit) {
  for (const char* text :
       {R"({"b":1,"a":[true,null,"x"]})", "9007199254740993", "18446744073709551615", "-9223372036854775809",
        "123456789012345678901234567890", "1.0", "0.1", R"("a\n\"\\\u0001é")"}) {
    EXPECT_EQ(to_text(json(text)), text);
  }
}

TEST(JsonText, ComparesByValue) {
  EXPECT_TRUE(same_value(json(R"({"a":1,"b":[2]})"), json(R"({"b":[2.0],"a":1e0})")));
  EXPECT_FALSE(same_value(json("9007199254740993"), json("9007199254740992")));
  EXPECT_FALSE(same_value(json("9007199254740993"), json("9007199254740992.0")));
  EXPECT_FALSE(same_value(json("100000000000000000000001"), json("100000000000000000000002")));
  EXPECT_FALSE(same_value(json("-1"), json("18446744073709551615")));
  EXPECT_FALSE(same_value(json("1"), json(R"("1")")));
  EXPECT_EQ(type_name(json("100000000000000000000001")), "number");
}

TEST(JsonText, RefusesWhatIsNotJson) {
  for (const char* text : {"", "{", "[1,]", "1 2", "'a'", "NaN", "// no\n1"}) EXPECT_FALSE(parse_json(text)) << text;
  EXPECT_FALSE(parse_json(std::string_view("1\0x", 3)));
}

TEST(JsonText, BoundsNesting) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parse_json(nested(max_json_depth)));
  JsonError error;
  EXPECT_FALSE(parse_json(nested(100'000), &error));
  EXPECT_EQ(error.message, "nested more than 200 deep");
}

TEST(JsonText, KeepsTheLastOfEqualKeysInObjectsOfAnySize) {
  for (const size_t size : {size_t{2}, size_t{100}}) {
    std::string text = "{";
    for (size_t at = 0; at < size; ++at) text += "\"k" + std::to_string(at) + "\":0,";
    const Json object = json(text + R"("k1":7})");
    EXPECT_EQ(object.size(), size);
    EXPECT_THAT(object["k1"], IsJson("7"));
  }
}

TEST(JsonText, PrintsOneEventToALine) {
  const Json event = object_of("op", std::string(60, 'x'));
  const std::string line = R"({"op": ")" + std::string(60, 'x') + "\"}";
  EXPECT_EQ(to_pretty_text(object_of("events", Json::array({event, event}))),
            "{\n  \"events\": [\n    " + line + ",\n    " + line + "\n  ]\n}\n");
}

TEST(Bytes, AreTextOnlyIfUtf8) {
  EXPECT_THAT(bytes_to_json("é😀"), IsJson(R"("é😀")"));
  EXPECT_THAT(bytes_to_json("\xff"), IsJson(R"({"$base64": "/w=="})"));
  // Overlong, a surrogate, past U+10FFFF, and cut short.
  for (const char* bytes : {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\xe2\x82"}) {
    EXPECT_FALSE(is_utf8(bytes));
    EXPECT_EQ(json_to_bytes(bytes_to_json(bytes)), bytes);
  }
}

TEST(Bytes, PercentEncodingRoundTrips) {
  EXPECT_EQ(percent_encode("a/b c+é"), "a%2Fb%20c%2B%C3%A9");
  EXPECT_EQ(percent_decode("a%2Fb%20c%2B%C3%A9"), "a/b c+é");
  EXPECT_EQ(percent_decode("%zz%4"), "%zz%4");
}

TEST(Paths, AreWrittenSoThatTheyReadBack) {
  const Path path{"outcome", "x-id", size_t{3}, "", "7", "*", "a\"b"};
  EXPECT_EQ(format_path(path), R"(.outcome["x-id"][3][""]["7"]["*"]["a\"b"])");
  EXPECT_EQ(PathPattern::parse(format_path(path))->exact(), path);
}

TEST(Paths, WildcardsCoverWhatLiesBelow) {
  const auto covers = [](const char* pattern, const Path& path) { return PathPattern::parse(pattern)->covers(path); };
  EXPECT_TRUE(covers(".a[].b", {"a", size_t{4}, "b", "c"}));
  EXPECT_FALSE(covers(".a[0].b", {"a", size_t{4}, "b"}));
  EXPECT_TRUE(covers(".a.*.n", {"a", "x", "n"}));
  EXPECT_FALSE(covers(".a.*", {"a", size_t{0}}));
  EXPECT_FALSE(covers(".a.b", {"a"}));
  EXPECT_TRUE(covers("..id", {"state", size_t{1}, "id"}));
  EXPECT_FALSE(covers("..id", {"interface", "id"}));
}

TEST(Paths, RefuseBadSyntax) {
  for (const char* text : {"", "a", ".a.", ".a[", ".a[x]", ".a[\"b]", ".a | .b", "...a"}) {
    EXPECT_FALSE(PathPattern::parse(text)) << text;
  }
}

TEST(Durations, NeedAUnit) {
  EXPECT_EQ(parse_duration("250ms"), Duration(250ms));
  EXPECT_EQ(parse_duration("1.5m"), Duration(90s));
  EXPECT_EQ(parse_duration("1d"), Duration(24h));
  EXPECT_EQ(parse_duration("-1h"), Duration(-1h));
  for (const char* text : {"", "5", "s", "5 s", "5sec", "1e3s", "infs", "nans", "999999999d"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Durations, AreWrittenInTheLargestWholeUnit) {
  EXPECT_EQ(format_duration(120s), "2m");
  EXPECT_EQ(format_duration(1500ms), "1500ms");
  EXPECT_EQ(format_duration(0s), "0s");
}

TEST(Times, AreReadWithTheirOffset) {
  EXPECT_EQ(format_time(*parse_time("2024-03-03T10:00:00+01:30")), "2024-03-03T08:30:00Z");
  EXPECT_EQ(format_time(*parse_time("2024-02-29")), "2024-02-29T00:00:00Z");
  EXPECT_EQ(parse_time("2024-03-03T10:00:00+0130"), parse_time("2024-03-03T08:30:00Z"));
  EXPECT_FALSE(parse_time("1970-01-01T00:00:00+05:30"));
  EXPECT_FALSE(parse_time("2023-02-29"));
  EXPECT_FALSE(parse_time("2024-03-03T10:00:00"));
}

TEST(Outcomes, SucceedByTheirDriversRule) {
  for (const Outcome& outcome : {Outcome::of_status(399), Outcome::of_exit(0), Outcome()})
    EXPECT_TRUE(outcome.is_success()) << outcome.kind();
  for (const Outcome& outcome :
       {Outcome::of_status(400), Outcome::of_exit(1), Outcome::refusal("ERR"), Outcome::of_failure(Failure::down)})
    EXPECT_FALSE(outcome.is_success()) << outcome.kind();
}

TEST(Outcomes, AnErrorThatIsNamedLikeAFailureIsNone) {
  const Outcome error = Reply::of_error("down", "for maintenance").outcome;
  EXPECT_EQ(error.kind(), Outcome::of_failure(Failure::down).kind());
  EXPECT_FALSE(error.is_failure() || error.shows_side_down());
}

TEST(FindingIds, DependOnTheSignatureAndTheSetOfFaultsAlone) {
  const Mismatch mismatch{.signature = Signature::from_text("get .outcome.status 200 / 503")};
  const std::string id = finding_id(mismatch, {Event::fault("a"), Event::fault("b")});
  EXPECT_EQ(id,
            finding_id(mismatch, {Event::fault("b"), Event::operation("put"), Event::fault("a"), Event::fault("a")}));
  EXPECT_NE(id, finding_id(mismatch, {Event::fault("a")}));
  // Accepted findings are stored under their ids, so the hash must never change.
  EXPECT_EQ(finding_id({.signature = Signature::from_text("read_order .outcome.status 200 / 503")},
                       {Event::fault("timeout")}),
            "db3618c7");
}

TEST(Mismatches, KeepAbsentApartFromNullWhenSaved) {
  Mismatch mismatch{.step = 2, .path = {"state", "a b", size_t{1}}, .signature = Signature::from_text("s")};
  mismatch.values.old_side.emplace(nullptr);
  const Mismatch read = mismatch_from_json(mismatch_to_json(mismatch));
  EXPECT_TRUE(read.same_place(mismatch) && read.same_values(mismatch));
  EXPECT_EQ(read.path, mismatch.path);
  EXPECT_FALSE(read.values.new_side);
}

TEST(Results, RankFindingsOverDoubtsOverGoals) {
  Result result;
  EXPECT_EQ(result.exit_code(), 0);
  EXPECT_STREQ(result.verdict_on(Contract::state), "not_checked");
  result.tally.goals["rare"] = 0;
  EXPECT_EQ(result.exit_code(), 4);
  EXPECT_STREQ(status_name(result.status()), "no_divergence_observed");
  result.doubts.emplace_back("old did not start");
  EXPECT_EQ(result.exit_code(), 3);
  result.findings.emplace_back();
  EXPECT_EQ(result.exit_code(), 1);
}

}  // namespace
}  // namespace ordeal::test
