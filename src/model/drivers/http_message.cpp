#include "drivers/http_message.hpp"

#include <fmt/format.h>
#include <zlib.h>

// Beast 1.81 wrongly asserts that a last chunk which is not yet whole has five bytes, which would end a debug build.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "core/bytes.hpp"
#include "drivers/driver.hpp"
#include "drivers/parse_once.hpp"

namespace ordeal {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using BeastText = boost::beast::string_view;

constexpr uint32_t max_header_bytes = 256 << 10;

bool is_framing_header(std::string_view name) {
  return name == "content-length" || name == "transfer-encoding" || name == "connection" || name == "keep-alive";
}

}  // namespace

template <bool is_request>
class MessageParser : public http::basic_parser<is_request> {
 public:
  MessageParser() {
    this->eager(true);
    this->body_limit(max_reply_bytes);
    this->header_limit(max_header_bytes);
  }
  HttpMessage message;

 private:
  void on_request_impl(http::verb /*verb*/, BeastText method, BeastText target, int /*version*/,
                       error_code& /*error*/) override {
    message.method = std::string(method);
    message.target = std::string(target);
  }
  void on_response_impl(int status, BeastText /*reason*/, int /*version*/, error_code& /*error*/) override {
    message.status = status;
  }
  void on_field_impl(http::field /*field*/, BeastText name, BeastText value, error_code& /*error*/) override {
    message.headers.emplace_back(to_lower({name.data(), name.size()}), std::string(value));
  }
  // Boost 1.90 and later hand trailers to this one.
  void on_trailer_field_impl(http::field field, BeastText name, BeastText value, error_code& error) {  // NOLINT
    on_field_impl(field, name, value, error);
  }
  size_t on_body_impl(BeastText bytes, error_code& /*error*/) override {
    message.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t /*remaining*/, BeastText bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, error_code& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, BeastText /*extensions*/, error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

namespace {

template <bool is_request>
std::optional<HttpMessage> parse_more(MessageParser<is_request>& parser, std::string_view buffer, size_t& parsed,
                                      std::string& problem) {
  error_code error;
  while (!parser.is_done() && parsed < buffer.size() && !error) {
    parsed += parser.put(boost::asio::const_buffer(buffer.data() + parsed, buffer.size() - parsed), error);
  }
  if (error && error != http::error::need_more) problem = error.message();
  if (buffer.size() > 2 * max_reply_bytes) problem = "body limit exceeded";
  if (!problem.empty() || !parser.is_done()) return std::nullopt;
  parser.message.keep_alive = parser.keep_alive();
  return std::move(parser.message);
}

std::optional<std::string> inflate_body(const std::string& body, int window_bits) {
  z_stream stream{};
  if (inflateInit2(&stream, window_bits) != Z_OK) return std::nullopt;
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(body.data()));
  stream.avail_in = static_cast<uInt>(body.size());
  std::string inflated;
  std::array<char, 16384> block{};
  int status = Z_OK;
  while (status == Z_OK && inflated.size() <= max_reply_bytes) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    inflated.append(block.data(), block.size() - stream.avail_out);
    if (status == Z_STREAM_END && stream.avail_in > 0) status = inflateReset(&stream);  // another gzip member
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END ? std::optional(std::move(inflated)) : std::nullopt;
}

}  // namespace

const std::string* HttpMessage::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return &value;
  }
  return nullptr;
}

Json HttpMessage::headers_to_json(std::initializer_list<std::string_view> left_out) const {
  Json json = Json::object();
  for (const auto& [name, value] : headers) {
    if (is_framing_header(name) || std::ranges::find(left_out, name) != left_out.end()) continue;
    Json* earlier = member(json, name);
    if (earlier == nullptr) {
      append_member(json, name, bytes_to_json(value));
    } else if (name == "set-cookie") {
      if (!earlier->is_array()) *earlier = Json::array({*earlier});
      earlier->push_back(bytes_to_json(value));
    } else {
      *earlier = bytes_to_json(json_to_bytes(*earlier) + ", " + value);
    }
  }
  return json;
}

std::optional<std::string> HttpMessage::decoded_body() const {
  const std::string* header_value = header("content-encoding");
  const std::string encoding = header_value == nullptr || body.empty() ? "" : to_lower(*header_value);
  if (encoding != "gzip" && encoding != "x-gzip" && encoding != "deflate") return body;
  constexpr int gzip_or_zlib = 32;
  auto inflated = inflate_body(body, MAX_WBITS + gzip_or_zlib);
  return inflated || encoding != "deflate" ? inflated : inflate_body(body, -MAX_WBITS);
}

std::optional<Json> HttpMessage::parse_body(std::string_view decoded) const {
  const std::string* type = header("content-type");
  const bool claims_json = type != nullptr && to_lower(*type).find("json") != std::string::npos;
  // Plenty of services label JSON as text, but the text "1" is not the number 1.
  const size_t first = decoded.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return std::nullopt;
  return claims_json || decoded[first] == '{' || decoded[first] == '[' ? parse_once(decoded) : std::nullopt;
}

std::string HttpMessage::to_response_bytes(bool head_only) const {
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
  std::string bytes = fmt::format("HTTP/1.1 {} {}\r\n", status, std::string_view(reason.data(), reason.size()));
  for (const auto& [name, value] : headers) {
    if (!is_framing_header(name)) bytes += fmt::format("{}: {}\r\n", name, value);
  }
  const bool bodiless = status == 204 || status == 304;
  if (!bodiless) bytes += fmt::format("content-length: {}\r\n", body.size());
  bytes += keep_alive ? "connection: keep-alive\r\n\r\n" : "connection: close\r\n\r\n";
  return head_only || bodiless ? bytes : bytes + body;
}

struct HttpReader::Parsers {
  std::optional<MessageParser<true>> request;
  std::optional<MessageParser<false>> response;
};

HttpReader::HttpReader() : parsers_(std::make_unique<Parsers>()) {}
HttpReader::~HttpReader() = default;

void HttpReader::begin(Kind kind) {
  kind_ = kind;
  buffer_.erase(0, std::exchange(parsed_, 0));
  continued_ = false;
  if (kind == Kind::request) {
    parsers_->request.emplace();
  } else {
    parsers_->response.emplace().skip(kind == Kind::response_to_head);
  }
}

std::optional<HttpMessage> HttpReader::feed(std::string_view bytes) {
  buffer_ += bytes;
  if (kind_ == Kind::request) return parse_more(*parsers_->request, buffer_, parsed_, error_);
  auto message = parse_more(*parsers_->response, buffer_, parsed_, error_);
  while (message && message->status < 200 && message->status != 101) {
    begin(kind_);
    message = parse_more(*parsers_->response, buffer_, parsed_, error_);
  }
  return message;
}

std::optional<HttpMessage> HttpReader::feed_end() {
  if (kind_ == Kind::request || !parsers_->response->got_some()) return std::nullopt;
  error_code error;
  parsers_->response->put_eof(error);
  if (error) {
    error_ = "the connection closed in the middle of the reply";
    return std::nullopt;
  }
  parsers_->response->message.keep_alive = false;
  return std::move(parsers_->response->message);
}

bool HttpReader::take_continue() {
  if (continued_ || !parsers_->request->is_header_done()) return false;
  continued_ = true;
  return parsers_->request->message.header("expect") != nullptr;
}

}  // namespace ordeal
