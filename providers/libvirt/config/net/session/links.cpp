#include "config/net/session/links.h"

#include <fmt/core.h>

#include "config/net/session/plan.h"

namespace vprov::libvirt {
namespace {

// libvirt keeps only aliases that start like this.
std::string card_alias(const Attachment& attachment) {
  return fmt::format("ua-vprov-card{}", attachment.card);
}

std::string listening_netdev(const std::string& id, const fs::path& socket) {
  return fmt::format("stream,id={},server=on,addr.type=unix,addr.path={}", id, socket.string());
}

std::string router_netdev(const Attachment& attachment) {
  const auto& router = attachment.router.value();
  const auto host = Cidr::parse(router.address).value();
  const auto subnet = host.subnet();
  // QEMU insists on both. Without DHCP they are the two addresses that no machine can have.
  const bool has_lease = !router.name_server.empty();
  return fmt::format("user,id={},ipv6=off,restrict={},net={},host={},dns={},dhcpstart={}",
                     router_id(attachment.card), router.is_isolated ? "on" : "off", subnet.str(),
                     host.address.str(), has_lease ? router.name_server : subnet.at(0).str(),
                     has_lease ? attachment.address : subnet.at(subnet.size() - 1).str());
}

}  // namespace

std::string router_id(std::size_t card) {
  return fmt::format("vprov-router{}", card);
}

Xml session_interface_xml(const Attachment& attachment) {
  return element("interface", {{"type", "user"}}, {element("alias", {{"name", card_alias(attachment)}})});
}

std::vector<Xml> session_links_xml(const Config& config, const DomainParts& parts) {
  const Xml::Attribute space{"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"};
  auto arguments = element("qemu:commandline", {space});
  auto overrides = element("qemu:override", {space});
  const auto add_netdev = [&](const std::string& options) {
    arguments.add_all(
        {element("qemu:arg", {{"value", "-netdev"}}), element("qemu:arg", {{"value", options}})});
  };
  for (const auto& attachment : parts.attachments) {
    if (attachment.network.empty() || (attachment.card == 0 && !config.attach_management)) continue;
    const auto plug = plug_of(parts.machine, attachment);
    const auto link = fmt::format("vprov-link{}", attachment.card);
    add_netdev(listening_netdev(link, parts.socket_folder / plug.card_socket()));
    const auto property = element("qemu:property", {{"name", "netdev"}, {"type", "string"}, {"value", link}});
    overrides.add(element("qemu:device", {{"alias", card_alias(attachment)}},
                          {element("qemu:frontend", {}, {property})}));
    if (!attachment.router) continue;

    // A hub of two ports is QEMU's way to join two of its back ends.
    constexpr std::size_t first_hub = 100;  // Clear of any in `qemuargs`.
    const auto router = router_id(attachment.card);
    add_netdev(router_netdev(attachment));
    add_netdev(listening_netdev(router + "-link", parts.socket_folder / plug.router_socket()));
    for (const auto& end : {router, router + "-link"}) {
      add_netdev(fmt::format("hubport,id={0}-port,hubid={1},netdev={0}", end, first_hub + attachment.card));
    }
  }
  if (overrides.children.empty()) return {};
  return {arguments, overrides};
}

}  // namespace vprov::libvirt
