#include <fmt/format.h>

#include "support.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

Texts placed(const std::vector<Diagnostic>& diagnostics) {
  Texts lines;
  for (const Diagnostic& one : diagnostics) {
    lines.push_back(fmt::format("{}:{} {}", one.line, one.column, message_and_hint(one)));
  }
  return lines;
}

Texts file_complaints(std::string_view text, const std::string& file = "plan.json") {
  return placed(diagnostics_of([&] { plan_from(text, {}, file); }));
}

TEST(PlanDiagnostics, ComeAllAtOnceInTheOrderOfTheFile) {
  EXPECT_THAT(
      file_complaints(R"({
"faults": {"slow": {"kind": "timout"}},
"service": {"driver": "http", "run": "x {{prot}}", "timeout": 5},
"operations": {"é": {"send": "GET /", "wieght": 2}}
})"),
      ElementsAre("2:29 unknown fault kind `timout` | did you mean `timeout`?",
                  "3:38 unknown template `{{prot}}` | did you mean `port`?",
                  R"(3:63 `timeout` must be a duration with a unit | such as "250ms", "5s", "10m", "8h" or "1d")",
                  "4:39 unknown key `wieght` | did you mean `weight`?"));
}

TEST(PlanDiagnostics, CarryWhatIsNeededToUnderline) {
  const auto all = diagnostics_of(
      [] { plan_from("{\"service\": {\"run\": \"x\",\n  \"driver\": \"htp\"}, \"operations\": {\"a\": {}}}"); });
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(all[0].file, "plan.json");
  EXPECT_EQ(all[0].source_line.substr(all[0].column - 1, all[0].width), R"("htp")");
}

TEST(PlanDiagnostics, PointIntoTheSideThatPatchedTheService) {
  EXPECT_THAT(file_complaints(R"({"service": {"driver": "stdio", "run": "x"}, "operations": {"a": {}},
"new": {"driver": "stdoi"}})"),
              ElementsAre("2:19 unknown driver `stdoi` | did you mean `stdio`?"));
}

TEST(PlanDiagnostics, SayWhatIsWrong) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {R"({"ordeal": 2})", "format version 2 is not supported | this release reads version 1"},
      {R"({"operations": null})", "`operations` is missing"},
      {R"({"service": null})", "a plan needs `service`, or both `old` and `new`"},
      {R"({"service": {"address": "a:1"}})", "`run` and `address` cannot go together"},
      {R"({"service": {"files": {"a/../../b": ""}}})", "a file's path is relative, and stays under {{dir}}"},
      {R"({"service": {"run": "{{env.NONE}}"}})", "the environment variable `NONE` is not set"},
      {R"({"vars": {"bug": 1}, "service": {"run": "{{var.bgu}}"}})", "unknown var `bgu` | did you mean `bug`?"},
      {R"({"service": {"timeout": "{{port}}"}})", "`{{port}}` has no value here"},
      {R"({"operations": {"get": {"args": {"a": {"from": "order"}}}}})",
       "unknown kind (no operation yields it) `order`"},
      {R"({"operations": {"get": {"args": {"a": {"minimum": 2, "maximum": 1}}}}})",
       "no number lies within these bounds"},
      {R"({"operations": {"get": {"args": {"a": {"pattern": "["}}}}})", "bad regular expression"},
      {R"({"operations": {"get": {"args": {"a": "intger"}}}})", "unknown type `intger` | did you mean `integer`?"},
      {R"({"operations": {"get": {"when": ".a =="}}})", "bad jq expression: "},
      {R"({"operations": {"get": {"when": "true\u0000 and false"}}})", "bad jq expression: it holds a NUL"},
      {R"({"types": {"t": {"properties": {"t": "t"}, "required": ["t"]}}})", "the type `t` never ends"},
      {R"({"faults": {"f": {"kind": "timeout"}}})", "`link` is missing"},
      {R"({"faults": {"f": {"kind": "damage", "file": "../x"}}})", "a fault's files are relative to {{dir}}"},
      {R"({"links": {"db": {"stub": {"*": {"status": "OK"}}}}})", "no such HTTP status"},
      {R"({"service": {"files": {"db.json": {"posts": []}}}})", "a file is its text"},
      {R"({"links": {"db": {"stub": {}}}, "faults": {"f": {"kind": "crash", "link": "db"}}})",
       "`crash` needs a process, and the link `db` has no `run`"},
      {R"({"state": {"s": {"keyspace": true}}})", "is for the resp driver"},
      {R"({"compare": [{"at": ".outcom.x", "ignore": true}]})", "did you mean `outcome`?"},
      {R"({"compare": [{"at": ".state.x", "ignore": true}]})", "there is no `.state.x`"},
      {R"({"compare": [{"at": "..x", "ignore": true, "alias": true}]})", "`ignore` and `alias` cannot go together"},
      {R"({"compare": [{"at": "..x", "in": "gte", "ignore": true}]})", "unknown operation `gte` | did you mean `get`?"},
      {R"({"accept": [{"at": "..x"}]})", "`why` is missing"},
      {R"({"performance": {}})", "a budget needs `max_slowdown` or `max_time`"}};
  for (const auto& [patch, complaint] : cases) {
    EXPECT_THAT(file_complaints(plan_text(patch)), Contains(HasSubstr(complaint))) << patch;
  }
}

