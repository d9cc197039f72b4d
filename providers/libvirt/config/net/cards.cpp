// The management, private and public networks.
#include <fmt/core.h>

#include <algorithm>

#include "config/sections.h"

namespace vprov::libvirt {
namespace {

std::optional<Address> read_address(Reader& options, const std::string& name) {
  const auto text = options.text(name);
  const auto address = Address::parse(text);
  if (!text.empty() && !address)
    options.error(name, fmt::format("'{}' is not an IP address", text), "Write it like \"192.168.56.10\".");
  return address;
}

// An address with "/prefix", or with its mask in the option `mask_name`.
std::optional<Cidr> read_cidr(Reader& options, const std::string& name, const std::string& mask_name) {
  const auto text = options.text(name);
  const auto mask = options.text(mask_name);
  std::optional<Cidr> cidr;
  if (!text.empty()) options.findings().attempt([&] { cidr = parse_cidr(text, mask, options.where(name)); });
  return cidr;
}

void read_forward_mode(Reader& options, const std::string& name, NetworkRequest& request) {
  const bool v6 = request.subnet && request.subnet->is_v6();
  const auto mode =
      options.choice(name, {"nat", "route", "open", "none", "veryisolated"}, v6 ? "none" : "nat");
  request.bare = mode == "veryisolated";
  request.forward = request.bare || mode == "none" ? "" : mode;
}

Card read_management_card(Reader& libvirt) {
  Card card{.mac = libvirt.mac("management_network_mac"),
            .where = libvirt.where("management_network_address")};
  auto& request = card.network;
  request.name = libvirt.text("management_network_name");
  if (const auto text = libvirt.text("management_network_address"); !text.empty()) {
    if (const auto subnet = Subnet::parse(text); subnet && !subnet->is_v6()) {
      request.subnet = subnet;
    } else {
      libvirt.error("management_network_address", fmt::format("'{}' is not an IPv4 subnet", text),
                    "Write it like \"192.168.121.0/24\".");
    }
  }
  if (!request.subnet) request.label = "management";
  const auto mode = libvirt.choice("management_network_mode", {"nat", "route", "open", "none"}, "nat");
  request.forward = mode == "none" ? "" : mode;
  request.domain = libvirt.text("management_network_domain");
  request.mtu = libvirt.number("management_network_mtu");
  request.guest_ipv6 = libvirt.flag("management_network_guest_ipv6", true);
  request.autostart = libvirt.flag("management_network_autostart", libvirt.flag("autostart"));
  request.keep = libvirt.flag("management_network_keep");
  return card;
}

// What private and public cards have in common.
Card read_card(const NetworkSpec& network, Reader& options) {
  Card card{.mac = options.mac("mac"),
            .model = options.text("model_type"),
            .address = network.address,
            .auto_config = network.auto_config,
            .dhcp_default_route = options.flag("use_dhcp_assigned_default_route"),
            .where = options.where()};
  if (const auto gateway = read_address(options, "gateway")) card.gateway = gateway->str();
  card.network.mtu = options.number("mtu");
  card.details = {optional_element("target", {{"dev", options.text("iface_name")}}),
                  optional_element("driver", {{"name", options.text("driver_name")},
                                              {"queues", options.text("driver_queues")}})};
  options.skip({"auto_config", "disabled", "id", "ip", "netmask"});
  return card;
}

void read_tunnel(Reader& options, Card& card) {
  card.link = Card::Link::tunnel;
  const auto* otherwise = card.type == "mcast" ? "239.255.1.1" : "127.0.0.1";
  auto source = element("source", {{"address", options.text("tunnel_ip", otherwise)},
                                   {"port", options.required("tunnel_port")}});
  if (card.type == "udp") {
    source.add(element("local", {{"address", options.text("tunnel_local_ip", "127.0.0.1")},
                                 {"port", options.required("tunnel_local_port")}}));
  }
  card.details.push_back(source);
}

void read_network_services(Reader& options, NetworkRequest& request) {
  request.host = read_address(options, "host_ip");
  request.host_v6 = read_cidr(options, "ipv6_address", "ipv6_prefix");
  request.guest_ipv6 = options.flag("guest_ipv6", true);
  request.forward_device = options.text("forward_device");
  request.dhcp = options.flag("dhcp_enabled", true);
  request.dhcp_start = read_address(options, "dhcp_start");
  request.dhcp_stop = read_address(options, "dhcp_stop");
  request.boot_file = options.text("dhcp_bootp_file");
  request.boot_server = options.text("dhcp_bootp_server");
  request.tftp_root = options.text("tftp_root");
  request.domain = options.text("domain_name");
  request.keep = !options.flag("always_destroy", true);
}

// `virtualbox__intnet`, unless the line says what the network is on libvirt.
void carry_over_internal_network(Reader& options, NetworkRequest& request) {
  auto name = options.text("virtualbox__intnet", "false");
  if (name == "false" || !request.name.empty() || options.take("forward_mode") != nullptr) return;
  if (name == "true") name = "intnet";
  request = {.label = "internal-" + name, .bare = true, .forward = "", .mtu = request.mtu};
  options.notice(
      "virtualbox__intnet",
      fmt::format("carried over from VirtualBox: the internal network '{}', as an isolated one", name));
}

Card read_private_card(const NetworkSpec& network, Reader& options, bool autostart) {
  auto card = read_card(network, options);
  options.choice("type", {"dhcp", "static", "static6"});
  card.type = options.choice("tunnel_type", {"udp", "mcast", "server", "client"});
  if (!card.type.empty()) {
    options.take("virtualbox__intnet");
    read_tunnel(options, card);
    return card;
  }

  auto& request = card.network;
  request.name = options.text("network_name");
  const auto given = read_cidr(options, "network_address", "netmask");
  if (const auto within = card.address ? card.address : given) request.subnet = within->subnet();
  if (!request.subnet) request.label = "dhcp";
  read_forward_mode(options, "forward_mode", request);
  read_network_services(options, request);
  carry_over_internal_network(options, request);
  request.autostart = options.flag("autostart", autostart);

  // With DHCP, or for a card that is left alone, `ip` may only name the subnet.
  const bool usable = card.address && card.address->subnet().has_host(card.address->address);
  if (card.address && !usable && card.auto_config && !network.dhcp && !request.bare) {
    options.error("ip",
                  fmt::format("{} is no address for a machine in {}", card.address->address.str(),
                              card.address->subnet().str()),
                  "Choose another address, or a wider netmask.");
  }
  if (network.dhcp || (!usable && !request.bare)) card.address.reset();
  return card;
}

Card read_public_card(const NetworkSpec& network, Reader& options) {
  auto card = read_card(network, options);
  card.is_public = true;
  card.network.name = options.text("network_name");
  card.portgroup = options.text("portgroup");
  card.trust_filters = options.flag("trust_guest_rx_filters");
  card.mode = options.text("mode", "bridge");
  if (!is_among(card.mode, {"bridge", "vepa", "private", "passthrough"})) {
    options.notice("mode", fmt::format("libvirt has no mode '{}', so \"bridge\" is used",
                                       std::exchange(card.mode, "bridge")));
  }
  card.type = options.choice("type", {"direct", "bridge", "network", "dhcp", "static"});
  if (card.type != "direct" && card.type != "bridge") card.type.clear();
  if (options.flag("ovs")) {
    card.type = "bridge";
    card.details.push_back(
        element("virtualport", {{"type", "openvswitch"}},
                {optional_element("parameters", {{"interfaceid", options.text("ovs_interfaceid")}})}));
  }

  // VirtualBox's names may go on with a description: "en0: Wi-Fi".
  for (const auto& name : options.texts("bridge")) card.devices.push_back(name.substr(0, name.find(':')));
  const auto device = options.text("dev");
  if (!device.empty()) card.devices = {device};
  // `bridge:` names a device of the author's own computer, and Vagrant too goes on without it.
  card.any_device = device.empty();
  if (card.network.name.empty()) card.link = Card::Link::host_device;
  return card;
}

}  // namespace

void read_cards(const MachineSpec& spec, Reader& libvirt, Config& config) {
  config.card_model = libvirt.text("nic_model_type");
  config.cards = {read_management_card(libvirt)};

  // A card that names its adapter takes that place among the others, which keep their order.
  std::vector<std::pair<int, Card>> placed;
  for (const auto& network : networks_of(spec, libvirt.findings())) {
    Reader options(network.options, libvirt.findings(), "libvirt__");
    auto card = network.is_public ? read_public_card(network, options)
                                  : read_private_card(network, options, config.autostart);
    if (const int adapter = options.number("adapter")) {
      placed.emplace_back(adapter, std::move(card));
    } else {
      config.cards.push_back(std::move(card));
    }
    options.report_rest(network.is_public ? "option of a public network" : "option of a private network");
  }
  std::ranges::stable_sort(placed, {}, &std::pair<int, Card>::first);
  for (auto& [adapter, card] : placed) {
    const auto place = std::min<std::ptrdiff_t>(adapter, std::ssize(config.cards));
    config.cards.insert(config.cards.begin() + place, std::move(card));
  }
}

}  // namespace vprov::libvirt
