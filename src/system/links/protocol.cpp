#include "links/protocol.hpp"

#include <set>

namespace ordeal {

std::unique_ptr<LinkProtocol> make_link_protocol(const Link& link) {
  switch (link.protocol) {
    case Link::Protocol::resp: return make_resp_link();
    case Link::Protocol::tcp: return make_tcp_link();
    case Link::Protocol::http: break;
  }
  return make_http_link(link);
}

void corrupt_bytes(std::span<char> body) {
  if (body.empty()) return;
  for (const size_t at : std::set<size_t>{0, body.size() / 2}) body[at] = body[at] == '#' ? '?' : '#';
}

}  // namespace ordeal