// Each place in a plan that uses most keys is given each wrong shape. Only BadInput may come of that.
TEST(PlanDiagnostics, AreTheOnlyAnswerToAValueOfTheWrongShape) {
  Json plan = json(R"({"vars": {"v": 1}, "worlds": {"w": [1]},
    "service": {"driver": "http", "run": ["x"], "env": {"A": "b"}, "files": {"f": "t"}, "headers": {"h": "i"},
                "ready": {"send": "GET /"}, "wipe": {"run": "x"}},
    "new": {"timeout": "1s"},
    "links": {"l": {"stub": {"*": {"status": 200}}, "except": ["/"]}},
    "types": {"t": {"oneOf": [{"type": ["null"]}, {"items": "t"}, {"properties": {"p": [1]}, "required": ["p"]}]}},
    "setup": [{"id": 1, "op": "o", "args": {"a": {"$ref": 1}}}],
    "operations": {"o": {"args": {"a": "t"}, "steps": [{"send": {"path": "/"}}], "yields": {"k": ".a"}, "old": {}}},
    "faults": {"f": {"kind": "delay", "link": "l", "by": "1s", "times": 1}},
    "state": {"s": {"file": "f", "old": {"view": "."}}},
    "compare": [{"at": "..a", "in": ["o"], "replace": ["a", "b"]}], "story": {"waits": ["1s"]}})");
  ASSERT_THAT(file_complaints(to_text(plan)), IsEmpty());
  const Json shapes = json(R"([null, -1, "x", [], {"x": []}])");
  visit_values(plan, [&](Json& place) {
    const Json original = place;
    for (const Json& shape : shapes) {
      place = shape;
      EXPECT_NO_THROW(file_complaints(to_text(plan))) << to_text(original) << " as " << to_text(shape);
    }
    place = original;
  });
}

TEST(PlanFiles, MayHoldCommentsAndTrailingCommas) {
  const auto plan = plan_from(R"(// first
    {"name": "a // b /* c */", /* second */ "service": {"driver": "stdio", "run": ["x",],}, "operations": {"a": {}}})");
  EXPECT_EQ(plan->name, "a // b /* c */");
}

