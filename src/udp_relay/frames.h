#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Datagrams in a stream of bytes, between vprov-udp-relay and vprov-udp-outlet. It needs no library of
// vprov's.
namespace vprov::udp {

// The outlet's first words. Nothing is sent to it before them.
inline constexpr std::string_view greeting = "\036vprov-udp-outlet\n";

// Each takes a descriptor. Beyond this, the one that has been quiet for longest is forgotten.
inline constexpr std::size_t most_clients = 900;

struct Frame {
  std::uint32_t client = 0;
  std::uint16_t port = 0;  // Its place among the relay's ports, and the outlet's.
  std::string_view datagram;

  std::string bytes() const {
    std::string all;
    const auto header = std::uint64_t{client} << 32 | std::uint64_t{port} << 16 | datagram.size();
    for (int shift = 56; shift >= 0; shift -= 8) all += static_cast<char>(header >> shift);
    return all.append(datagram);
  }
};

class FrameReader {
 public:
  // Calls `take` with each frame that `bytes` completes.
  void read(std::string_view bytes, auto&& take) {
    constexpr std::size_t header_size = 8;
    std::string_view rest = unread_.append(bytes);
    while (rest.size() >= header_size) {
      std::uint64_t header = 0;
      for (const unsigned char byte : rest.substr(0, header_size)) header = header << 8 | byte;
      const std::size_t size = header & 0xffff;
      if (rest.size() < header_size + size) break;
      take(Frame{static_cast<std::uint32_t>(header >> 32), static_cast<std::uint16_t>(header >> 16),
                 rest.substr(header_size, size)});
      rest.remove_prefix(header_size + size);
    }
    unread_.erase(0, unread_.size() - rest.size());
  }

 private:
  std::string unread_;
};

}  // namespace vprov::udp
