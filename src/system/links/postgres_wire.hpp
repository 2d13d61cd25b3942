#pragma once

#include <deque>
#include <optional>

#include "faults/levers.hpp"

// PostgreSQL's protocol, version 3, as far as a link must know it.
namespace ordeal::pg {

// A message is a letter for its type, four bytes of length, and a body. A client's first ones have no letter.
struct Message {
  char type = 0;
  std::string_view body;
  std::string_view bytes;  // all of it
};

std::string encode(char type, std::string_view body);
// With the zero that ends it.
std::string text_field(std::string_view text);
std::string_view take_text_field(std::string_view& body);
// The first four bytes; 0 if there are fewer.
uint32_t number_at(std::string_view bytes);

class Reader {
 public:
  void feed(std::string_view bytes);
  // Empty until the next is whole. It is valid until `feed`.
  std::optional<Message> next(bool has_type = true);
  // The bytes are not this protocol.
  bool is_broken() const { return is_broken_; }

 private:
  std::string bytes_;
  size_t taken_ = 0;
  bool is_broken_ = false;
};

// Which request each message of the server answers. A client may send any number of them before it reads.
class Replies {
 public:
  struct Owed {
    char request = 0;  // its type; 0 for the start of the session
    LinkTrouble trouble;
    bool is_injected = false;  // the client did not send it, and is to see only its error
    bool ends_in_injected_rollback = false;
  };

  // For every message of the client's, in order.
  void note_request(Owed request);
  // Empty for what the server says by itself. A delay or a hold is given once for each request.
  std::optional<Owed> take_reply(char type);

  bool is_empty() const { return owed_.empty(); }
  // Whether the server has been asked to finish something, and has not said that it has.
  bool awaits_ready() const;

 private:
  Owed skip_to_sync();

  std::deque<Owed> owed_;
  bool is_skipping_ = false;  // after an error, the server drops all until a Sync
  bool is_copying_ = false;   // while it takes rows for COPY, it drops every Sync
};

}  // namespace ordeal::pg
