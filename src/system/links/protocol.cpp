#include "links/protocol.hpp"

#include <fnmatch.h>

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

bool glob_matches(std::string glob, std::string bytes, int flags) {
  // A plan's text is UTF-8, which never holds this byte.
  constexpr char in_place_of_zero = '\xFF';
  for (std::string* text : {&glob, &bytes}) std::ranges::replace(*text, '\0', in_place_of_zero);
  return fnmatch(glob.c_str(), bytes.c_str(), flags) == 0;
}

void corrupt_bytes(std::span<char> body) {
  if (body.empty()) return;
  for (const size_t at : std::set<size_t>{0, body.size() / 2}) body[at] = body[at] == '#' ? '?' : '#';
}

}  // namespace ordeal
