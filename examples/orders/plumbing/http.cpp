#include "plumbing/http.h"

#include <strings.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <sstream>

namespace orders {
namespace {

constexpr size_t kMaxBuffer = 1 << 20;

struct Message {
  std::string head;
  std::string body;
};

size_t content_length(const std::string& head) {
  static const std::string name = "\r\ncontent-length:";
  for (size_t at = head.find('\r'); at != std::string::npos; at = head.find('\r', at + 1)) {
    const char* line = head.c_str() + at;
    if (::strncasecmp(line, name.c_str(), name.size()) == 0) return std::strtoul(line + name.size(), nullptr, 10);
  }
  return 0;
}

std::optional<Message> take_message(std::string& buffer) {
  const size_t blank_line = buffer.find("\r\n\r\n");
  if (blank_line == std::string::npos) return std::nullopt;
  std::string head = buffer.substr(0, blank_line);
  const size_t start = blank_line + 4;
  const size_t length = content_length(head);
  if (buffer.size() - start < length) return std::nullopt;
  Message message{std::move(head), buffer.substr(start, length)};
  buffer.erase(0, start + length);
  return message;
}

std::string framed(const std::string& body) {
  return "Content-Type: application/json\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

}  // namespace

std::optional<Request> take_request(std::string& buffer) {
  auto message = take_message(buffer);
  if (!message) return std::nullopt;
  Request request;
  std::istringstream(message->head) >> request.method >> request.path;
  request.body = std::move(message->body);
  return request;
}

std::optional<Response> take_response(std::string& buffer) {
  auto message = take_message(buffer);
  if (!message) return std::nullopt;
  Response response{0, std::move(message->body)};
  std::string version;
  std::istringstream(message->head) >> version >> response.status;
  return response;
}

std::string to_bytes(const Request& request) {
  return request.method + " " + request.path + " HTTP/1.1\r\nHost: localhost\r\n" + framed(request.body);
}

std::string to_bytes(const Response& response) {
  const char* reason = response.status < 400 ? " OK\r\n" : " Error\r\n";
  return "HTTP/1.1 " + std::to_string(response.status) + reason + framed(response.body);
}

bool receive(int socket, std::string& buffer) {
  std::array<char, 4096> chunk{};
  const ssize_t count = ::recv(socket, chunk.data(), chunk.size(), 0);
  if (count <= 0) return false;
  buffer.append(chunk.data(), static_cast<size_t>(count));
  return buffer.size() <= kMaxBuffer;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

}  // namespace orders
