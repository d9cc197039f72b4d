#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers in network byte order.
namespace vprov::libvirt {

// Bytes beyond the end count as 0.
inline std::uint64_t number_at(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t number = 0;
  for (auto index = at; index < at + size; ++index) {
    number = number << 8 | (index < bytes.size() ? static_cast<unsigned char>(bytes[index]) : 0U);
  }
  return number;
}

inline std::string bytes_of(std::uint64_t number, std::size_t size) {
  std::string bytes(size, '\0');
  for (; size > 0; number >>= 8) bytes[--size] = static_cast<char>(number);
  return bytes;
}

}  // namespace vprov::libvirt
