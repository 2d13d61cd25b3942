#pragma once

#include "openapi/reading.hpp"

// What a key means depends on where it stands: `description` is prose in a schema, and a name among its properties.
namespace ordeal::openapi {

enum class Place {
  keywords,   // an operation, a schema and the like; or a list of such, in any order
  sequence,   // such a list, in order
  names,      // name → keywords
  callbacks,  // name → names
  scopes,     // name → prose
  mapping,    // a discriminator's value → a reference
  sets,       // data whose lists have no order
  choices,    // a list of data, in any order
  data,
};

Place place_of_member(Place holder, const std::string& key, const Json& value);
Place place_of_items(Place list);
bool is_ordered(Place list);
bool may_refer(Place place);

// Whether a member can matter to a client.
bool counts(Place holder, const std::string& key);
// Whether it says what leaving it out would say.
bool is_default(Place holder, const std::string& key, const Json& value);

// Without what does not count.
Json essence(const Json& value, Place place);

// Null unless `node` has a `$ref` that leads somewhere in `document`.
const Json* local_target(const Json& document, const Json& node);

}  // namespace ordeal::openapi
