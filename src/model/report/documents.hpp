#pragma once

#include "core/result.hpp"

// A result as a file for other programs to show. In each, text from a service stays text.
namespace ordeal {

// It has a failure or an error exactly when the result's exit code is not 0.
std::string result_to_junit(const Result& result);
std::string result_to_markdown(const Result& result);
std::string result_to_html(const Result& result);

// For XML and HTML, inside an element or a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace ordeal
