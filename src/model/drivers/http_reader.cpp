#include "drivers/http_reader.hpp"

// Beast 1.81 wrongly asserts that a last chunk which is not yet whole has five bytes, which would end a debug build.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/http/basic_parser.hpp>

#include "core/bytes.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using BeastText = boost::beast::string_view;

constexpr uint32_t max_header_bytes = 256 << 10;

}  // namespace

template <bool is_request>
class MessageParser : public http::basic_parser<is_request> {
 public:
  explicit MessageParser(HttpReader::Body body) {
    this->eager(true);
    this->body_limit(body == HttpReader::Body::kept_whole ? max_reply_bytes : UINT64_MAX);
    this->header_limit(max_header_bytes);
  }
  HttpMessage message;
  bool has_head = false;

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
    if (has_head) ++message.trailers;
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
  void on_header_impl(error_code& /*error*/) override { has_head = true; }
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
  // It refuses a body that is too long before it says that the head is whole.
  if (error == http::error::body_limit) parser.has_head = true;
  if (buffer.size() > 2 * max_reply_bytes) problem = "body limit exceeded";
  if (!problem.empty() || !parser.is_done()) return std::nullopt;
  parser.message.keep_alive = parser.keep_alive();
  return std::move(parser.message);
}

bool is_interim(int status) { return status < 200 && status != 101; }

}  // namespace

struct HttpReader::Parsers {
  std::optional<MessageParser<true>> request;
  std::optional<MessageParser<false>> response;
};

HttpReader::HttpReader() : parsers_(std::make_unique<Parsers>()) {}
HttpReader::~HttpReader() = default;

void HttpReader::begin(Kind kind, Body body) {
  kind_ = kind;
  body_ = body;
  buffer_.erase(0, std::exchange(parsed_, 0));
  searched_ = 0;
  continued_ = is_head_mended_ = false;
  if (kind == Kind::request) {
    parsers_->request.emplace(body);
  } else {
    parsers_->response.emplace(body).skip(kind == Kind::response_to_head);
  }
}

// Clients take a status line that ends at its code, and most take lines that end in a bare line feed. Beast takes
// neither, so the head is written as it wants. False while the head is not whole.
bool HttpReader::mend_head() {
  constexpr std::string_view start = "HTTP/1.";
  if (!start.starts_with(std::string_view(buffer_).substr(0, start.size()))) return true;  // for Beast to refuse
  size_t end = 0;
  while (end == 0) {
    const size_t feed = buffer_.find('\n', searched_);
    if (feed > max_header_bytes) return buffer_.size() > max_header_bytes;
    if (feed == searched_ || (feed == searched_ + 1 && buffer_[searched_] == '\r')) end = feed + 1;
    searched_ = feed + 1;
  }
  std::string head;
  head.reserve(end + 1);
  for (const char letter : std::string_view(buffer_).substr(0, end)) {
    if (letter == '\n' && !head.ends_with('\r')) {
      head += '\r';
      parsers_->response->message.has_bare_line_feeds = true;
    }
    head += letter;
  }
  constexpr size_t end_of_code = std::string_view("HTTP/1.1 200").size();
  if (head.find('\r') == end_of_code) head.insert(end_of_code, " ");
  if (head.size() != end) buffer_.replace(0, end, head);
  return true;
}

std::optional<HttpMessage> HttpReader::parse_response() {
  is_head_mended_ = is_head_mended_ || mend_head();
  return is_head_mended_ ? parse_more(*parsers_->response, buffer_, parsed_, error_) : std::nullopt;
}

std::optional<HttpMessage> HttpReader::feed(std::string_view bytes) {
  buffer_ += bytes;
  if (kind_ == Kind::request) return parse_more(*parsers_->request, buffer_, parsed_, error_);
  auto message = parse_response();
  while (message && is_interim(message->status)) {
    begin(kind_, body_);
    message = parse_response();
  }
  return message;
}

std::optional<HttpMessage> HttpReader::feed_end() {
  if (kind_ == Kind::request || (buffer_.empty() && !parsers_->response->got_some())) return std::nullopt;
  error_code error;
  if (parsers_->response->has_head) parsers_->response->put_eof(error);
  if (error || !parsers_->response->has_head) {
    error_ = "the connection closed in the middle of the reply";
    return std::nullopt;
  }
  parsers_->response->message.keep_alive = false;
  return std::move(parsers_->response->message);
}

const HttpMessage* HttpReader::so_far() const {
  const auto& parser = parsers_->response;
  return parser && parser->has_head && !is_interim(parser->message.status) ? &parser->message : nullptr;
}

std::string HttpReader::take_body() {
  buffer_.erase(0, std::exchange(parsed_, 0));
  return std::exchange(parsers_->response->message.body, {});
}

bool HttpReader::take_continue() {
  if (continued_ || !parsers_->request->is_header_done()) return false;
  continued_ = true;
  return parsers_->request->message.header("expect") != nullptr;
}

}  // namespace ordeal
