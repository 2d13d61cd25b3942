#pragma once

#include <atomic>
#include <string>

// The terminal and the signals: progress goes to stderr, results to stdout.
namespace ordeal::cli {

bool wants_colour(int descriptor);

// On a terminal a passing line is overwritten by the next. Elsewhere one is printed now and then.
void show_progress(const std::string& line, bool lasting);
void end_progress();

// False if it could not be written.
bool print_out(const std::string& text);

// Counts SIGINT, SIGTERM and SIGHUP from now on. The third ends the program at once.
const std::atomic<int>& watch_for_interrupts();

}  // namespace ordeal::cli
