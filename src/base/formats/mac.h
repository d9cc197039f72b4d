#pragma once

#include <string>

namespace vprov {

// "52:54:00:12:34:56" from its twelve digits.
inline std::string mac_from_digits(std::string digits) {
  for (std::size_t at = 10; at > 0; at -= 2) digits.insert(at, 1, ':');
  return digits;
}

}  // namespace vprov