TEST(PlanFiles, PlaceTheirSyntaxErrors) {
  EXPECT_THAT(file_complaints("/* a\nb */ {\"a\": 1\n \"b\": 2}"), ElementsAre(testing::StartsWith("3:")));
  EXPECT_THAT(file_complaints("{\"a\": 1,\r\n\"a\": 2}"), ElementsAre("2:1 the key `a` is given twice | keep one"));
  EXPECT_THAT(file_complaints(" \n"), ElementsAre("1:1 the file is empty"));
  EXPECT_THAT(file_complaints("{\"\xe9\": 1}"),
              ElementsAre("1:3 the file is neither UTF-8 nor UTF-16 | save it as UTF-8"));
  EXPECT_THAT(file_complaints("a: [", "plan.yaml"), ElementsAre(HasSubstr("bad YAML")));
}

TEST(PlanFiles, MayBeUtf16OrStartWithAByteOrderMark) {
  const std::u16string text = u"{\"a\": \"é😀\"}";
  std::string little;
  std::string big;
  for (const char16_t unit : text) {
    little += {static_cast<char>(unit & 0xFFU), static_cast<char>(unit >> 8U)};
    big += {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xFFU)};
  }
  for (const std::string& bytes :
       Texts{"\xFF\xFE" + little, "\xFE\xFF" + big, little, big, "\xEF\xBB\xBF{\"a\": \"é😀\"}"}) {
    EXPECT_THAT(Document("a.json", bytes).value(), IsJson(R"({"a": "é😀"})"));
  }
}

TEST(PlanFiles, MayBeYaml) {
  const Document document("a.yml", "base: &b {x: 1, y: no}\nmore: {<<: *b, x: '2', z: [true, ~, 1.5, 007]}\n");
  EXPECT_THAT(document.value()["more"], IsJson(R"({"x": "2", "y": "no", "z": [true, null, 1.5, "007"]})"));
  EXPECT_THAT(file_complaints("service:\n  driver: stdoi\n  run: x\noperations: {a: {}}\n", "plan.yaml"),
              ElementsAre("2:11 unknown driver `stdoi` | did you mean `stdio`?"));
  EXPECT_THAT(file_complaints("a: {{port}}", "plan.yaml"), ElementsAre(HasSubstr("put quotes round a {{template}}")));
}

TEST(PlanFiles, KeepYamlsEscapesAndTags) {
  const Document document("a.yaml", R"([&k "\_\N", {*k : !!int 1}, !!str 2])");
  EXPECT_THAT(document.value(), IsJson(R"(["\u00a0\u0085", {"\u00a0\u0085": 1}, "2"])"));
}

TEST(PlanFiles, AreReadAsYamlOneTwo) {
  EXPECT_THAT(Document("a.yaml", "a: [/items?limit=1, \"\\ud83d\\ude00\"\n]").value(),
              IsJson(R"({"a": ["/items?limit=1", "😀"]})"));
  EXPECT_THAT(file_complaints("name: \"open\nstate: {}\n", "plan.yaml"), ElementsAre(HasSubstr("bad YAML")));
}

TEST(PlanFiles, MayBeYamlAsOtherReadersTakeIt) {
  const Document document("a.yaml",
                          "a: [cat, -]#note\nb:\n  c: | # none\n\n  d:\n  - >-\n  - e: |\n    f: 1\ng: |\n  #\n  h");
  EXPECT_THAT(document.value(),
              IsJson(R"({"a": ["cat", "-"], "b": {"c": "", "d": ["", {"e": "", "f": 1}]}, "g": "#\nh"})"));
}

TEST(PlanFiles, AreRefusedWithHalfAUtf16Character) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"\"\0\x3D\xD8x\0\"\0"s, "1\0002"s})
    EXPECT_THAT(file_complaints(bytes), ElementsAre(HasSubstr("neither UTF-8 nor UTF-16")));
}

TEST(Plans, PatchEachSideOverTheService) {
  const auto plan = plan_from(R"({"service": {"driver": "stdio", "run": "x", "env": {"A": "1", "B": "2"}},
    "new": {"env": {"A": null, "C": "3"}, "timeout": "1s"}, "operations": {"a": {}}})");
  EXPECT_THAT(plan->programs.old_side.env.expand({}), IsJson(R"({"A": "1", "B": "2"})"));
  EXPECT_THAT(plan->programs.new_side.env.expand({}), IsJson(R"({"B": "2", "C": "3"})"));
  EXPECT_EQ(plan->programs.old_side.timeout, 5s);
  EXPECT_EQ(plan->programs.new_side.timeout, 1s);
}

