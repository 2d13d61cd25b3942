#include "starter/models.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

constexpr const char* server_advice =
    "A server must listen on 127.0.0.1:{{port}}, and keep its data in {{dir}}, which is empty when a story starts.";
constexpr const char* state_advice = "Read after every event, so that a wrong write shows at once.";

DraftEntry written(std::string key, std::string_view json, std::string comment = {}) {
  return {.key = std::move(key), .value = parse_json(json).value(), .comment = std::move(comment)};
}

DraftEntry suggested(std::string key, std::string_view json, std::string comment = {}) {
  DraftEntry entry = written(std::move(key), json, std::move(comment));
  entry.suggested = true;
  return entry;
}

DraftEntry suggested_wipe(std::string_view json) {
  return suggested("wipe", json, "With a way to empty the service, processes are reused and stories run much faster.");
}

DraftEntry operations_of(Draft members) {
  return {.key = "operations",
          .comment = "What stories are made of. Replace these with what your service does.",
          .members = std::move(members)};
}

StarterModel http_model() {
  return {
      .stand_in = "python3 -m http.server {{port}} --bind 127.0.0.1 --directory {{dir}}",
      .run_advice = server_advice,
      .service = {suggested("ready", R"({"send": "GET /health", "within": "60s"})",
                            "A side is ready once its port accepts, within 30s. If that is too early or too short:"),
                  suggested("files", R"({"settings.json": "{\"port\": {{port}}}"})",
                            "Written into {{dir}} before it starts:"),
                  suggested_wipe(R"({"send": "POST /reset"})")},
      .operations = operations_of(
          {suggested("create", R"({"args": {"name": {"type": "string", "maxLength": 20}},
                                       "send": {"method": "POST", "path": "/items", "body": {"name": "{{arg.name}}"}},
                                       "yields": {"item": ".outcome.body.id"}})",
                     "One operation `yields` an id, and another takes it `from` there:"),
           suggested("read", R"({"args": {"id": {"from": "item"}}, "send": "GET /items/{{arg.id}}"})"),
           written("get",
                   R"({"args": {"path": ["/", "/health", "/healthz", "/status"]}, "send": "GET {{raw.arg.path}}"})")}),
      .probes = {suggested("interface", R"({"send": "GET /openapi.json"})",
                           "Compared once. OpenAPI documents are compared for their meaning."),
                 suggested("state", R"({"items": {"send": "GET /items", "view": ".body"}})", state_advice)}};
}

StarterModel stdio_model() {
  return {.stand_in = "jq --unbuffered -c '{jsonrpc: \"2.0\", id, result: (.params.a + .params.b)}'",
          .run_advice =
              "The program answers JSON-RPC 2.0 on stdin and stdout, one message a line. To serve a class:\n"
              "python3 {{adapters}}/ordeal_adapter.py MODULE:CLASS",
          .service = {suggested_wipe(R"({"send": "ordeal.reset"})")},
          .operations = operations_of({written("add", R"({"args": {"a": {"minimum": 0, "maximum": 100}, "b": [1, 2]}})",
                                               "Calls the method `add` with the params {a, b}.")}),
          .probes = {suggested("interface", R"({"send": "ordeal.interface"})", "Compared once."),
                     suggested("state", R"({"all": {"send": "ordeal.state"}})", state_advice)}};
}

StarterModel resp_model() {
  return {.stand_in = "redis-server --port {{port}} --bind 127.0.0.1 --dir {{dir}} --appendonly yes",
          .run_advice = server_advice,
          .service = {written("wipe", R"({"send": ["FLUSHALL"]})", "Lets stories reuse processes.")},
          .operations = operations_of(
              {written("set", R"({"args": {"key": ["a", "b"], "value": {"type": "string", "maxLength": 20}},
                                  "send": ["SET", "{{arg.key}}", "{{arg.value}}"]})"),
               written("get", R"({"args": {"key": ["a", "b"]}, "send": ["GET", "{{arg.key}}"]})"),
               written("incrby", R"({"args": {"key": ["a", "b"], "by": "integer"},
                                     "send": ["INCRBY", "{{arg.key}}", "{{arg.by}}"]})"),
               written("del", R"({"args": {"key": ["a", "b"]}, "send": ["DEL", "{{arg.key}}"]})")}),
          .probes = {written("state", R"({"keys": {"keyspace": true}})", state_advice)}};
}

StarterModel tcp_model() {
  return {.stand_in =
              "python3 -c 'import socketserver as s; s.ThreadingTCPServer.allow_reuse_address = True; "
              "s.ThreadingTCPServer((\"127.0.0.1\", {{port}}), "
              "lambda c, *_: [c.sendall(line) for line in c.makefile(\"rb\")]).serve_forever()'",
          .run_advice = server_advice,
          .service = {suggested_wipe(R"({"send": {"text": "flush_all\r\n"}})")},
          .operations = operations_of({written("say", R"({"args": {"word": ["PING", "hello"]},
                                                          "send": {"text": "{{arg.word}}\r\n", "ends_with": "\n"}})",
                                               "The reply is whole when it ends with that regular expression.")}),
          .probes = {
              suggested("state", R"({"all": {"send": {"text": "dump\r\n", "ends_with": "END\r\n"}}})", state_advice)}};
}

StarterModel exec_model() {
  return {.stand_in = "sort",
          .run_advice =
              "Each operation runs the command with its `args` appended, in {{dir}}, which is empty when a "
              "story starts.",
          .service = {suggested("files", R"({"input.txt": "b\na\n"})", "Files that each story starts with:")},
          .operations = operations_of(
              {written("filter", R"({"args": {"a": {"type": "string", "maxLength": 20}, "b": ["", "a", "1"]},
                                     "send": {"args": [], "stdin": "{{arg.a}}\n{{arg.b}}\n"}})"),
               written("help", R"({"send": {"args": ["--help"]}, "weight": 0.1})")}),
          .probes = {written("state", R"({"files": {"tree": "."}})", state_advice)}};
}

}  // namespace

StarterModel starter_model(const std::string& driver) {
  if (driver == "http") return http_model();
  if (driver == "stdio") return stdio_model();
  if (driver == "resp") return resp_model();
  if (driver == "tcp") return tcp_model();
  if (driver == "exec") return exec_model();
  throw BadInput(fmt::format("unknown driver `{}`", driver), suggest_name(driver, driver_names()));
}

}  // namespace ordeal
