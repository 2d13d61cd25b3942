#pragma once

#include "envelopes/envelope_book.hpp"

namespace ordeal {

// Looks for what an envelope excuses though old and new do not share it, and sets limits on that envelope where the
// runs prove it. Gives the places at which the runs only suggest it, so that more are needed.
std::vector<Place> raise_objections(const SiteTable& table, EnvelopeBook& book);

}  // namespace ordeal
