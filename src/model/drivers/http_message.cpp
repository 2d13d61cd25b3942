#include "drivers/http_message.hpp"

#include <fmt/format.h>

#include <boost/beast/http/status.hpp>
#include <map>
#include <set>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

bool is_framing_header(std::string_view name) {
  return name == "content-length" || name == "transfer-encoding" || name == "connection" || name == "keep-alive";
}

}  // namespace

const std::string* HttpMessage::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return &value;
  }
  return nullptr;
}

std::string HttpMessage::header_text(std::string_view name) const {
  std::string joined;
  for (const auto& [key, value] : headers) {
    if (key == name) joined.append(joined.empty() ? "" : ", ").append(value);
  }
  return joined;
}

void HttpMessage::add_headers_to(Json& value, std::initializer_list<std::string_view> left_out) const {
  Json json = Json::object();
  std::set<std::string> trailing;
  for (size_t at = 0; at < headers.size(); ++at) {
    const auto& [name, text] = headers[at];
    if (is_framing_header(name) || std::ranges::find(left_out, name) != left_out.end()) continue;
    if (at + trailers >= headers.size()) trailing.insert(name);
    Json* earlier = member(json, name);
    if (earlier == nullptr) {
      append_member(json, name, bytes_to_json(text));
    } else if (name == "set-cookie") {
      if (!earlier->is_array()) *earlier = Json::array({*earlier});
      earlier->push_back(bytes_to_json(text));
    } else {
      *earlier = bytes_to_json(json_to_bytes(*earlier) + ", " + text);
    }
  }
  append_member(value, "headers", std::move(json));
  if (!trailing.empty()) append_member(value, "trailers", trailing);
}

Decoded HttpMessage::decoded_body() const {
  Decoded decoded = undo_codings(body, header_text("content-encoding"));
  // A range is cut from the encoded bytes, so it can be decoded only if it happens to be all of them.
  constexpr int partial_content = 206;
  return status == partial_content && decoded.end != Decoded::End::whole ? Decoded{body} : decoded;
}

std::string HttpMessage::to_response_bytes(bool head_only) const {
  namespace http = boost::beast::http;
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
  std::string bytes = fmt::format("HTTP/1.1 {} {}\r\n", status, std::string_view(reason.data(), reason.size()));
  for (const auto& [name, value] : headers) {
    if (!is_framing_header(name)) bytes += fmt::format("{}: {}\r\n", name, value);
  }
  const bool bodiless = status == 204 || status == 304;
  // In a reply to HEAD it frames nothing, and says how large the thing is.
  const std::string* size = head_only ? header("content-length") : nullptr;
  if (!bodiless) bytes += fmt::format("content-length: {}\r\n", size != nullptr ? *size : std::to_string(body.size()));
  bytes += keep_alive ? "connection: keep-alive\r\n\r\n" : "connection: close\r\n\r\n";
  return head_only || bodiless ? bytes : bytes + body;
}

}  // namespace ordeal
