#pragma once

#include "drivers/http_stream.hpp"
#include "side/service.hpp"

namespace ordeal {

// The streams that a story's operations have opened to one service, by name.
class OpenStreams {
 public:
  explicit OpenStreams(Timeline& timeline) : timeline_(timeline) {}

  // Opens the stream, sends on it or closes it, as `send` says.
  Reply perform(Service& service, const std::string& name, const Json& send, const Scope& scope);
  // What has come since the last call, once the streams have gone quiet. With `again`, since the call before that.
  Json messages(const std::string& name, bool again);
  void close_all() { streams_.clear(); }

 private:
  struct Open {
    Open(const Json& send, Service& served_by, Stream connected);
    // A pong must not land inside a long message, so it waits for whoever is writing.
    Stream::Status write(std::string_view bytes, Deadline deadline);
    Json take_messages();

    const Service& service;
    size_t stops_before;

    HttpStream protocol;
    Stream socket;
    std::string unwritten;
    bool is_writing = false;
    Signal has_news;
    // It reads all the time, so that a ping is answered and the service never waits for room.
    std::optional<Task> reader;
  };
  struct Named {
    std::unique_ptr<Open> open;
    Json unreported = Json::array();  // taken from a connection, and not yet from here
    Json reported = Json::array();    // the same, by the last call
  };

  Reply open(Service& service, Named& stream, const Json& send);
  static void keep_reading(Open& open);
  static void hang_up(Named& stream);
  void wait_for_quiet(const Open& open);

  Timeline& timeline_;
  std::map<std::string, Named> streams_;
};

}  // namespace ordeal
