#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace ordeal {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Deadline = Clock::time_point;

// "250ms", "5s", "1.5m", "8h", "1d". A leading minus is allowed; callers that need a length of time reject it.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline Deadline deadline_in(Duration duration) { return Clock::now() + duration; }

// RFC 3339: "2024-03-03T10:00:00Z", with an offset or a fraction, or a date alone.
using WallTime = std::chrono::system_clock::time_point;
std::optional<WallTime> parse_time(std::string_view text);
std::string format_time(WallTime time);

}  // namespace ordeal
