#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as users type them. Each parser returns nothing for a text that is not one.
namespace vprov {

// "30", "0.5" or "30%", from 0 to 100.
std::optional<double> parse_percent(std::string_view text);

// "500M", "1.5GiB" or "40gb", each a power of 1024, or a number of bytes.
std::optional<std::uint64_t> parse_size(std::string text);

// "250us", "100ms" or "1.5s". The unit is needed.
std::optional<std::chrono::microseconds> parse_short_duration(std::string_view text);
// The reverse, in the largest unit that keeps it whole.
std::string short_duration_text(std::chrono::microseconds duration);

}  // namespace vprov
