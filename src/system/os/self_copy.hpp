#pragma once

#include <sys/types.h>

#include <string>

#include "os/descriptor.hpp"

namespace ordeal {

// A second process of the running program. It finds a marker in its environment and takes over before main(), so the
// library needs no other program beside it. Closing its channel is the order to leave.
class SelfCopy {
 public:
  // The copy's end of the channel.
  static constexpr int channel_number = 3;

  // `name` is what `ps` shows. `marker` is the variable that is set.
  SelfCopy(std::string name, const char* marker);
  SelfCopy(const SelfCopy&) = delete;
  SelfCopy& operator=(const SelfCopy&) = delete;
  ~SelfCopy() { end(); }

  int channel() const { return channel_.get(); }
  pid_t pid() const { return pid_; }
  // Closes the channel, waits until it has gone, and gives its wait status.
  int end();

 private:
  Descriptor channel_;
  pid_t pid_ = 0;
  int wait_status_ = 0;
};

}  // namespace ordeal
