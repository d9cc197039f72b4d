#include "base/formats/quantities.h"

#include <array>
#include <cmath>

#include "base/formats/number.h"
#include "base/text.h"

namespace vprov {
namespace {

struct TimeUnit {
  std::string_view name;
  std::int64_t microseconds;
};

constexpr std::array<TimeUnit, 3> time_units{{{"s", 1'000'000}, {"ms", 1000}, {"us", 1}}};

// Digits with at most one point, followed by `unit`.
std::optional<double> parse_number_before(std::string_view text, std::string_view unit, double most) {
  if (!text.ends_with(unit)) return std::nullopt;
  text.remove_suffix(unit.size());
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  const auto number = parse_number<double>(text);
  return number <= most ? number : std::nullopt;
}

}  // namespace

std::optional<double> parse_percent(std::string_view text) {
  return parse_number_before(text, text.ends_with('%') ? "%" : "", 100);
}

std::optional<std::uint64_t> parse_size(std::string text) {
  constexpr double most_bytes = 1e18;
  text = lower_case(text);
  for (double scale = 1; const std::string letter : {"", "k", "m", "g", "t"}) {
    for (const auto* ending : {"", "b", "ib"}) {
      if (const auto number = parse_number_before(text, letter + ending, most_bytes / scale)) {
        return std::llround(*number * scale);
      }
    }
    scale *= 1024;
  }
  return std::nullopt;
}

std::optional<std::chrono::microseconds> parse_short_duration(std::string_view text) {
  constexpr double most_microseconds = 1e15;  // A double holds every whole number up to here.
  for (const auto& unit : time_units) {
    const auto scale = static_cast<double>(unit.microseconds);
    if (const auto number = parse_number_before(text, unit.name, most_microseconds / scale)) {
      return std::chrono::microseconds(std::llround(*number * scale));
    }
  }
  return std::nullopt;
}

std::string short_duration_text(std::chrono::microseconds duration) {
  const auto* unit = time_units.data();
  while (duration.count() % unit->microseconds != 0) ++unit;
  return std::to_string(duration.count() / unit->microseconds) + std::string(unit->name);
}

}  // namespace vprov
