#include "links/protocol.hpp"

#include <fnmatch.h>

#include <ranges>
#include <set>

namespace ordeal {

std::unique_ptr<LinkProtocol> make_link_protocol(const Link& link, const Backend& backend) {
  switch (link.protocol) {
    case Link::Protocol::resp: return make_resp_link();
    case Link::Protocol::tcp: return make_tcp_link();
    case Link::Protocol::postgres: return make_postgres_link();
    case Link::Protocol::smtp: return make_smtp_link(backend);
    case Link::Protocol::http: break;
  }
  return make_http_link(link, backend);
}

bool accept_tls(LinkConnection& connection, LinkContext& context) {
  // One that only checks whether the port is open has tried nothing.
  connection.caller.wait_readable(no_deadline);
  if (connection.caller.has_been_closed()) return false;
  if (connection.caller.start_tls(TlsSession::End::server, no_deadline)) return true;
  context.remark("a TLS handshake failed; the service must speak TLS there, and trust {{ca}}");
  return false;
}

bool glob_matches(std::string glob, std::string bytes, int flags) {
  // A plan's text is UTF-8, which never holds this byte.
  constexpr char in_place_of_zero = '\xFF';
  for (std::string* text : {&glob, &bytes}) std::ranges::replace(*text, '\0', in_place_of_zero);
  return fnmatch(glob.c_str(), bytes.c_str(), flags) == 0;
}

bool any_line_matches(const std::string& glob, std::string_view lines) {
  return std::ranges::any_of(std::views::split(lines, '\n'), [&](const auto& line) {
    return glob_matches(glob, std::string(line.begin(), line.end()), FNM_CASEFOLD);
  });
}

void corrupt_bytes(std::span<char> body) {
  if (body.empty()) return;
  for (const size_t at : std::set<size_t>{0, body.size() / 2}) body[at] = body[at] == '#' ? '?' : '#';
}

}  // namespace ordeal
