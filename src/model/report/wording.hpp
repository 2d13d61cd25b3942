#pragma once

#include "core/result.hpp"

// The sentences that every kind of report shares. Each says what was seen, never a guessed cause.
namespace ordeal {

// No reply, or a server's error, as opposed to a refusal.
bool is_breakdown_kind(const std::string& kind);

// "read_order id=1", "enable timeout", "clear timeout", "wait 50ms". A reference reads "#3".
std::string describe_event(const Json& event);
// "read_order: new fails where old succeeds (200, now 503) after timeout is cleared"
std::string headline(const Finding& finding);
// "attempted 5 / reproduced 5"
std::string describe_attempts(size_t attempted, size_t reproduced);
std::string describe_value(const std::optional<Json>& value);
// "step 2, .outcome.status: old 200, new 500", with each value cut to so many characters.
std::string describe_mismatch(const Mismatch& mismatch, size_t longest_value);
// One side's outcome in a few characters: "200", "timeout", "ok 3".
std::string describe_outcome(const ShownStep& step, Role role);
// "1 story", "38 stories"
std::string count_of(size_t count, std::string_view one, std::string_view many = {});

// "0.4 ms", "120 ms", "2.5 s"
std::string describe_seconds(double seconds);

// Control bytes, invalid UTF-8 and direction overrides as escapes, so that text from a service stays text.
std::string printable(std::string_view text, bool keep_newlines = false);

// On one line however long, and spaced like the files that people write.
std::string to_spaced_text(const Json& value);

}  // namespace ordeal
