#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace vprov {

// In seconds, since the system's own time points end in the year 2262.
using Timestamp = std::chrono::sys_time<std::chrono::duration<double>>;

// A time such as 2024-05-01T12:00:00.5+02:00. Without a zone, it is in UTC.
std::optional<Timestamp> parse_timestamp(const std::string& text);

}  // namespace vprov
