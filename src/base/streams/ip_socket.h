#pragma once

#include <arpa/inet.h>
#include <unistd.h>

#include <optional>

// For the static programs that run in guests, which link no part of vprov.
namespace vprov {

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

// `address` is IPv4 or IPv6, in digits.
inline std::optional<SocketAddress> socket_address(const char* address, int port) {
  SocketAddress place{.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
  if (::inet_pton(AF_INET6, address, &place.v6.sin6_addr) == 1) return place;
  place.v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
  if (::inet_pton(AF_INET, address, &place.v4.sin_addr) == 1) return place;
  return std::nullopt;
}

// -1 if nothing answers at that TCP port.
inline int connect_to_port(const char* address, int port) {
  const auto place = socket_address(address, port);
  if (!place) return -1;
  const int socket = ::socket(place->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (::connect(socket, &place->any, sizeof *place) == 0) return socket;
  ::close(socket);
  return -1;
}

}  // namespace vprov
