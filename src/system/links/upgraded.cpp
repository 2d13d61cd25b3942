#include "links/upgraded.hpp"

#include "core/bytes.hpp"
#include "drivers/websocket.hpp"

namespace ordeal {
namespace {

class UpgradedBytes : public Framing {
 public:
  explicit UpgradedBytes(const LinkCall& call) : call_{call.text, call.kind, {}, call.full_text} {}

  Splitter make_call_splitter() const override {
    return [](std::string_view bytes) { return std::vector{std::string(bytes)}; };
  }
  std::optional<LinkCall> read_call(const std::string& message) const override {
    return call_with({.value = bytes_to_json(message), .is_piece = true});
  }
  bool answers_every_call() const override { return false; }
  void corrupt(std::string& reply) const override { corrupt_bytes(std::span(reply).last((reply.size() + 1) / 2)); }

 protected:
  LinkCall call_with(CallRecord record) const {
    LinkCall call = call_;
    call.record = [record = std::move(record)] { return record; };
    return call;
  }

 private:
  LinkCall call_;
};

// Each message is passed on as one frame. What is no WebSocket after all passes as it comes.
class UpgradedWebSocket : public UpgradedBytes {
 public:
  using UpgradedBytes::UpgradedBytes;

  Splitter make_call_splitter() const override {
    return [reader = WebSocketReader()](std::string_view bytes) mutable {
      if (!reader.error().empty()) return std::vector{std::string(bytes)};
      std::vector<std::string> messages;
      for (auto message = reader.feed(bytes); message; message = reader.feed({}))
        messages.push_back(message->encode(message->was_masked));
      if (!reader.error().empty()) messages.emplace_back(reader.unread());
      return messages;
    };
  }

  std::optional<LinkCall> read_call(const std::string& bytes) const override {
    const auto message = WebSocketReader().feed(bytes);
    if (!message) return UpgradedBytes::read_call(bytes);
    return message->is_heartbeat() ? std::nullopt : std::optional(call_with({message->to_json()}));
  }

  bool is_reply(const std::string& bytes, const std::string& /*call_kind*/) const override {
    const auto message = WebSocketReader().feed(bytes);
    return !message || !message->is_heartbeat();
  }

  void corrupt(std::string& reply) const override {
    auto message = WebSocketReader().feed(reply);
    if (!message) return;
    corrupt_bytes(message->payload);
    reply = message->encode(message->was_masked);
  }
};

}  // namespace

std::unique_ptr<Framing> framing_after(const HttpMessage& upgrade, const LinkCall& call) {
  if (to_lower(upgrade.header_text("upgrade")) == "websocket") return std::make_unique<UpgradedWebSocket>(call);
  return std::make_unique<UpgradedBytes>(call);
}

}  // namespace ordeal
