#include "sdk/net/host_ports.h"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

namespace vprov {
namespace {

struct BoundSocket {
  Fd socket;
  int failure = 0;  // An errno.
};

BoundSocket bind_host_port(const PortSpec& port, int host) {
  const int type = port.protocol == "udp" ? SOCK_DGRAM : SOCK_STREAM;
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = type};
  addrinfo* found = nullptr;
  if (::getaddrinfo(port.host_address.c_str(), std::to_string(host).c_str(), &hints, &found) != 0) {
    return {.failure = EADDRNOTAVAIL};
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> address(found, ::freeaddrinfo);
  Fd socket(::socket(address->ai_family, type | SOCK_CLOEXEC, 0));
  if (!socket) return {.failure = errno};
  const int reuse = type == SOCK_STREAM ? 1 : 0;  // A closed connection that lingers is no obstacle.
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
  if (::bind(socket.get(), address->ai_addr, address->ai_addrlen) != 0) return {.failure = errno};
  return {std::move(socket)};
}

Error port_in_use(const PortSpec& port) {
  if (port.auto_correct) {
    return {port.where, fmt::format("host port {} is already in use, and so is every spare one", port.host),
            "Widen `config.vm.usable_port_range`."};
  }
  return {port.where, fmt::format("host port {} is already in use", port.host),
          fmt::format("Stop what listens there, choose another port, or add `auto_correct: true` to get a "
                      "spare one while port {} is in use.",
                      port.host)};
}

}  // namespace

std::vector<int> choose_host_ports(const std::vector<PortSpec>& ports, PortRange spare,
                                   const std::function<bool(const PortSpec& port, int host)>& take) {
  std::vector<int> chosen(ports.size());
  // Spare ports come last, so that a correction never takes a port that another line asks for.
  for (const bool correctable : {false, true}) {
    for (std::size_t index = 0; index < ports.size(); ++index) {
      const auto& port = ports[index];
      if (port.auto_correct != correctable || port.host == 0) continue;
      if (take(port, port.host)) chosen[index] = port.host;
      if (chosen[index] == 0 && !correctable) throw port_in_use(port);
    }
  }
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const auto& port = ports[index];
    if (port.host == 0) continue;
    for (int host = spare.first; chosen[index] == 0 && host <= spare.last; ++host) {
      if (take(port, host)) chosen[index] = host;
    }
    if (chosen[index] == 0 && !port.any_will_do) throw port_in_use(port);
  }
  return chosen;
}

bool is_host_port_in_use(const PortSpec& port, int host) {
  return bind_host_port(port, host).failure == EADDRINUSE;
}

Fd hold_host_port(const PortSpec& port, int host) {
  auto [socket, failure] = bind_host_port(port, host);
  // Until one of them listens, several TCP sockets may be bound to one port.
  if (failure == 0 && port.protocol != "udp" && ::listen(socket.get(), 1) != 0) failure = errno;
  if (failure == 0) return std::move(socket);
  if (failure == EADDRINUSE) return {};
  throw Error(
      port.where,
      fmt::format("cannot listen on {} port {}: {}", port.host_address, host,
                  std::generic_category().message(failure)),
      failure == EACCES ? "Choose a host port above 1023." : "Give host_ip: one of the host's addresses.");
}

int number_of_port(const Fd& held) {
  sockaddr_in6 address{};  // Both families have the port in the same place.
  socklen_t size = sizeof address;
  if (::getsockname(held.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw_errno("cannot find a free port");
  return ntohs(address.sin6_port);
}

}  // namespace vprov
