#include "os/helper.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <new>

namespace ordeal {
namespace {

constexpr time_t least_helper_seconds = 3;
constexpr size_t input_bytes_for_another_second = size_t{512} << 10U;
constexpr rlim_t most_helper_bytes = rlim_t{2} << 30U;
constexpr size_t most_answer_bytes = size_t{256} << 20U;
constexpr int out_of_memory_exit = 3;

// A message is two texts, each of which may be absent.
using Lengths = std::array<uint64_t, 2>;
constexpr uint64_t absent_text = UINT64_MAX;

struct HelperMessage {
  std::string bytes;
  Lengths lengths{};

  std::string_view first() const { return std::string_view(bytes).substr(sizeof lengths, lengths[0]); }
  std::optional<std::string_view> second() const {
    if (lengths[1] == absent_text) return std::nullopt;
    return std::string_view(bytes).substr(sizeof lengths + lengths[0]);
  }
};

bool send_message(int channel, std::string_view first, std::optional<std::string_view> second) {
  const Lengths lengths{first.size(), second ? second->size() : absent_text};
  std::string bytes(sizeof lengths, '\0');
  std::memcpy(bytes.data(), lengths.data(), sizeof lengths);
  bytes.append(first).append(second.value_or(""));
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = send(channel, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    rest.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return true;
}

// The two ends take turns, so no read can run into the next message.
std::optional<HelperMessage> receive_message(int channel) {
  constexpr size_t usual_bytes = 4096;
  HelperMessage message{std::string(usual_bytes, '\0')};
  for (size_t received = 0; received < message.bytes.size();) {
    const ssize_t count = recv(channel, &message.bytes[received], message.bytes.size() - received, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    received += static_cast<size_t>(count);
    if (received < sizeof(Lengths)) continue;
    std::memcpy(message.lengths.data(), message.bytes.data(), sizeof(Lengths));
    const auto [first, second] = message.lengths;
    message.bytes.resize(sizeof(Lengths) + first + (second == absent_text ? 0 : second));
  }
  return message;
}

Helpers::Answer explain_end(int wait_status) {
  using End = Helpers::Answer::End;
  const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
  if (signal == SIGPROF) return {End::out_of_time, "it did not end within its time"};
  // SIGKILL is what the kernel sends when a container's memory is used up.
  if (signal == SIGKILL) return {End::out_of_memory, "it was killed, perhaps for want of memory"};
  if (signal == 0 && WEXITSTATUS(wait_status) == out_of_memory_exit)
    return {End::out_of_memory, "it ran out of memory"};
  return {End::crashed, "it crashed"};
}

// On top of what is mapped already, which under a sanitizer is terabytes.
void limit_memory() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, pages * static_cast<rlim_t>(getpagesize()) + most_helper_bytes);
  setrlimit(RLIMIT_AS, &limit);
  std::set_new_handler(end_helper_out_of_memory);
}

// The signal that comes when it has run out ends the process.
void limit_time(size_t input_bytes) {
  const auto seconds = least_helper_seconds + static_cast<time_t>(input_bytes / input_bytes_for_another_second);
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

Helpers::Answer Helpers::ask(const Request& request) {
  std::list<Helper> taken;
  {
    const std::scoped_lock lock(mutex_);
    const auto own = std::ranges::find(idle_, std::this_thread::get_id(), &Helper::last_user);
    if (!idle_.empty()) taken.splice(taken.end(), idle_, own != idle_.end() ? own : idle_.begin());
  }
  Helper& helper = taken.empty() ? taken.emplace_back(name_, marker_) : taken.front();
  helper.last_user = std::this_thread::get_id();
  const bool has_input = std::exchange(helper.input_id, request.input_id) == request.input_id && request.input_id != 0;

  const int channel = helper.process.channel();
  const bool was_sent = send_message(channel, request.task, has_input ? std::nullopt : std::optional(request.input));
  const auto answer = was_sent ? receive_message(channel) : std::nullopt;
  if (!answer) return explain_end(helper.process.end());
  const std::scoped_lock lock(mutex_);
  idle_.splice(idle_.end(), taken);
  return {.text = std::string(answer->first())};
}

void serve_as_helper(const char* name, const HelperWork& work) {
  prctl(PR_SET_NAME, name);
  // ordeal still needs its helpers for the report when a whole job gets one of these.
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  for (const int signal : {SIGPROF, SIGSEGV, SIGABRT}) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  limit_memory();

  size_t input_bytes = 0;
  while (const auto request = receive_message(SelfCopy::channel_number)) {
    if (const auto input = request->second()) input_bytes = input->size();
    limit_time(input_bytes);
    const std::string answer = work(request->first(), request->second());
    if (answer.size() > most_answer_bytes) end_helper_out_of_memory();
    if (!send_message(SelfCopy::channel_number, answer, std::nullopt)) break;
  }
  _exit(0);
}

void end_helper_out_of_memory() { _exit(out_of_memory_exit); }

}  // namespace ordeal
