#pragma once

#include "drivers/driver.hpp"

namespace ordeal {

// A list as the words of a command line, nested lists spliced in.
std::vector<std::string> to_words(const Json& list);

// `exit` is 128 plus the signal's number for a command that was killed, as in a shell.
Reply command_reply(int exit, std::string_view out, std::string_view err);

}  // namespace ordeal