TEST(Plans, NeedOnlyAServiceAndOperations) {
  const auto plan = plan_from(plan_text("{}"), {}, "some/orders.json");
  const Program& side = plan->programs.new_side;
  EXPECT_EQ(plan->name, "orders");
  EXPECT_EQ(side.ready_within, 30s);
  EXPECT_FALSE(side.virtual_time || side.seed_random || side.wipe || plan->performance);
  for (const char* patch : {R"({"service": null})", R"({"operations": null})"})
    EXPECT_FALSE(diagnostics_of([&] { plan_with(patch); }).empty()) << patch;
}

TEST(Plans, TypeOverridesLikeTheirDefaultsAndCrossTheirWorlds) {
  const std::string text = plan_text(R"({"vars": {"n": 1, "s": "x"}, "worlds": {"a": [1, 2], "b": [true, false]}})");
  EXPECT_EQ(plan_from(text)->worlds.size(), 4U);
  const auto plan = plan_from(text, {.stored = json(R"({"n": 5})"), .set = {{"n", "2"}, {"s", "2"}, {"b", "false"}}});
  EXPECT_THAT(plan->vars, IsJson(R"({"n": 2, "s": "2"})"));
  EXPECT_THAT(Json(plan->worlds), IsJson(R"([{"a": 1, "b": false}, {"a": 2, "b": false}])"));
  EXPECT_THAT(placed(diagnostics_of([&] { plan_from(text, {.set = {{"zzz", "1"}}}); })),
              ElementsAre(HasSubstr("--set zzz: the plan has no such var")));
}

TEST(StoryDiagnostics, ComeAllAtOnce) {
  const auto plan = plan_with(R"({"operations": {"put": {"args": {"key": "string"}}}})");
  const auto load = [&] {
    story_from(*plan, R"({"events": [
{"id": 1, "op": "gte"},
{"op": "put", "args": {"kye": 1}},
{"id": 1, "wait": "1s"}]})");
  };
  EXPECT_THAT(
      placed(diagnostics_of(load)),
      ElementsAre("2:17 unknown operation `gte` | did you mean `get`?", "3:1 `put` needs the argument `key`",
                  "3:24 `put` has no argument `kye` | did you mean `key`?", "4:8 an earlier event has the id 1"));
}

std::optional<Json> projected(const std::string& expression, std::string_view input) {
  std::string error;
  return Query::compile(expression, error).value().project(json(input));
}

TEST(Queries, KeepIntegersThatADoubleCannotHold) {
  constexpr const char* numbers = "[9007199254740993, 9007199254740992, 123456789012345678901234567890]";
  EXPECT_THAT(projected("[.[]]", numbers).value(), IsJson(numbers));
  EXPECT_THAT(projected(".[0] == .[1]", numbers).value(), IsJson("false"));
}

TEST(Queries, GiveOneValueForAnyNumberOfResults) {
  EXPECT_THAT(projected(".[]", "[]").value(), IsJson("null"));
  EXPECT_THAT(projected(".[]", "[1]").value(), IsJson("1"));
  EXPECT_THAT(projected(".[]", "[1, 2]").value(), IsJson("[1, 2]"));
  EXPECT_FALSE(projected(".[]", "1"));
}

// A view that gave null here would make two different error pages agree.
TEST(Queries, FailAlikeWithAndWithoutLibjq) {
  for (const char* input : {R"({"body": {"items": 1}})", "{}", R"({"body": "an error page"})", R"({"body": [1]})"}) {
    EXPECT_EQ(projected(".body.items", input).has_value(), projected(".body | .items", input).has_value()) << input;
  }
}

}  // namespace
}  // namespace ordeal::test
