#include "links/postgres_wire.hpp"

#include <algorithm>
#include <utility>

namespace ordeal::pg {
namespace {

constexpr size_t length_bytes = 4;
// The server's own limit.
constexpr size_t max_message_bytes = size_t{1} << 30U;

bool is_one_of(char type, std::string_view types) { return types.find(type) != std::string_view::npos; }

// The types of message that end the reply to a request. None if it gets no reply.
std::string_view endings_of(char request) {
  switch (request) {
    case 0:
    case 'Q':                // Query
    case 'F':                // FunctionCall
    case 'S': return "Z";    // Sync: ReadyForQuery
    case 'P': return "1";    // Parse
    case 'B': return "2";    // Bind
    case 'C': return "3";    // Close
    case 'D': return "Tn";   // Describe: RowDescription or NoData
    case 'E': return "CIs";  // Execute: CommandComplete, EmptyQueryResponse or PortalSuspended
    default: return "";
  }
}

bool ends_in_ready(const Replies::Owed& owed) { return endings_of(owed.request) == "Z"; }

}  // namespace

std::string encode(char type, std::string_view body) {
  std::string bytes(1, type);
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>((body.size() + length_bytes) >> shift);
  return bytes.append(body);
}

std::string text_field(std::string_view text) { return std::string(text) + '\0'; }

std::string_view take_text_field(std::string_view& body) {
  const std::string_view text = body.substr(0, body.find('\0'));
  body.remove_prefix(std::min(text.size() + 1, body.size()));
  return text;
}

uint32_t number_at(std::string_view bytes) {
  uint32_t number = 0;
  for (size_t at = 0; bytes.size() >= length_bytes && at < length_bytes; ++at)
    number = number << 8U | static_cast<unsigned char>(bytes[at]);
  return number;
}

void Reader::feed(std::string_view bytes) { bytes_.erase(0, std::exchange(taken_, 0)).append(bytes); }

std::optional<Message> Reader::next(bool has_type) {
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  const size_t head = has_type ? 1 : 0;
  if (rest.size() < head + length_bytes) return std::nullopt;
  const size_t length = number_at(rest.substr(head));
  constexpr size_t longest_start = 10'000;
  is_broken_ = length < length_bytes || length > (has_type ? max_message_bytes : longest_start);
  if (is_broken_ || rest.size() < head + length) return std::nullopt;
  taken_ += head + length;
  return Message{has_type ? rest[0] : '\0', rest.substr(head + length_bytes, length - length_bytes),
                 rest.substr(0, head + length)};
}

void Replies::note_request(Owed request) {
  // CopyDone or CopyFail.
  if (is_one_of(request.request, "cf")) is_copying_ = false;
  if (request.request == 'S' && is_copying_) return;
  if (request.request == 'S') is_skipping_ = false;
  if (!is_skipping_ && !endings_of(request.request).empty()) owed_.push_back(std::move(request));
}

std::optional<Replies::Owed> Replies::take_reply(char type) {
  // A notice, a notification or a changed parameter.
  if (owed_.empty() || is_one_of(type, "NAS")) return std::nullopt;
  if (type == 'G') {  // CopyInResponse
    is_copying_ = true;
    while (owed_.size() > 1 && owed_[1].request == 'S') owed_.erase(owed_.begin() + 1);
  }
  if (type == 'E') is_copying_ = false;
  if (type == 'E' && !ends_in_ready(owed_.front())) return skip_to_sync();
  Owed owed = owed_.front();
  owed_.front().trouble.delay = {};
  owed_.front().trouble.holds_reply = false;
  if (is_one_of(type, endings_of(owed.request))) owed_.pop_front();
  return owed;
}

// An error in a Parse or a Bind is the reply to its statement, and so meets what was meant for that of the Execute.
Replies::Owed Replies::skip_to_sync() {
  const auto sync = std::ranges::find(owed_, 'S', &Owed::request);
  const auto execute = std::ranges::find(owed_.begin(), sync, 'E', &Owed::request);
  Owed owed = execute != sync ? *execute : owed_.front();
  is_skipping_ = sync == owed_.end();
  owed_.erase(owed_.begin(), sync);
  return owed;
}

bool Replies::awaits_ready() const { return std::ranges::any_of(owed_, ends_in_ready); }

}  // namespace ordeal::pg
