#pragma once

#include <span>
#include <vector>

#include "os/descriptor.hpp"

namespace ordeal {

// Stops chosen system calls of a program, and of all that it starts, until ordeal has answered them.
// Both descriptors are borrowed.
struct CallTrap {
  int filter = -1;   // a file that holds a seccomp program
  int mailbox = -1;  // a socket, which is sent the descriptor that the stopped calls arrive on
};

// Puts the calling thread, and what it goes on to start, under a filter for good. Gives the descriptor that its
// stopped calls arrive on; empty, with errno set, if the kernel refuses.
Descriptor enter_filter(int filter);

// One message with descriptors attached. Both give false unless all of `bytes` went or came.
bool send_with_descriptors(int socket, std::span<std::byte> bytes, std::span<const int> descriptors);
bool receive_with_descriptors(int socket, std::span<std::byte> bytes, std::vector<Descriptor>& descriptors);

}  // namespace ordeal
