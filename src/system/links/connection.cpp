#include "links/connection.hpp"

namespace ordeal {

Stream::Read LinkConnection::listen() {
  is_listening = true;
  const Stream::Read read = caller.read(no_deadline);
  is_listening = false;
  return read;
}

void LinkConnection::hang() {
  has_lost_bytes = true;
  while (listen().status == Stream::Status::ok) {
  }
}

void LinkConnection::close_gently() {
  is_listening = false;
  caller.finish_writing();
  const Deadline deadline = deadline_in(std::chrono::seconds(5));
  while (Clock::now() < deadline && caller.read(deadline).status == Stream::Status::ok) {
  }
}

}  // namespace ordeal
