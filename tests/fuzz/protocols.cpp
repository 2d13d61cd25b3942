// What services send. A stream must mean the same however it is cut up.

#include "core/bytes.hpp"
#include "documents/parsers.hpp"
#include "drivers/cookies.hpp"
#include "drivers/http_reader.hpp"
#include "drivers/resp_message.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

using namespace std::string_literals;

template <typename Read>
void require_same_at_any_split(std::string_view input, const Read& read) {
  const Json whole = read(std::max<size_t>(input.size(), 1));
  for (const size_t piece : {size_t{1}, 2 + stable_hash(input) % 30})
    require_same(read(piece), whole, "a stream means the same in pieces of " + std::to_string(piece));
}

std::string_view take_piece(std::string_view& rest, size_t size) {
  const std::string_view piece = rest.substr(0, size);
  rest.remove_prefix(piece.size());
  return piece;
}

// The outcomes of the same request, sent again after each reply, up to the first failure.
Json outcomes_of(std::string_view driver, const Json& send, std::string_view rest, size_t piece) {
  ClientState client;
  const auto codec = find_driver(driver)->make_codec(client);
  Json outcomes = Json::array();
  while (outcomes.empty() || !is_written_as_failure(outcomes.back())) {
    codec->encode(send);
    auto reply = codec->decode({});
    while (!reply && !rest.empty()) reply = codec->decode(take_piece(rest, piece));
    const bool has_closed = !reply;
    if (has_closed) reply = codec->decode_end();
    // Garbage may be known for what it is sooner or later, but never taken for a reply.
    outcomes.push_back(reply && !reply->outcome.is_failure() ? reply->value : object_of("failure", "any"));
    if (has_closed) break;
  }
  if (driver == "resp") codec->decode_unasked(rest);
  outcomes.push_back(client.notifications);
  return outcomes;
}

void check_codec(std::string_view driver, const Json& send, std::string_view input) {
  require_same_at_any_split(input, [&](size_t piece) { return outcomes_of(driver, send, input, piece); });
}

void check_resp(std::string_view input) {
  check_codec("resp", Json::array({"PING"}), input);
  const Json words = Json::array({"SET", bytes_to_json(input)});
  RespReader reader;
  require_same(resp_to_reply(reader.feed(encode_resp_command(words)).value()).value["value"], words,
               "a command reads back");
}

void check_stdio(std::string_view input) {
  try {
    check_codec("stdio", "get", input);
  } catch (const MachineryError&) {
    require(input.find("error") != std::string_view::npos || input.find('\\') != std::string_view::npos,
            "only an adapter's own error ends a run");
  }
}

// A reply ends wherever what has come so far ends in the pattern, so here the cuts do matter.
void check_tcp(std::string_view input) {
  const auto [ending, stream] = two_parts(input);
  const Json send{{"text", "x"}, {"ends_with", ending}};
  if (!find_driver("tcp")->check(send).empty()) return;
  ClientState client;
  const auto codec = find_driver("tcp")->make_codec(client);
  codec->encode(send);
  std::string received;
  for (std::string_view rest = stream; !rest.empty();) {
    if (const auto reply = codec->decode(take_piece(rest, 3))) received += json_to_bytes(reply->value["value"]);
  }
  if (const auto reply = codec->decode_end()) received += json_to_bytes(reply->value["value"]);
  require(received == stream, "the replies add up to the stream");
}

Json requests_in(std::string_view rest, size_t piece) {
  HttpReader reader;
  for (Json requests = Json::array();;) {
    reader.begin(HttpReader::Kind::request);
    auto request = reader.feed({});
    while (!request && reader.error().empty() && !rest.empty()) request = reader.feed(take_piece(rest, piece));
    if (!request) return requests;
    Json head;
    request->add_headers_to(head, {});
    requests.push_back({request->method, parse_query(request->target), head,
                        bytes_to_json(request->decoded_body().bytes), bytes_to_json(reader.wire())});
  }
}

void check_cookie(std::string_view input) {
  const auto [path, header] = two_parts(input);
  ClientState client;
  store_cookie(client, header, path);
  const std::string once = cookies_for(client, path);
  store_cookie(client, header, path);
  require(cookies_for(client, path) == once, "a cookie replaces itself");
  require(once.find(';') == std::string::npos, "no attribute is sent back");
}

}  // namespace

Targets protocol_targets() {
  const std::string gzip = "\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xc8\x04\0\xac\x2a\x93\xd8\x02\0\0\0"s;
  return {{"resp",
           check_resp,
           {"*3\r\n$2\r\nhi\r\n:-1\r\n%1\r\n+a\r\n,1.5\r\n-ERR no\r\n", "|1\r\n+a\r\n:1\r\n>1\r\n+p\r\n:2\r\n",
            "=7\r\ntxt:abc\r\n!1\r\nx\r\n$-1\r\n_\r\n#t\r\n"}},
          {"stdio",
           check_stdio,
           {"{\"method\": \"m\"}\n{\"id\": 1, \"result\": [1]}\r\n\n{\"id\": 2, \"error\": {\"code\": 1, \"data\": "
            "{\"type\": \"T\"}}}\n"}},
          {"tcp", check_tcp, {"END\\r\\n|ERROR\nVALUE\r\nEND\r\nrest"}},
          {"http_response",
           [](std::string_view input) { check_codec("http", "GET /a/b", input); },
           {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nSet-Cookie: a=b\r\nSet-Cookie: c=d\r\nContent-Length: "
            "7\r\n\r\n{\"a\":1}",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX: 1\r\nx: 2\r\n\r\n2;x=y\r\nhe\r\n0\r\nT: 1\r\n\r\n",
            "HTTP/1.0 500 No\r\nContent-Type: application/json\r\nContent-Encoding: gzip\r\n\r\n" + gzip}},
          {"http_request",
           [](std::string_view input) {
             require_same_at_any_split(input, [&](size_t piece) { return requests_in(input, piece); });
           },
           {"POST /a?b=1&b=%FF&c HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nhiGET / HTTP/1.0\r\n\r\n",
            "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\nContent-Encoding: deflate\r\n\r\n1\r\na\r\n0\r\n\r\n"}},
          {"cookie",
           check_cookie,
           {"/a/b\nid=1; Path=/a; Max-Age=60", "/\nid=;expires=Thu, 01-Jan-1970 00:00:00 GMT; HttpOnly"}}};
}

}  // namespace ordeal::fuzz
