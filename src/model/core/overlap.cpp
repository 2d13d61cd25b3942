#include "core/overlap.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"

namespace ordeal {

std::string CallPoint::describe() const {
  return fmt::format("{}{}{}{}", link, match.empty() ? "" : " ", match,
                     after > 0 ? fmt::format(" #{}", after + 1) : "");
}

std::string Hold::describe() const { return (is_of_reply ? "the reply to " : "") + at.describe(); }

bool takes_in_route(std::string_view match, std::string_view route) {
  if (match.empty() || match == "*" || match == route) return true;
  return to_lower(std::string(route) + " ").starts_with(to_lower(std::string(match) + " "));
}

std::vector<CallPoint> points_of(const std::vector<MadeCall>& calls) {
  std::vector<CallPoint> points;
  for (const MadeCall& call : calls) {
    const auto is_counted = [&](const CallPoint& earlier) {
      return earlier.link == call.link && takes_in_route(call.route, earlier.match);
    };
    points.push_back({call.link, call.route, static_cast<size_t>(std::ranges::count_if(points, is_counted))});
  }
  return points;
}

Json hold_to_json(const Hold& hold) {
  Json json = object_of("link", hold.at.link);
  if (!hold.at.match.empty()) json["match"] = hold.at.match;
  json["after"] = hold.at.after;
  if (hold.is_of_reply) json["reply"] = true;
  return json;
}

Json interleaving_to_json(const Interleaving& interleaving) {
  Json lines = Json::array();
  for (const auto& [lane, text, is_call] : interleaving.lines)
    lines.push_back({{"lane", lane}, {is_call ? "call" : "note", text}});
  return lines;
}

}  // namespace ordeal
