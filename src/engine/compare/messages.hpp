#pragma once

#include "compare/lens.hpp"

// A message may hold its body twice: as text, and as a document. Only one of them is compared.
//
// The text comes first. Rules on `body` were written against it, and where the texts agree there is no more to ask.
// Where they do not, the documents say whether that matters, and at which place. If either side has no document, the
// texts are all there is.
namespace ordeal {

// The message with the document that its text gives after the rules on `body`, or with none if a rule takes the body as
// a whole.
Json after_body_rules(Json message, const RuleCursor& rules, const Masks& masks);

struct MessagesToCompare {
  PerSide<Json> values;  // each with `body` or `document`, and with `quirks`
  std::optional<Format> by_document;
};

// `texts_agree` says whether the bodies do, as text and after the rules.
MessagesToCompare choose_what_to_compare(PerSide<const Json*> messages, const RuleCursor& rules, const Lens& lens,
                                         bool texts_agree);

// For a probe's text whose file has the name of a format. Empty unless both sides' text is well formed.
std::optional<PerSide<Json>> as_file_messages(const Plan& plan, const Path& at, PerSide<const Json*> texts);

// Two lists of the names of an element's children, without the names that they do not have equally often. Such a name
// is a difference of its own.
PerSide<Json> shared_order(PerSide<const Json*> orders);

// An `expect` may hold a body as bytes that ordeal can decode. Gives it with that body decoded as the message's was.
std::optional<Json> with_expected_body_decoded(const Json& expected, const Json& message);

}  // namespace ordeal
