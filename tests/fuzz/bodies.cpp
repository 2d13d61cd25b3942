// The formats of bodies and of streams.

#include "core/bytes.hpp"
#include "core/decimal.hpp"
#include "documents/body.hpp"
#include "documents/media_type.hpp"
#include "drivers/content_coding.hpp"
#include "drivers/http_stream.hpp"
#include "report/text_diff.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

using namespace std::string_literals;

template <Format format>
void check_body(std::string_view input) {
  const auto parsed = parse_as(format, input);
  if (!parsed) return;
  require_same(parse_own_json(to_text(parsed->value)).value(), parsed->value, "a document can be stored");
  if (input.starts_with(byte_order_mark)) return;
  const auto marked = parse_as(format, std::string(byte_order_mark).append(input));
  require(marked && marked->quirks.contains("byte_order_mark"), "a byte order mark is a quirk");
  require_same(marked->value, parsed->value, "and changes nothing else");
}

void check_table(std::string_view input) {
  check_body<Format::csv>(input);
  check_body<Format::tsv>(input);
  std::string quoted(input);
  replace_all(quoted, "\"", "\"\"");
  require_same(parse_as(Format::csv, "1,\"" + quoted + "\"").value().value["rows"][0][1], bytes_to_json(input),
               "a quoted cell reads back");
}

void check_form(std::string_view input) {
  check_body<Format::form>(input);
  require_same(parse_as(Format::form, "a=" + percent_encode(input)).value().value["a"], bytes_to_json(input),
               "a field reads back");
}

void check_multipart(std::string_view input) {
  check_body<Format::multipart>(input);
  if (input.find("\r\n--cut") != std::string_view::npos) return;
  const std::string body =
      "--cut\r\nContent-Disposition: form-data; name=a\r\n\r\n"s.append(input).append("\r\n--cut--");
  require_same(parse_as(Format::multipart, body).value().value["a"], bytes_to_json(input), "a part reads back");
}

void check_media_type(std::string_view input) {
  const auto [type, body] = two_parts(input);
  const std::string plain = MediaType::parse(type).text();
  require(MediaType::parse(plain).text() == plain, "a media type has one plain spelling");
  Json message;
  add_body(message, body, type);
  require(message.contains("body"), "any body can be read");
}

void check_coding(std::string_view input) {
  const auto [codings, bytes] = two_parts(input);
  require(undo_codings(bytes, codings).bytes.size() <= std::max(max_reply_bytes, bytes.size()),
          "decoding keeps to the limit");
}

void check_decimal(std::string_view input) {
  const auto [first, second] = two_parts(input);
  const auto left = Decimal::parse(first);
  const auto right = Decimal::parse(second);
  if (!left || !right) return;
  require(left->distance_to(*left) == 0, "a number is no distance from itself");
  require(!(left->distance_to(*right) < right->distance_to(*left)), "the distance is the same both ways");
}

void check_diff(std::string_view input) {
  const std::string start(300, 'a');
  const PerSide<std::string> texts{start + std::string(input.substr(0, input.size() / 2)),
                                   start + std::string(input.substr(input.size() / 2))};
  const std::vector<DiffLine> diff = diff_of({.values = {Json(texts.old_side), Json(texts.new_side)}});
  require(diff.empty() == (texts.old_side == texts.new_side), "exactly the unequal texts have a diff");
  for (const DiffLine& line : diff) require(is_utf8(line.before + line.changed + line.after), "a diff is fit to print");
}

// Messages are taken after every piece, as they are after every event.
Json messages_in(const Json& send, std::string_view head, std::string_view rest, size_t piece) {
  ClientState client;
  HttpStream stream(send, client);
  stream.feed(head);
  Json all = Json::array();
  for (bool has_ended = false; !has_ended; rest.remove_prefix(std::min(piece, rest.size()))) {
    has_ended = rest.empty();
    has_ended ? stream.feed_end() : stream.feed(rest.substr(0, piece));
    for (Json& message : stream.take_messages()) all.push_back(std::move(message));
  }
  return all;
}

void check_stream(const Json& send, std::string_view head, std::string_view input) {
  const Json whole = messages_in(send, head, input, input.size());
  for (const size_t piece : {size_t{1}, 2 + stable_hash(input) % 30})
    require_same(messages_in(send, head, input, piece), whole, "a stream has the same messages however it is cut");
}

void check_events(std::string_view input) {
  check_body<Format::events>(input);
  check_stream("GET /", "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n", input);
}

void check_lines(std::string_view input) {
  check_body<Format::jsonl>(input);
  check_stream("GET /", "HTTP/1.1 200 OK\r\n\r\n", input);
}

void check_websocket(std::string_view input) {
  check_stream({{"path", "/"}, {"websocket", true}}, "HTTP/1.1 101 OK\r\n\r\n", input);
  const WebSocketMessage message{WebSocketMessage::Kind::binary, std::string(input)};
  for (const bool masked : {false, true})
    require(WebSocketReader().feed(message.encode(masked)).value().payload == input, "a message reads back");
}

}  // namespace

Targets body_targets() {
  return {{"xml",
           check_body<Format::xml>,
           {"<?xml version='1.0'?><!DOCTYPE a><a xmlns='u' xmlns:p='v' p:x='1'>t<b>&amp;</b><?i j?><b/></a>"}},
          {"html",
           check_body<Format::html>,
           {"<!doctype html><title>t</title><p class='b a'>x <b>y</b><x-y hidden><pre> a</pre>", "<tr><td>1"}},
          {"table", check_table, {"a,b\r\n1,\"x,\"\"y\"\n\n2\t3"}},
          {"form", check_form, {"a=1+2&a=%FF&b&c=%"}},
          {"multipart",
           check_multipart,
           {"x\r\n--b\r\nContent-Disposition: form-data; name=\"a\"; filename=f\r\n\r\n1\r\n--b\r\nContent-Type: "
            "multipart/mixed; "
            "boundary=c\r\n\r\n--c\r\n\r\n2\r\n--c--\r\n--b--"}},
          {"media_type",
           check_media_type,
           {"Text/CSV; Charset=\"Latin1\"; a=\"b\\\"\"\n\xE9,1", "application/json\n{\"a\":1,\"a\":2}"}},
          {"coding", check_coding, {"br\n\x8f\0\x80hi\x03"s, "zstd\n\x28\xb5\x2f\xfd\x20\x02\x11\0\0hi"s}},
          {"decimal", check_decimal, {"-1.50e3\n-1499.99999999999999999999"}},
          {"diff", check_diff, {"one\ntwo é\r\nthree\none\ntwo è\nthree"}},
          {"events", check_events, {": c\n\nevent: e\r\nid: 1\rdata: {\"a\":1}\ndata\n\ndata: half"}},
          {"lines", check_lines, {"{\"a\":1}\r\n\n[2]\n{\"b"}},
          {"websocket", check_websocket, {"\x01\x01x\x89\0\x80\x7e\0\x01y\x88\x02\x03\xe8"s}}};
}

}  // namespace ordeal::fuzz
