#pragma once

#include "core/json.hpp"

namespace ordeal {

// What a reader of the mail sees: {subject, headers, text, html, attachments}, decoded. How it was framed and encoded
// is left out, and so are the headers that mail libraries add by themselves.
Json read_mail(std::string_view bytes);

}  // namespace ordeal
