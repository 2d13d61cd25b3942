#include "support.hpp"

namespace ordeal::test {
namespace {

// An HTTP operation whose arguments are `a` and `b`.
Json expanded_send(const std::string& send, std::string_view args_text, std::string_view last_text = "{}") {
  const auto plan = plan_with(R"({"vars": {"v": {"list": [4, 5]}}, "service": {"driver": "http"}, "operations": {
    "put": null, "get": {"args": {"a": "string", "b": "string"}, "yields": {"token": ".t"}, "send": )" +
                              send + "}}}");
  const Json args = json(args_text);
  const Json last = json(last_text);
  return plan->operations.front().calls.old_side.steps.front().send.expand(
      {.vars = &plan->vars, .seed = 7, .args = &args, .last = &last});
}

Json expanded_body(const std::string& body, std::string_view args) {
  return expanded_send(R"({"path": "/", "body": )" + body + "}", args)["body"];
}

// The script that `sh -c` is given when the var `v` holds `value`.
std::string shell_line(const std::string& run, const Json& value) {
  const auto plan = plan_with(R"({"vars": {"v": ""}, "service": {"run": )" + to_text(run) + "}}");
  const Json vars = object_of("v", value);
  return expand_command(*plan->programs.old_side.run, {.vars = &vars}).at(2);
}

TEST(Templates, KeepTheTypeOfALoneValue) {
  EXPECT_THAT(expanded_body(R"(["{{arg.a}}", "={{ arg.a }}", "{{seed}}", "{{var.v.list.1}}"])", R"({"a": [1]})"),
              IsJson(R"([[1], "=[1]", 7, 5])"));
}

TEST(Templates, ExpandOnce) {
  EXPECT_THAT(expanded_body(R"("x{{arg.a}}")", R"({"a": "{{seed}}"})"), IsJson(R"("x{{seed}}")"));
}

TEST(Templates, LeaveOutWhatIsJustAnAbsentArgument) {
  EXPECT_THAT(expanded_body(R"({"a": "{{arg.a}}", "b": "{{arg.b}}", "list": [1, "{{arg.a}}"], "text": "<{{arg.a}}>"})",
                            R"({"b": null})"),
              IsJson(R"({"b": null, "list": [1], "text": "<>"})"));
}

TEST(Templates, LeaveOtherBracesAlone) {
  EXPECT_THAT(expanded_body(R"(["{{1, 2}}", "{{\"{{\"}}name}}", "{{plan_dir}} {{adapters}}"])", "{}"),
              IsJson(R"(["{{1, 2}}", "{{name}}", "/plans /adapters"])"));
}

TEST(Templates, EscapeForAUrlUnlessRaw) {
  EXPECT_THAT(expanded_send(R"("GET /{{arg.a}}/{{raw.arg.a}}")", R"({"a": "x/y?"})"),
              IsJson(R"("GET /x%2Fy%3F/x/y?")"));
}

TEST(Templates, CannotBreakOutOfAHeader) {
  const std::string send = R"({"path": "/", "headers": {"x": "{{arg.a}}", "auth": "Bearer {{last.token}}"}})";
  EXPECT_THAT(expanded_send(send, R"({"a": "1\r\ny: 2"})")["headers"], IsJson(R"({"x": "1%0D%0Ay: 2"})"));
  EXPECT_THAT(expanded_send(send, R"({"a": {"$base64": "/wo="}})")["headers"],
              IsJson(R"({"x": {"$base64": "/yUwQQ=="}})"));  // 0xFF and a newline, as 0xFF and %0A
  EXPECT_THAT(expanded_send(send, "{}", R"({"token": "t"})")["headers"], IsJson(R"({"auth": "Bearer t"})"));
}

TEST(Templates, EscapeForTheShellQuotesThatTheyStandIn) {
  EXPECT_EQ(shell_line("x {{var.v}}", "it's $a"), R"(x 'it'\''s $a')");
  EXPECT_EQ(shell_line("x '{{var.v}}'", "it's $a"), R"(x 'it'\''s $a')");
  EXPECT_EQ(shell_line(R"(x "{{var.v}}")", R"("$a`\)"), R"(x "\"\$a\`\\")");
  EXPECT_EQ(shell_line("x {{var.v}}", json(R"(["a b", "", 1])")), "x 'a b' '' 1");
  EXPECT_EQ(shell_line("x {{raw.var.v}}", "a b"), "x a b");
  EXPECT_EQ(shell_line("{{var.v}}", "x --flag"), "x --flag");
}

TEST(Templates, MakeASecretOfEveryEnvironmentValue) {
  const auto plan = plan_with(R"({"service": {"env": {"T": "{{env.TOKEN}}"}}})");
  EXPECT_THAT(plan->programs.old_side.env.expand({}), IsJson(R"({"T": "s3 cret"})"));
  EXPECT_EQ(apply_masks(std::string("s3 cret, s3%20cret"), plan->secrets), "<env TOKEN>, <env TOKEN>");
}

}  // namespace
}  // namespace ordeal::test
