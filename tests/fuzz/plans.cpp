// Plans, their schemas and their templates. Nothing that a plan names is ever run.

#include "plans.hpp"

#include "core/bytes.hpp"
#include "search/scalars.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

constexpr const char* small_plan_text = R"({"vars": {"v": 1}, "worlds": {"w": [1, 2]},
  "service": {"driver": "stdio", "run": "x"}, "faults": {"crash": {"kind": "crash"}},
  "operations": {"get": {"args": {"id": {"from": "thing", "optional": true}}},
                 "put": {"args": {"n": "integer"}, "yields": {"thing": ".outcome.value"}}}})";

constexpr const char* wide_plan_text = R"({"vars": {"v": "1s"}, "worlds": {"w": [1]},
  "service": {"driver": "http", "run": ["x"], "env": {"A": "{{env.A}}"}, "files": {"f": {"template": "t"}},
              "headers": {"h": "{{last.k}}"}, "ready": {"send": "GET /"}, "wipe": {"run": "x '{{dir}}'"}},
  "new": {"timeout": "{{var.v}}"}, "links": {"l": {"stub": {"*": {"status": 200}}, "except": ["/"]}},
  "setup": [{"id": 1, "op": "o", "args": {"a": {"$ref": 1}}}],
  "operations": {"o": {"args": {"a": {"from": "k"}}, "steps": [{"send": {"path": "/{{arg.a.0}}"}}], "yields": {"k": ".a"}}},
  "faults": {"f": {"kind": "delay", "link": "l", "by": "1s", "times": 1}}, "state": {"s": {"file": "f"}},
  "compare": [{"at": "..a", "in": ["o"], "replace": ["a", "b"]}], "story": {"waits": ["1s"]}})";

std::string request_bytes(const Program& program, const Template& send, const Json& args) {
  if (program.driver->make_codec == nullptr) return {};
  ClientState client;
  return program.driver->make_codec(client)->encode(send.expand({.args = &args}));
}

bool is_quick_to_make(const Plan& plan) {
  double size = 1;
  for (const Schema& schema : plan.schemas) size *= std::max(1.0, static_cast<double>(schema.min_size));
  return size < 2000;
}

void use_schemas(const Plan& plan) {
  Dice dice(1);
  for (const Schema& schema : plan.schemas) {
    simplest_value(schema);
    if (schema.kind == Schema::Kind::string) draw_string(schema, dice);
    if (schema.kind != Schema::Kind::integer && schema.kind != Schema::Kind::number) continue;
    for (int draws = 0; draws < 8; ++draws)
      require(is_number(parse_json(to_text(draw_number(schema, dice))).value()), "a drawn number can be written");
  }
}

void check_plan(std::string_view input) {
  std::shared_ptr<const Plan> plan;
  try {
    plan = plan_in(input);
  } catch (const BadInput& bad) {
    return check_refusal(bad);
  }
  require(plan->vars_for({}).is_object(), "a plan has a world");
  if (!is_quick_to_make(*plan)) return;
  use_schemas(*plan);
  for (const Operation& operation : plan->operations) {
    const Json args = simplest_value(*operation.args).value_or(Json::object());
    for (const Call::Step& step : operation.calls.new_side.steps)
      request_bytes(plan->programs.new_side, step.send, args);
  }
}

// Whole plans are slow to load, so schemas get a target of their own.
void check_types(std::string_view input) {
  check_plan(R"({"service": {"driver": "stdio", "run": "x"}, "operations": {"o": {"args": {"a": "t"}}}, "types": )" +
             std::string(input) + "}");
}

void check_template(std::string_view input) {
  const auto [text, argument] = two_parts(input);
  Json source = *parse_json(R"({"vars": {"v": {"k": [1]}}, "service": {"driver": "http"},
                                "operations": {"o": {"args": {"a": "string"}}}})");
  source["service"]["run"] = "x " + text;
  source["operations"]["o"]["send"] = {{"path", "/" + text}, {"headers", object_of("h", text)}};
  std::shared_ptr<const Plan> plan;
  try {
    plan = plan_in(to_text(source));
  } catch (const BadInput&) {
    source["service"]["run"] = "x";  // a command cannot name an argument
  }
  try {
    if (!plan) plan = plan_in(to_text(source));
  } catch (const BadInput& bad) {
    return check_refusal(bad);
  }
  const Program& program = plan->programs.old_side;
  require(expand_command(*program.run, {.vars = &plan->vars}).size() == 3, "text is a command for sh -c");
  const auto lines_with = [&](std::string_view value) {
    const Template& send = plan->operations.front().calls.old_side.steps.front().send;
    return std::ranges::count(request_bytes(program, send, object_of("a", bytes_to_json(value))), '\n');
  };
  if (text.find("raw.") == std::string::npos)
    require(lines_with(argument) == lines_with("x"), "an argument adds no line to a request");
}

}  // namespace

std::shared_ptr<const Plan> plan_in(std::string_view text, const std::string& file) {
  Document document(file, text);
  const auto made_up = [](const std::string& name) -> std::optional<std::string> {
    return name.size() % 2 == 1 ? std::optional(name + " {{port}}") : std::nullopt;
  };
  const Surroundings surroundings{.plan_dir = "/plans",
                                  .adapters_dir = "/adapters",
                                  .environment = made_up,
                                  .read_file = made_up,
                                  .exists = [](const std::string& /*path*/) { return true; }};
  return load_plan(document, surroundings, {});
}

std::shared_ptr<const Plan> small_plan(const std::string& file) { return plan_in(small_plan_text, file); }

Targets plan_targets() {
  Seeds plans = files_holding("plans", "\"operations\"");
  // Without their comments, so that they can be changed as JSON.
  for (std::string& plan : plans) plan = to_text(Document("plan.json", plan).value());
  plans.insert(plans.end(), {small_plan_text, wide_plan_text});
  return {
      {"plan", check_plan, plans, true},
      {"schema",
       check_types,
       {R"({"t": {"oneOf": [{"type": ["null", "boolean"]}, {"items": "t", "minItems": 1, "uniqueItems": true}]}})",
        R"({"t": {"properties": {"p": [1], "q": "u"}, "required": ["p"]}, "u": {"const": 1, "examples": [1]}})",
        R"({"t": {"type": "number", "exclusiveMinimum": 0, "maximum": 9.5, "multipleOf": 0.1}})",
        R"({"t": {"type": "integer", "minimum": -5, "exclusiveMaximum": 9}})",
        R"({"t": {"prefixItems": [{"format": "date"}, {"pattern": "a+", "minLength": 2, "maxLength": 3}], "maxItems": 2}})"},
       true},
      {"template",
       check_template,
       {"{{arg.a}}\nb\r\nc: d", "'{{var.v.k.0}}' \"{{ env.A }}\" {{\"{{\"}} {{port.x}} {{raw.dir}} {{seed}}\nb"}}};
}

}  // namespace ordeal::fuzz
