#include "cli/console.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "core/duration.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace ordeal::cli {
namespace {

std::atomic<int> interruptions = 0;
std::atomic<Clock::rep> last_interruption = 0;
bool line_is_open = false;

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

extern "C" void count_interruption(int signal) {
  // `timeout` and some job runners send one signal to the process and again to its group.
  const Clock::rep now = Clock::now().time_since_epoch().count();
  if (Duration(now - last_interruption.exchange(now)) < std::chrono::milliseconds(20)) return;
  if (++interruptions >= 3) _exit(128 + signal);
}

}  // namespace

bool wants_colour(int descriptor) {
  const char* unwanted = std::getenv("NO_COLOR");
  return is_terminal(descriptor) && (unwanted == nullptr || *unwanted == '\0');
}

void show_progress(const std::string& line, bool lasting) {
  // A log gets its first lines soon, so that a slow start does not look like a hang, and later ones rarely.
  constexpr Duration longest_log_interval = std::chrono::seconds(60);
  static Duration log_interval = std::chrono::seconds(2);
  static const bool on_terminal = is_terminal(STDERR_FILENO);
  static Deadline next_log_line = deadline_in(log_interval);
  if (!lasting && on_terminal) {
    std::fputs(("\r" + fit(line, Page::width - 1) + "\r").c_str(), stderr);
    line_is_open = true;
  } else if (lasting || Clock::now() >= next_log_line) {
    end_progress();
    std::fputs((printable(line, true) + "\n").c_str(), stderr);
    if (!lasting) log_interval = std::min(2 * log_interval, longest_log_interval);
    next_log_line = deadline_in(log_interval);
  }
}

void end_progress() {
  if (std::exchange(line_is_open, false)) std::fputs("\r\x1b[K", stderr);
}

bool print_out(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return true;
  if (errno != EPIPE) std::perror("error: cannot write to stdout");
  return errno == EPIPE;
}

const std::atomic<int>& watch_for_interrupts() {
  struct sigaction action{};
  action.sa_handler = count_interruption;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup it is ignored, and must stay so.
  struct sigaction hangup{};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  return interruptions;
}

}  // namespace ordeal::cli
