#include "config/net/network_xml.h"

#include <pugixml.hpp>

#include <set>

#include "base/formats/digest.h"

namespace vprov::libvirt {
namespace {

Xml dhcp_xml(const NetworkRequest& request) {
  // libvirt refuses a range of more than 65535 addresses.
  const Subnet served(*request.host, std::max(request.subnet->prefix(), 16));
  return element("dhcp", {},
                 {element("range", {{"start", request.dhcp_start.value_or(served.at(1)).str()},
                                    {"end", request.dhcp_stop.value_or(served.at(served.size() - 2)).str()}}),
                  optional_element("bootp", {{"file", request.boot_file}, {"server", request.boot_server}})});
}

Xml host_address_xml(const Cidr& host) {
  return element("ip", {{"family", host.address.v6 ? "ipv6" : "ipv4"},
                        {"address", host.address.str()},
                        {"prefix", std::to_string(host.prefix)}});
}

std::optional<Cidr> host_address_in(pugi::xml_node ip) {
  const auto address = Address::parse(ip.attribute("address").value());
  if (!address) return std::nullopt;
  const auto* prefix = ip.attribute("prefix").as_string(address->v6 ? "64" : "24");
  return Cidr::parse(address->str() + "/" + ip.attribute("netmask").as_string(prefix));
}

void read_dhcp(pugi::xml_node dhcp, const Cidr& host, KnownNetwork& network) {
  network.dhcp_subnet = host.subnet();
  const auto range = dhcp.child("range");
  network.dhcp_start = Address::parse(range.attribute("start").value()).value_or(host.address);
  network.dhcp_stop = Address::parse(range.attribute("end").value()).value_or(host.address);
  for (const auto lease : dhcp.children("host")) {
    network.leases[lease.attribute("ip").value()] = lease.attribute("mac").value();
  }
}

}  // namespace

Xml lease_xml(const std::string& address, const std::string& mac) {
  return element("host", {{"mac", mac}, {"ip", address}});
}

std::string network_xml(const NetworkRequest& request, const std::string& project) {
  // Without spanning tree, a new port forwards at once.
  auto network =
      element("network", {{"ipv6", request.guest_ipv6 ? "yes" : ""}},
              {text_element("name", request.name), element("bridge", {{"stp", "off"}, {"delay", "0"}}),
               only_if(request.mtu > 0, element("mtu", {{"size", std::to_string(request.mtu)}})),
               only_if(!request.forward.empty(),
                       element("forward", {{"mode", request.forward}, {"dev", request.forward_device}})),
               only_if(!request.domain.empty(),
                       element("domain", {{"name", request.domain}, {"localOnly", "yes"}}))});
  if (!request.bare) {
    auto ip = host_address_xml({*request.host, request.subnet->prefix()});
    ip.add(optional_element("tftp", {{"root", request.tftp_root}}));
    if (request.dhcp && !request.host->v6) ip.add(dhcp_xml(request));
    network.add(ip);
    if (request.host_v6) network.add(host_address_xml(*request.host_v6));
  }
  const std::vector<Xml::Attribute> marks{{"keep", request.keep ? "yes" : ""},
                                          {"autostart", request.autostart ? "yes" : ""}};
  auto mark = owner_mark(project, marks);
  mark.attributes.push_back(
      {"signature", hex_digest(network.str() + element("marks", marks).str()).substr(0, 16)});
  network.add(element("metadata", {}, {mark}));
  return network.str();
}

KnownNetwork KnownNetwork::parse(const std::string& xml) {
  const auto document = parse_xml(xml);
  const auto root = document.child("network");
  const auto mark = find_owner_mark(root);
  KnownNetwork network{.xml = xml,
                       .name = root.child_value("name"),
                       .bridge = root.child("bridge").attribute("name").value(),
                       .creator = mark.attribute("project").value(),
                       .signature = mark.attribute("signature").value(),
                       .keep = mark.attribute("keep").as_bool(),
                       .autostart = mark.attribute("autostart").as_bool()};
  for (const auto ip : root.children("ip")) {
    const auto host = host_address_in(ip);
    if (!host) continue;
    network.host_addresses.push_back(*host);
    if (const auto dhcp = ip.child("dhcp"); !dhcp.empty() && !host->address.v6) {
      read_dhcp(dhcp, *host, network);
    }
  }
  for (const auto claim : mark.children("vprov:claim")) {
    network.claims.push_back({claim.attribute("project").value(), claim.attribute("machine").value(),
                              claim.attribute("mac").value(), claim.attribute("address").value()});
  }
  return network;
}

std::string KnownNetwork::xml_with_claims() const {
  const auto document = parse_xml(xml);
  const auto root = document.child("network");
  auto mark = find_owner_mark(root);
  auto dhcp = root.select_node("ip/dhcp").node();
  mark.remove_children();
  while (const auto lease = dhcp.child("host")) dhcp.remove_child(lease);

  std::set<std::string> reserved;
  for (const auto& claim : claims) {
    element("vprov:claim", {{"project", claim.project},
                            {"machine", claim.machine},
                            {"mac", claim.mac},
                            {"address", claim.address}})
        .append_to(mark);
    // A DHCP server takes each address and each MAC only once.
    const auto address = Address::parse(claim.address);
    if (!address || !dhcp_subnet || !dhcp_subnet->has_host(*address)) continue;
    if (reserved.contains(claim.address) || reserved.contains(claim.mac)) continue;
    reserved.insert({claim.address, claim.mac});
    lease_xml(claim.address, claim.mac).append_to(dhcp);
  }
  return xml_text(document);
}

}  // namespace vprov::libvirt
