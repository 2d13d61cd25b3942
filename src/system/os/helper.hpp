#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "os/self_copy.hpp"

// Some libraries abort on input that they do not expect, or never come back. A thread cannot be stopped safely, but a
// process can. So those libraries run in helpers, which answer one request at a time within limits of CPU time and
// memory. Counting CPU time keeps a busy machine from changing the answer.
namespace ordeal {

// The helpers for one library. It is safe to share between threads, and each thread that needs one gets its own.
class Helpers {
 public:
  // Both texts must outlive it. `marker` is an environment variable.
  Helpers(const char* name, const char* marker) : name_(name), marker_(marker) {}

  struct Request {
    std::string_view task;
    std::string_view input;
    // If not 0, it names the input, which is then not sent to a helper that got it last time.
    uint64_t input_id = 0;
  };
  struct Answer {
    enum class End { answered, crashed, out_of_time, out_of_memory };

    End end = End::answered;
    std::string text;  // the answer, or else what went wrong, such as "it crashed"
  };
  // Blocks the whole thread. Throws MachineryError if no helper can be started.
  Answer ask(const Request& request);

 private:
  struct Helper {
    Helper(const char* name, const char* marker) : process(name, marker) {}

    SelfCopy process;
    std::thread::id last_user;
    uint64_t input_id = 0;
  };

  const char* name_;
  const char* marker_;
  std::mutex mutex_;
  std::list<Helper> idle_;
};

// The helper's own side. `input` is empty if it is the same as in the request before.
using HelperWork = std::function<std::string(std::string_view task, std::optional<std::string_view> input)>;
[[noreturn]] void serve_as_helper(const char* name, const HelperWork& work);
// For a library that says through a callback that it has no more memory.
[[noreturn]] void end_helper_out_of_memory();

}  // namespace ordeal
