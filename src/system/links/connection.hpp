#pragma once

#include <optional>

#include "io/loop.hpp"
#include "io/stream.hpp"

namespace ordeal {

// Which of a link's addresses a connection has come to.
struct Origin {
  bool is_direct = false;  // the one past the faults and the record
  size_t worker = 0;       // from 1; 0 for the service itself
};

// One connection that a side has opened to a link, and what its task is doing with it.
struct LinkConnection {
  LinkConnection(Stream stream, Origin from) : caller(std::move(stream)), origin(from) {}

  // Waits for the caller's next bytes.
  Stream::Read listen();
  // Takes whatever the caller sends and answers nothing, until it is closed.
  void hang();
  // A reset could overtake the reply, so the caller gets to close first.
  void close_gently();

  bool is_served() const { return !task->is_done(); }

  Stream caller;
  Origin origin;
  bool is_listening = true;
  bool has_lost_bytes = false;  // a fault swallowed something on it
  bool awaits_dependency = false;
  uint32_t session = 0;  // how a database names it
  std::optional<Task> task;
};

}  // namespace ordeal
