#include "switch/plug.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"

namespace vprov::libvirt {

std::string socket_prefix(std::uint32_t machine) {
  return fmt::format("{:x}-", machine);
}

std::string Plug::stem() const {
  return fmt::format("{}{:x}-{:x}-{:x}-{:x}", socket_prefix(machine), network, mac, router, lease);
}

std::optional<Plug> Plug::of_socket(const std::string& name) {
  const auto fields = split(name, '-');
  if (fields.size() != 5) return std::nullopt;
  const auto read = [&](std::size_t index, auto& number) {
    std::from_chars(fields[index].data(), fields[index].data() + fields[index].size(), number, 16);
  };
  Plug plug;
  read(0, plug.machine);
  read(1, plug.network);
  read(2, plug.mac);
  read(3, plug.router);
  read(4, plug.lease);
  if (name != plug.card_socket() && name != plug.router_socket()) return std::nullopt;
  return plug;
}

}  // namespace vprov::libvirt
