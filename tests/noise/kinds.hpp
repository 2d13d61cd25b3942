// The kinds of noise that the benchmark mixes, each with the changes that a port could make to it.
#pragma once

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <functional>
#include <map>
#include <random>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal::noise {

using Random = std::mt19937_64;

inline int64_t between(Random& random, int64_t least, int64_t most) {
  return least + static_cast<int64_t>(random() % static_cast<uint64_t>(most - least + 1));
}

// What one value is made from.
struct Moment {
  Random& random;
  double now = 0;
  uint64_t process = 0;  // drawn at its start
  uint64_t style = 0;    // the field's own, and the same on both sides
  int change = 0;        // from 1; 0 for none
  std::vector<std::string>& memory;

  std::string letters(size_t count, std::string_view alphabet = "0123456789abcdef") const {
    std::string text;
    while (text.size() < count) text += alphabet[random() % alphabet.size()];
    return text;
  }
  std::tm calendar(double offset = 0) const { return fmt::gmtime(static_cast<std::time_t>(now + offset)); }
  std::string uuid() const {
    return fmt::format("{}-{}-4{}-a{}-{}", letters(8), letters(4), letters(3), letters(3), letters(12));
  }
};

struct Kind {
  const char* name;
  int changes;
  std::function<Json(const Moment&)> make;
};

constexpr std::string_view base64_url = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

inline std::string jwt_section(const Json& value) {
  std::string text;
  uint32_t bits = 0;
  unsigned held = 0;
  for (const unsigned char byte : to_text(value)) {
    bits = bits << 8U | byte;
    for (held += 8; held >= 6; held -= 6) text += base64_url[bits >> (held - 6) & 63U];
  }
  return held == 0 ? text : text + base64_url[bits << (6 - held) & 63U];
}

inline Json epoch_time(const Moment& at) {
  const double time = at.now + (at.change == 1 ? 86400 : 3600);
  const bool in_thousandths = (at.style % 2 == 0) != (at.change == 2);
  const Json number = static_cast<int64_t>(in_thousandths ? time * 1000 : time);
  return at.change == 3 ? Json(to_text(number)) : number;
}

inline Json written_time(const Moment& at) {
  const auto micros = static_cast<int>(std::fmod(at.now, 1) * 1e6);
  std::string fraction = at.style % 3 == 0 ? fmt::format(".{:03}", micros / 1000) : fmt::format(".{:06}", micros);
  if (at.style % 3 == 1) fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{:%Y-%m-%d}{}{:%H:%M:%S}{}{}", at.calendar(), at.change == 1 ? ' ' : 'T',
                     at.calendar(at.change == 4 ? -60 : 0), at.change == 2 ? "" : fraction,
                     at.change == 3 ? "+00:00" : "Z");
}

inline Json token(const Moment& at) {
  const size_t length = std::array<size_t, 4>{12, 24, 32, 64}.at(at.style % 4) + (at.change == 1 ? 8 : 0);
  const bool is_hex = (at.style / 4 % 2 == 0) != (at.change == 2);
  const std::string prefix = at.style / 8 % 3 == 0 ? "tok_" : "";
  return prefix + (at.change == 3 ? std::string(length - 2, 'c') + "42"
                   : is_hex       ? at.letters(length)
                                  : at.letters(length, base64_url));
}

inline Json cookie(const Moment& at) {
  return fmt::format("sid={}; Expires={:%a, %d %b %Y %H:%M:%S} GMT; Path=/{}; SameSite={}",
                     at.letters(at.change == 1 ? 16 : 32), at.calendar(at.change == 2 ? 86400 : 3600),
                     at.change == 3 ? "" : "; HttpOnly", at.change == 4 ? "None" : "Lax");
}

inline Json jwt(const Moment& at) {
  const auto issued = static_cast<int64_t>(at.now);
  const Json claims{{"role", at.change == 1 ? "admin" : "user"},
                    {"iat", issued},
                    {"exp", issued + (at.change == 2 ? 7200 : 900)},
                    {"jti", at.letters(16)}};
  return fmt::format("{}.{}.{}", jwt_section(object_of("alg", at.change == 3 ? "none" : "HS256")), jwt_section(claims),
                     at.letters(43, base64_url));
}

inline Json url(const Moment& at) {
  return fmt::format("https://{}.test/{}/{}?size={}&sig={}", at.change == 1 ? "origin" : "cdn",
                     at.change == 2 ? "private" : "files", at.letters(20), at.change == 3 ? 2 : 1,
                     at.letters(22, base64_url));
}

