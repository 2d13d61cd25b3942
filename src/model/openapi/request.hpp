#pragma once

#include "openapi/endpoint.hpp"
#include "openapi/schemas.hpp"

// Filling in an endpoint's `args` and `send`. These throw Unusable if something that it requires cannot be sent.
namespace ordeal::openapi {

// The operation's own, and those of its path that it does not override.
std::vector<const Json*> parameters_of(const Endpoint& endpoint, Source& source);

// The path, query, headers and cookies. `base` is the template text that the path follows.
void add_parameters(Endpoint& endpoint, const std::string& base, Source& source, Translator& translator);
void add_body(Endpoint& endpoint, Source& source, Translator& translator);

bool is_json_media(const std::string& media_type);
// Whether it can be the name of a header or cookie.
bool is_token(const std::string& name);
void add_cookie(Json& headers, const std::string& name, const std::string& value_template);

// Text and forms have no null to send.
Json without_null(Json schema);

}  // namespace ordeal::openapi
