#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace vprov {

// Nothing unless all of `text` is a number that fits the type. An integer may be given a `base`.
template <typename Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base...);
  if (failure != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace vprov
