// OpenAPI documents, which come from other people's tools.

#include <fmt/format.h>

#include "compare/comparer.hpp"
#include "openapi/meaning.hpp"
#include "plans.hpp"
#include "starter/starter.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

constexpr const char* openapi_text = R"({"openapi": "3.1.0", "security": [{"key": []}],
  "servers": [{"url": "https://example.invalid/{v}", "variables": {"v": {"default": "v1"}}}],
  "paths": {
    "/pets": {
      "get": {"parameters": [{"name": "limit", "in": "query", "schema": {"type": "integer", "maximum": 9}, "explode": false}],
              "responses": {"200": {"content": {"application/json": {"schema": {"type": "array", "items": {"$ref": "#/components/schemas/Pet"}}}}}}},
      "post": {"operationId": "addPet", "summary": "Add",
               "requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Pet"}}}},
               "responses": {"201": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Pet"}}},
                             "links": {"get": {"operationId": "getPet", "parameters": {"id": "$response.body#/id"}}}}}}},
    "/pets/{id}": {"parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "string", "format": "uuid"}}],
                   "get": {"operationId": "getPet", "responses": {"default": {"$ref": "other.json#/a~1b"}}}}},
  "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}, "b": {"type": "http", "scheme": "bearer"}},
    "schemas": {"Named": {"required": ["name"], "properties": {"name": {"type": "string", "pattern": "^a+$", "minLength": 1, "example": "a"}}},
      "Pet": {"allOf": [{"$ref": "#/components/schemas/Named"}], "type": "object", "additionalProperties": false,
              "properties": {"id": {"type": "string", "readOnly": true}, "kind": {"enum": ["cat", 1], "nullable": true},
                             "age": {"type": ["number", "null"], "exclusiveMinimum": 0, "multipleOf": 0.5},
                             "kin": {"oneOf": [{"$ref": "#/components/schemas/Pet"}, {"const": 1}], "discriminator": {"propertyName": "kind"}}}}}}})";

constexpr const char* swagger_text =
    R"({"swagger": "2.0", "basePath": "/api", "consumes": ["application/x-www-form-urlencoded"],
  "securityDefinitions": {"basic": {"type": "basic"}}, "security": [{"basic": []}],
  "paths": {"/notes/{noteId}": {
    "put": {"parameters": [{"name": "noteId", "in": "path", "type": "integer", "minimum": 1},
                           {"name": "tags", "in": "formData", "type": "array", "items": {"type": "string"}, "collectionFormat": "csv"}]},
    "post": {"consumes": ["application/json"], "parameters": [{"name": "b", "in": "body", "schema": {"$ref": "#/definitions/Note"}}],
             "responses": {"200": {"schema": {"$ref": "#/definitions/Note"}}}}}},
  "definitions": {"Note": {"properties": {"id": {"type": "integer"}, "more": {"items": {"$ref": "#/definitions/Note"}, "minItems": 0}}}}})";

void check_import(std::string_view input) {
  StarterRequest request{.commands = {"old", "new"}, .exists = [](const std::string& /*path*/) { return false; }};
  Starter as_json;
  try {
    request.import = openapi::import_document("api.json", [&](const std::string& path) {
      if (!path.ends_with("api.json")) throw BadInput("cannot read " + path);
      return std::string(input);
    });
    as_json = make_starter(request);
  } catch (const BadInput& bad) {
    return check_refusal(bad);
  }
  request.yaml = true;
  const Document as_yaml("plan.yaml", make_starter(request).text);
  require_same(as_yaml.value(), Document("plan.json", as_json.text).value(), "the plan is the same in YAML");
  require(!plan_in(as_json.text)->operations.empty(), "the plan that is written loads");
}

// Gives whether they differ.
bool compare_interfaces(const Json& old_document, const Json& new_document) {
  static const auto plan = small_plan();
  const Rules none;
  Step step;
  step.observations = {{.value = object_of("interface", old_document)},
                       {.value = object_of("interface", new_document)}};
  const std::vector<Mismatch> mismatches = Comparer(*plan, none, plan->vars, {}).compare(step);
  openapi::describe_changes(old_document, mismatches);
  return !mismatches.empty();
}

void check_meaning(std::string_view input) {
  const Json pair = parse_json(input).value_or(Json());
  if (!pair.is_array() || pair.size() != 2) return;
  require(!compare_interfaces(pair[0], pair[0]), "a document means what it means");
  const bool differ = compare_interfaces(pair[0], pair[1]);
  require(differ == compare_interfaces(pair[1], pair[0]),
          "whether two documents differ does not depend on which is old");
}

std::string twice(std::string_view document) { return fmt::format("[{0}, {0}]", document); }

}  // namespace

Targets openapi_targets() {
  return {{"openapi_import", check_import, {openapi_text, swagger_text}, true},
          {"openapi_meaning", check_meaning, {twice(openapi_text), twice(swagger_text)}, true}};
}

}  // namespace ordeal::fuzz
