#include "config/port_spec.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/formats/address.h"
#include "base/formats/number.h"

namespace vprov::docker {
namespace {

struct PortSpan {
  int first;
  int size;
};

std::optional<int> port_number(std::string_view digits) {
  const auto port = parse_number<int>(digits);
  return port >= 0 && port <= 65535 ? port : std::nullopt;
}

std::optional<PortSpan> port_range(std::string_view text) {
  const auto dash = text.find('-');
  const auto first = port_number(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : port_number(text.substr(dash + 1));
  if (!first || !last || *last < *first) return std::nullopt;
  return PortSpan{*first, *last - *first + 1};
}

// Cuts off and returns what follows the last `separator`, or everything if there is none.
std::string_view take_last(std::string_view& text, char separator) {
  const auto at = text.rfind(separator);
  if (at == std::string_view::npos) return std::exchange(text, {});
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

}  // namespace

std::vector<PortSpec> parse_ports(std::string_view spec, const Location& where) {
  PortSpec port{.where = where};
  auto rest = spec;
  if (rest.find('/') != std::string_view::npos) port.protocol = take_last(rest, '/');
  const auto guest = port_range(take_last(rest, ':'));
  const auto host_text = take_last(rest, ':');
  const auto host = port_range(host_text.empty() ? "0" : host_text);
  if (rest.starts_with('[') && rest.ends_with(']')) rest = rest.substr(1, rest.size() - 2);
  if (!rest.empty()) port.host_address = rest;

  const bool known_protocol = port.protocol == "tcp" || port.protocol == "udp" || port.protocol == "sctp";
  if (!guest || !host || guest->first == 0 || (host->first != 0 && host->size != guest->size) ||
      !known_protocol || !Address::parse(port.host_address)) {
    throw Error(where, fmt::format("'{}' is not a valid port mapping", spec),
                R"(Write it like "8080:80", "0.0.0.0:53:53/udp" or "7000-7009:7000-7009".)");
  }
  std::vector<PortSpec> ports(guest->size, port);
  for (int offset = 0; offset < guest->size; ++offset) {
    ports[offset].guest = guest->first + offset;
    ports[offset].host = host->first == 0 ? 0 : host->first + offset;
  }
  return ports;
}

}  // namespace vprov::docker
