#include "drivers/cookies.hpp"

#include <re2/re2.h>

#include <ctime>
#include <ranges>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

using Seconds = std::chrono::duration<double>;

// Of two with one name, the later counts.
std::map<std::string, std::string> cookie_attributes(std::string_view header) {
  std::map<std::string, std::string> attributes;
  for (const auto part : std::views::split(header, ';') | std::views::drop(1)) {
    const std::string_view text(part.begin(), part.end());
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      attributes[to_lower(trim_blanks(text.substr(0, equals)))] = trim_blanks(text.substr(equals + 1));
  }
  return attributes;
}

Seconds cookie_expiry(std::map<std::string, std::string>& attributes, Seconds now) {
  static const RE2 whole_number(R"(-?\d+)");
  if (const std::string& age = attributes["max-age"]; RE2::FullMatch(age, whole_number)) {
    const Seconds length(std::strtod(age.c_str(), nullptr));
    // Removed for good, even if the clock is then set back.
    return length > Seconds::zero() ? now + length : Seconds::min();
  }
  std::string expires = attributes["expires"];
  std::ranges::replace(expires, '-', ' ');
  std::tm time{};
  if (strptime(expires.c_str(), "%a, %d %b %Y %H:%M:%S", &time) == nullptr) return Seconds::max();
  if (const int year = time.tm_year + 1900; year < 100) time.tm_year = year < 70 ? year + 100 : year;
  return Seconds(timegm(&time));
}

}  // namespace

void store_cookie(ClientState& client, std::string_view header, std::string_view request_path) {
  constexpr size_t most_cookies = 200;
  static const RE2 pair(R"(\s*([^=;\s]+)\s*=\s*([^;]*))", RE2::Latin1);
  const Seconds now = client.time_of_day().time_since_epoch();
  auto attributes = cookie_attributes(header);
  ClientState::Cookie cookie{.path = attributes["path"], .expires = cookie_expiry(attributes, now)};
  re2::StringPiece text(header.data(), header.size());
  if (!RE2::Consume(&text, pair, &cookie.name, &cookie.value)) return;
  if (!cookie.path.starts_with('/')) cookie.path = request_path.substr(0, std::max<size_t>(request_path.rfind('/'), 1));

  // RFC 6265 has the longest path first, and then the oldest cookie. One that is set again keeps its age.
  auto& jar = client.cookies;
  const auto earlier =
      std::ranges::find_if(jar, [&](auto& held) { return held.name == cookie.name && held.path == cookie.path; });
  if (earlier != jar.end()) {
    *earlier = std::move(cookie);
  } else if (jar.size() < most_cookies) {
    const auto shorter = std::ranges::find_if(jar, [&](auto& held) { return held.path.size() < cookie.path.size(); });
    jar.insert(shorter, std::move(cookie));
  }
  std::erase_if(jar, [&](auto& held) { return held.expires <= now; });
}

std::string cookies_for(const ClientState& client, std::string_view request_path) {
  std::string header;
  for (const auto& [name, value, path, expires] : client.cookies) {
    if (!request_path.starts_with(path) || expires <= client.time_of_day().time_since_epoch()) continue;
    if (request_path.size() > path.size() && !path.ends_with('/') && request_path[path.size()] != '/') continue;
    header.append(header.empty() ? "" : "; ").append(name).append("=").append(value);
  }
  return header;
}

}  // namespace ordeal
