#include "netlink.h"

#include <err.h>
#include <sys/socket.h>

#include <vector>

namespace vprov::net_helper {

std::string attribute(std::uint16_t type, std::string_view value) {
  auto bytes = bytes_of(rtattr{static_cast<std::uint16_t>(RTA_LENGTH(value.size())), type});
  bytes += value;
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

std::string_view find_attribute(std::string_view attributes, std::uint16_t type) {
  while (attributes.size() >= sizeof(rtattr)) {
    const auto header = read_struct<rtattr>(attributes);
    if (header.rta_len < sizeof header || header.rta_len > attributes.size()) break;
    if (header.rta_type == type) return attributes.substr(sizeof header, header.rta_len - sizeof header);
    attributes.remove_prefix(std::min<std::size_t>(RTA_ALIGN(header.rta_len), attributes.size()));
  }
  return {};
}

int request(std::uint16_t type, std::uint16_t flags, const std::string& body,
            const std::function<void(std::string_view)>& take) {
  static const int kernel = ::socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
  const nlmsghdr sent{.nlmsg_len = static_cast<std::uint32_t>(NLMSG_LENGTH(body.size())),
                      .nlmsg_type = type,
                      .nlmsg_flags = static_cast<std::uint16_t>(flags | NLM_F_REQUEST | NLM_F_ACK)};
  const auto message = bytes_of(sent) + body;
  if (::send(kernel, message.data(), message.size(), 0) < 0) ::err(1, "cannot reach the kernel");

  // A refusal quotes the request, which may hold a program of 32 KiB.
  std::vector<char> buffer(64 << 10);
  for (;;) {
    const auto size = ::recv(kernel, buffer.data(), buffer.size(), 0);
    if (size < 0) ::err(1, "cannot read the kernel's answer");
    for (std::string_view rest(buffer.data(), size); !rest.empty();) {
      const auto header = read_struct<nlmsghdr>(rest);
      const auto content = rest.substr(sizeof header, header.nlmsg_len - sizeof header);
      if (header.nlmsg_type == NLMSG_ERROR || header.nlmsg_type == NLMSG_DONE)
        return -read_struct<int>(content);
      if (take) take(content);
      rest.remove_prefix(NLMSG_ALIGN(header.nlmsg_len));
    }
  }
}

}  // namespace vprov::net_helper
