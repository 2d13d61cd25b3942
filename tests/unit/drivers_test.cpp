#include "documents/format.hpp"
#include "drivers/driver.hpp"
#include "support.hpp"

namespace ordeal::test {
namespace {

struct Wire {
  explicit Wire(std::string_view driver) : codec(find_driver(driver)->make_codec(client)) {}

  std::string send(std::string_view request) const { return codec->encode(json(request)); }
  Json answer(std::string_view bytes) const { return codec->decode(bytes).value_or(Reply{"no reply yet"}).value; }

  ClientState client{.host = "host:1"};
  std::unique_ptr<Codec> codec;
};

// The reply must come with the last byte and no sooner: cut in two at every place, and one byte at a time.
void expect_at_every_split(std::string_view driver, std::string_view request, std::string_view bytes,
                           const char* outcome) {
  for (size_t split = 0; split < bytes.size(); ++split) {
    const Wire wire(driver);
    wire.send(request);
    ASSERT_FALSE(wire.codec->decode(bytes.substr(0, split))) << bytes << " at " << split;
    ASSERT_THAT(wire.answer(bytes.substr(split)), IsJson(outcome)) << bytes << " at " << split;
  }
  const Wire wire(driver);
  wire.send(request);
  for (size_t at = 0; at + 1 < bytes.size(); ++at) ASSERT_FALSE(wire.codec->decode(bytes.substr(at, 1))) << at;
  EXPECT_THAT(wire.answer(bytes.substr(bytes.size() - 1)), IsJson(outcome));
}

constexpr const char* malformed_outcome = R"({"failure": "malformed"})";
constexpr const char* malformed_after_head = R"({"failure": "malformed", "status": 200, "headers": {}})";
constexpr const char* get_root = R"("GET /")";

TEST(ParseAs, GivesWhatParsingWouldHoweverTextsRepeat) {
  for (const size_t period : {1, 2, 12, 13, 100}) {
    for (size_t turn = 0; turn < 300; ++turn) {
      const std::string text = R"({"n": [)" + std::to_string(turn % period) + (turn % 7 == 3 ? "}" : "]}");
      auto parsed = parse_as(Format::json, text);
      ASSERT_EQ(parsed ? parsed->value : Json(), parse_json(text).value_or(Json())) << text;
      if (parsed) parsed->value.clear();  // a caller may do as it likes with its copy
    }
  }
}

TEST(HttpDriver, WritesRequests) {
  const Wire wire("http");
  EXPECT_EQ(wire.send(R"("GET /a b")"), "GET /a%20b HTTP/1.1\r\nHost: host:1\r\n\r\n");
  EXPECT_EQ(wire.send(R"({"method": "PUT", "path": "/", "query": {"q": ["a&", 2]}, "body": {"b": 1, "a": 2}})"),
            "PUT /?q=a%26&q=2 HTTP/1.1\r\nHost: host:1\r\nContent-Type: application/json\r\nContent-Length: 13\r\n\r\n"
            R"({"b":1,"a":2})");
  EXPECT_EQ(wire.send(R"({"method": "POST", "path": "/", "form": {"a": "é"}, "headers": {"content-type": null}})"),
            "POST / HTTP/1.1\r\nHost: host:1\r\nContent-Length: 8\r\n\r\na=%C3%A9");
}

TEST(HttpDriver, ReadsEachFramingAtEverySplit) {
  expect_at_every_split(
      "http", get_root,
      "HTTP/1.1 200 OK\r\nDate: x\r\nServer: y\r\nX-A: 1\r\nx-a: 2\r\nContent-Length: 7\r\n\r\n{\"a\":1}",
      R"({"status": 200, "headers": {"x-a": "1, 2"}, "body": {"a": 1}})");
  expect_at_every_split("http", get_root,
                        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
                        R"({"status": 200, "headers": {}, "body": "hello"})");
  expect_at_every_split("http", get_root, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
                        R"({"status": 200, "headers": {}, "body": ""})");
  expect_at_every_split("http", get_root, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n",
                        R"({"status": 204, "headers": {}, "body": ""})");
  expect_at_every_split("http", R"("HEAD /")", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n",
                        R"({"status": 200, "headers": {"content-length": "9"}, "body": ""})");
  expect_at_every_split("http", get_root, "HTTP/1.1 500\r\nContent-Length: 1\r\n\r\nx",
                        R"({"status": 500, "headers": {}, "body": "x"})");
}

TEST(HttpDriver, InflatesGzip) {
  const std::string head = "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 22\r\n\r\n";
  const std::string hi("\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xc8\x04\0\xac\x2a\x93\xd8\x02\0\0\0", 22);
  expect_at_every_split("http", get_root, head + hi,
                        R"({"status": 200, "headers": {"content-encoding": "gzip"}, "body": "hi"})");
  expect_at_every_split("http", get_root, head + std::string(22, 'x'),
                        R"({"failure": "malformed", "status": 200, "headers": {"content-encoding": "gzip"}})");
}

TEST(HttpDriver, TellsAClosingReplyFromACutOne) {
  const auto at_close = [](std::string_view bytes) {
    const Wire wire("http");
    wire.send(get_root);
    EXPECT_FALSE(wire.codec->decode(bytes));
    return wire.codec->decode_end().value_or(Reply{nullptr}).value;
  };
  EXPECT_THAT(at_close("HTTP/1.0 200 OK\r\n\r\n1"), IsJson(R"({"status": 200, "headers": {}, "body": "1"})"));
  EXPECT_THAT(at_close("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nab"), IsJson(malformed_after_head));
  EXPECT_THAT(at_close(""), IsJson("null"));
}

TEST(HttpDriver, CallsGarbageAndOversizeMalformed) {
  for (const auto& [bytes, outcome] :
       {std::pair("hello there, world\r\n\r\n", malformed_outcome),
        std::pair("HTTP/1.1 200 OK\r\nContent-Length: 999999999\r\n\r\n", malformed_after_head)}) {
    const Wire wire("http");
    wire.send(get_root);
    EXPECT_THAT(wire.answer(bytes), IsJson(outcome));
    EXPECT_FALSE(wire.codec->keeps_connection());
  }
}

TEST(HttpDriver, KeepsCookiesByPathUntilTheyAreRemoved) {
  const Wire wire("http");
  wire.send(get_root);
  wire.answer("HTTP/1.1 204 x\r\nSet-Cookie: a=1; Path=/shop\r\nSet-Cookie: b=2\r\n\r\n");
  EXPECT_THAT(wire.send(R"("GET /shop/cart")"), HasSubstr("Cookie: a=1; b=2\r\n"));
  wire.answer("HTTP/1.1 204 x\r\nSet-Cookie: b=; Path=/; Max-Age=0\r\n\r\n");
  EXPECT_THAT(wire.send(R"("GET /shopping")"), Not(HasSubstr("Cookie")));
}

TEST(RespDriver, SplicesListsIntoACommand) {
  EXPECT_EQ(Wire("resp").send(R"(["DEL", ["é", 7], {"$base64": "/w=="}])"),
            "*4\r\n$3\r\nDEL\r\n$2\r\né\r\n$1\r\n7\r\n$1\r\n\xff\r\n");
}

TEST(RespDriver, ReadsEachTypeAtEverySplit) {
  const std::vector<std::pair<const char*, const char*>> replies{
      {"+OK\r\n", R"({"value": "OK"})"},
      {"-WRONGTYPE no\r\n", R"({"error": {"type": "WRONGTYPE", "message": "WRONGTYPE no"}})"},
      {":-9223372036854775808\r\n", R"({"value": -9223372036854775808})"},
      {"$4\r\na\r\nb\r\n", R"({"value": "a\r\nb"})"},
      {"$-1\r\n", R"({"value": null})"},
      {"*-1\r\n", R"({"value": null})"},
      {"*3\r\n*0\r\n$0\r\n\r\n*1\r\n:1\r\n", R"({"value": [[], "", [1]]})"},
      {"%2\r\n+a\r\n#t\r\n+b\r\n_\r\n", R"({"value": ["a", true, "b", null]})"},
      {"~2\r\n,1.5\r\n,inf\r\n", R"({"value": [1.5, "inf"]})"},
      {"(123456789012345678901234567890\r\n", R"({"value": 123456789012345678901234567890})"},
      {"|1\r\n+a\r\n:1\r\n*1\r\n|0\r\n+b\r\n", R"({"value": ["b"], "attributes": ["a", 1]})"},
      {">1\r\n+push\r\n+reply\r\n", R"({"value": "reply"})"},
      {"=6\r\ntxt:hi\r\n", R"({"value": "hi"})"},
      {"*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n:1\r\n", R"({"value": [[[[[[[[[1]]]]]]]]]})"}};
  for (const auto& [bytes, outcome] : replies) expect_at_every_split("resp", R"(["GET"])", bytes, outcome);
}

TEST(RespDriver, GivesPipelinedRepliesOneByOne) {
  const Wire wire("resp");
  EXPECT_THAT(wire.answer(":1\r\n:2\r\n:"), IsJson(R"({"value": 1})"));
  EXPECT_THAT(wire.answer(""), IsJson(R"({"value": 2})"));
  EXPECT_THAT(wire.answer("3\r\n"), IsJson(R"({"value": 3})"));
}

TEST(RespDriver, CallsGarbageMalformed) {
  std::string deep;
  for (int level = 0; level < 10'000; ++level) deep += "*1\r\n";
  for (const std::string& bytes : Texts{"HTTP/1.1", "$x\r\n", "$-2\r\n", "*999999999999\r\n", deep + ":1\r\n"}) {
    EXPECT_THAT(Wire("resp").answer(bytes), IsJson(malformed_outcome)) << bytes.substr(0, 20);
  }
}

TEST(RespDriver, CallsAStringLongerThanItsLengthMalformed) {
  EXPECT_THAT(Wire("resp").answer("$2\r\nabcd\r\n"), IsJson(malformed_outcome));
}

TEST(StdioDriver, NumbersItsRequests) {
  const Wire wire("stdio");
  EXPECT_EQ(wire.send(R"("ping")"), R"({"jsonrpc":"2.0","id":1,"method":"ping","params":{}})"
                                    "\n");
  EXPECT_EQ(wire.send(R"({"method": "a", "params": ["\n"]})"),
            R"({"jsonrpc":"2.0","id":2,"method":"a","params":["\n"]})"
            "\n");
}

TEST(StdioDriver, ReadsResultsAndErrorsAtEverySplit) {
  expect_at_every_split("stdio", R"("a")", "\n{\"method\":\"tick\"}\n{\"id\":1,\"result\":null}\r\n",
                        R"({"value": null})");
  expect_at_every_split("stdio", R"("a")",
                        R"({"id":1,"error":{"code":-1,"message":"m"}})"
                        "\n",
                        R"({"error": {"type": -1, "message": "m"}})");
  expect_at_every_split("stdio", R"("a")",
                        R"({"id":1,"error":{"code":-1,"message":"m","data":{"type":"E"}}})"
                        "\n",
                        R"({"error": {"type": "E", "message": "m"}})");
  for (const char* line : {"debug\n", "{\"id\":9,\"result\":1}\n", "{\"id\":1}\n"}) {
    expect_at_every_split("stdio", R"("a")", line, malformed_outcome);
  }
}

TEST(StdioDriver, KeepsNotificationsAndPassesOverLateReplies) {
  const Wire wire("stdio");
  wire.send(R"("given_up")");
  wire.send(R"("next")");
  EXPECT_THAT(
      wire.answer("{\"id\":1,\"result\":1}\n{\"jsonrpc\":\"2.0\",\"method\":\"tick\"}\n{\"id\":2,\"result\":2}\n"),
      IsJson(R"({"value": 2})"));
  EXPECT_THAT(wire.client.notifications, IsJson(R"([{"method": "tick"}])"));
}

TEST(StdioDriver, NeverTakesAnAdaptersFailureForAnOutcome) {
  const Wire wire("stdio");
  wire.send(R"("a")");
  EXPECT_THROW(wire.answer(R"({"id":1,"error":{"data":{"type":"ordeal.adapter"}}})"
                           "\n"),
               MachineryError);
}

TEST(TcpDriver, ReadsUpToItsEndingAtEverySplit) {
  expect_at_every_split("tcp", R"({"text": "x"})", "one line\n", R"({"value": "one line\n"})");
  expect_at_every_split("tcp", R"({"text": "x", "ends_with": "END\r\n|ERROR\r\n"})", "a\r\nEND\r\n",
                        R"({"value": "a\r\nEND\r\n"})");
  expect_at_every_split("tcp", R"({"text": "x"})", "\xff\n", R"({"value": {"$base64": "/wo="}})");
}

}  // namespace
}  // namespace ordeal::test