inline Json number(const Moment& at) {
  const auto [least, most] =
      std::array<std::pair<int, int>, 3>{{{100'000, 999'999}, {40, 90}, {1000, 1'000'000'000}}}.at(at.style % 3);
  const int64_t value = between(at.random, least, most);
  if (at.change == 1) return (least + most) / 2;
  if (at.change == 2) return std::to_string(value);
  return at.change == 3 ? value * 1000 : at.change == 4 ? value / 1000 : at.change == 5 ? -value : value;
}

inline Json choice(const Moment& at) {
  const Json values = at.style % 2 == 0 ? Json{"east", "west", "north", "south"} : Json{100, 200, 500, 150};
  const auto pick = static_cast<size_t>(between(at.random, 0, 1 + static_cast<int64_t>(at.style / 2 % 2)));
  return values[at.change == 1 && pick == 0 ? 3 : pick];
}

inline Json list_of_any_length(const Moment& at) {
  Json items = Json::array();
  for (int64_t left = at.change == 3 ? 0 : between(at.random, 1, 40); left > 0; --left) {
    items.push_back({{at.change == 1 ? "title" : "name", at.letters(3)}, {"currency", at.change == 2 ? "USD" : "EUR"}});
  }
  return items;
}

inline Json shuffled_list(const Moment& at) {
  Json items = Json::array();
  for (int item = 0; item < (at.change == 2 ? 5 : 6); ++item) {
    items.push_back({{"sku", fmt::format("item{}", item)}, {"price", at.change == 1 && item == 4 ? 6 : 5}});
    if (at.style % 2 == 0) items.back()["etag"] = at.letters(16);
  }
  // As with a hash table, whose order is the same all through a process's life.
  Random of_process(at.process);
  Random& random = at.style / 2 % 2 == 0 ? at.random : of_process;
  for (size_t last = items.size() - 1; last > 0; --last) std::swap(items[last], items[random() % (last + 1)]);
  return items;
}

inline Json random_keys(const Moment& at) {
  Json object;
  for (int key = 1; key <= 2; ++key)
    object[at.letters(at.change == 2 ? 12 : 24)] = object_of("quantity", at.change == 1 ? 2 * key : key);
  return object;
}

inline Json uuids(const Moment& at) {
  return {{"id", at.change == 1 ? "0b1c2d3e-1111-4222-8333-444455556666" : at.uuid()},
          {"role", fmt::format("{:08x}-5a47-4d09-9b1c-7e6f0a2d4c8{}", static_cast<uint32_t>(at.style),
                               at.change == 2 ? 6 : 5)}};
}

inline Json rarely_slow(const Moment& at) {
  if (at.change == 1) return between(at.random, 300, 400);
  return at.random() % 100 == 0 ? between(at.random, 2, 5) : 0;
}

inline Json sentence(const Moment& at) {
  return fmt::format("request {} took {}ms, {} rows {}", at.letters(10), between(at.random, 5, 60),
                     at.change == 1 ? 4 : 3, at.change == 2 ? "deleted" : "read");
}

inline Json of_process(const Moment& at) {
  return {{"pid", 2000 + at.process % 30'000},
          {"node", fmt::format("{}-{:016x}", at.change == 1 ? "canary" : "web", at.process)}};
}

inline Json remembered_id(const Moment& at) {
  at.memory.push_back(at.letters(20));
  return {{"made", at.memory.back()}, {"first", at.change == 1 ? at.memory.back() : at.memory.front()}};
}

inline Json nullable_token(const Moment& at) {
  return at.random() % 3 == 0 ? (at.change == 1 ? Json("") : Json()) : Json(at.letters(at.change == 2 ? 8 : 16));
}

inline const std::vector<Kind> kinds{{"epoch time", 3, epoch_time},
                                     {"written time", 4, written_time},
                                     {"token", 3, token},
                                     {"cookie", 4, cookie},
                                     {"JWT", 3, jwt},
                                     {"URL", 3, url},
                                     {"number", 5, number},
                                     {"choice", 1, choice},
                                     {"list length", 3, list_of_any_length},
                                     {"order", 2, shuffled_list},
                                     {"keys", 2, random_keys},
                                     {"UUIDs", 2, uuids},
                                     {"rarely slow", 1, rarely_slow},
                                     {"sentence", 2, sentence},
                                     {"process", 1, of_process},
                                     {"remembered id", 1, remembered_id},
                                     {"nullable", 2, nullable_token}};

}  // namespace ordeal::noise
