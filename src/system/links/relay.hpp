#pragma once

#include "links/protocol.hpp"

namespace ordeal {

// A protocol whose two directions flow at once, and whose replies come in the order of the calls.
class RelayedProtocol : public LinkProtocol {
 public:
  // Takes the next bytes of one direction, and gives the messages that are whole by now.
  using Splitter = std::function<std::vector<std::string>(std::string_view bytes)>;

  void serve(LinkConnection& connection, LinkContext& context) final;

  virtual Splitter make_splitter() const = 0;
  virtual LinkCall read_call(const std::string& message) const = 0;
  virtual void corrupt(std::string& reply) const = 0;
};

}  // namespace ordeal
