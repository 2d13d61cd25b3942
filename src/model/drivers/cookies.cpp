#include "drivers/cookies.hpp"

#include <re2/re2.h>

#include <ctime>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

std::string cookie_attribute(std::string_view header, const std::string& name) {
  const size_t found = [&] {
    const std::string lower = to_lower(header);
    return std::min(lower.find("; " + name + "="), lower.find(";" + name + "="));
  }();
  if (found == std::string::npos) return {};
  const std::string_view value = header.substr(header.find('=', found) + 1);
  return std::string(value.substr(0, value.find(';')));
}

bool is_cookie_removal(std::string_view header) {
  if (const std::string age = cookie_attribute(header, "max-age"); !age.empty()) return age == "0" || age[0] == '-';
  std::string expires = cookie_attribute(header, "expires");
  std::ranges::replace(expires, '-', ' ');
  std::tm time{};
  return strptime(expires.c_str(), "%a, %d %b %Y %H:%M:%S", &time) != nullptr && timegm(&time) <= std::time(nullptr);
}

}  // namespace

void store_cookie(ClientState& client, std::string_view header, std::string_view request_path) {
  constexpr size_t most_cookies = 200;
  static const RE2 pair(R"(\s*([^=;\s]+)\s*=\s*([^;]*))", RE2::Latin1);
  ClientState::Cookie cookie{.path = cookie_attribute(header, "path")};
  re2::StringPiece text(header.data(), header.size());
  if (!RE2::Consume(&text, pair, &cookie.name, &cookie.value)) return;
  if (!cookie.path.starts_with('/')) cookie.path = request_path.substr(0, std::max<size_t>(request_path.rfind('/'), 1));
  std::erase_if(client.cookies, [&](auto& held) { return held.name == cookie.name && held.path == cookie.path; });
  if (!is_cookie_removal(header) && client.cookies.size() < most_cookies) client.cookies.push_back(std::move(cookie));
}

std::string cookies_for(const ClientState& client, std::string_view request_path) {
  std::string header;
  for (const auto& [name, value, path] : client.cookies) {
    if (!request_path.starts_with(path)) continue;
    if (request_path.size() > path.size() && !path.ends_with('/') && request_path[path.size()] != '/') continue;
    header.append(header.empty() ? "" : "; ").append(name).append("=").append(value);
  }
  return header;
}

}  // namespace ordeal
