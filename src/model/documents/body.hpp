#pragma once

#include "documents/format.hpp"

// A message is an object with a `body`, such as a reply or a recorded call. Beside the body it may have:
//
//   $read_as   what the body was read as. It also marks the message, since a user's own data may have the other keys.
//   document   the body's structure, unless the body is JSON, and so is its own
//   quirks     what a client can trip over, though it is no part of the meaning
namespace ordeal {

constexpr std::string_view format_member = "$read_as";
// The wait for a reply ended while its body was still coming, so how much of it is there is chance.
constexpr std::string_view still_arriving_quirk = "still_arriving";

// Empty unless `value` is a message that has a document or quirks.
std::optional<Format> format_of_message(const Json& value);

// Adds `body`, and what goes beside it. Gives the body's text if that was read as JSON, for `literal` rules.
std::optional<std::string> add_body(Json& message, std::string bytes, std::string_view content_type);
// Reads `text` in place of whatever the message's document was read from. It has none afterwards if that fails.
void set_document(Json& message, Format format, std::string_view text);
void add_quirk(Json& message, std::string name, Json value);

// Adds those of `quirks` that say how the message came, which its body does not show.
void keep_quirks_of_wire(Json& message, const Json& quirks);
// Takes out what goes beside a body, and gives it.
Json take_reading(Json& message);
// Puts that back into what a view has made of the message, if that still has a body. `body` is the one that it had.
void restore_reading(Json& viewed, Json reading, const Json& body);

}  // namespace ordeal
