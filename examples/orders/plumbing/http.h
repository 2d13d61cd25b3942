#pragma once

#include <optional>
#include <string>
#include <string_view>

// Just enough HTTP/1.1 for the example: JSON bodies, framed by Content-Length.
namespace orders {

struct Request {
  std::string method;
  std::string path;
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
};

/// Removes the first message from `buffer`, or returns nothing while that message is incomplete.
std::optional<Request> take_request(std::string& buffer);
std::optional<Response> take_response(std::string& buffer);

std::string to_bytes(const Request& request);
std::string to_bytes(const Response& response);

/// Appends what the socket has to `buffer`. False once the peer is gone or has sent too much.
bool receive(int socket, std::string& buffer);
bool send_all(int socket, std::string_view bytes);

}  // namespace orders
