// A link whose protocol is unknown. Whatever one read brings counts as a call or a reply.

#include "core/bytes.hpp"
#include "links/relay.hpp"

namespace ordeal {
namespace {

class TcpLink : public RelayedProtocol {
 public:
  bool is_byte_stream() const override { return true; }

  // A route is text that the bytes contain.
  bool route_matches(std::string_view route, const std::string& call) const override {
    return glob_matches("*" + std::string(route) + "*", call, 0);
  }

  Splitter make_call_splitter() const override {
    return [](std::string_view bytes) { return std::vector{std::string(bytes)}; };
  }

  std::optional<LinkCall> read_call(const std::string& message) const override {
    return LinkCall{message, "", [&message] { return CallRecord{bytes_to_json(message)}; }};
  }

  void corrupt(std::string& reply) const override { corrupt_bytes(std::span(reply).last((reply.size() + 1) / 2)); }
};

}  // namespace

std::unique_ptr<LinkProtocol> make_tcp_link() { return std::make_unique<TcpLink>(); }

}  // namespace ordeal
