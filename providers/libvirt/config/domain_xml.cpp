#include "config/domain_xml.h"

#include <algorithm>
#include <array>
#include <set>

#include "config/names.h"
#include "config/net/session/links.h"

namespace vprov::libvirt {
namespace {

// QEMU's default PC, with one flat PCI bus and an IDE controller.
bool is_classic_pc(const Config& config) {
  const auto& type = config.machine_type;
  return config.is_x86() && (type.empty() || type == "pc" || type.starts_with("pc-i440fx"));
}

// "a", "b"... "z", "aa"...
std::string disk_letters(int index) {
  return (index < 26 ? "" : disk_letters(index / 26 - 1)) + static_cast<char>('a' + index % 26);
}

// The place of one device in the boot order. Those of one kind follow each other by `rank`.
Xml boot_xml(const Config& config, const BootDevice& device, std::size_t rank) {
  constexpr std::size_t most_of_a_kind = 1000;
  for (std::size_t first = 1; const auto& entry : config.boot_order) {
    if (entry.kind == device.kind && (entry.network.empty() || entry.network == device.network)) {
      return element("boot", {{"order", std::to_string(first + rank)}});
    }
    first += most_of_a_kind;
  }
  return {};
}

// Hands out device names: vda, vdb... vdz, vdaa...
class Targets {
 public:
  explicit Targets(const Config& config) : used_{config.disk_target} {
    for (const auto& disk : config.disks) used_.insert(disk.target);
  }

  Xml take(const std::string& bus, std::string name, int from = 0) {
    const std::string prefix = bus == "virtio" ? "vd" : bus == "ide" ? "hd" : "sd";
    for (int index = from; name.empty(); ++index) {
      if (used_.insert(prefix + disk_letters(index)).second) name = prefix + disk_letters(index);
    }
    has_scsi_ |= bus == "scsi";
    return element("target", {{"dev", name}, {"bus", bus}});
  }

  bool has_scsi() const { return has_scsi_; }

 private:
  std::set<std::string> used_;
  bool has_scsi_ = false;
};

Xml disk_xml(const std::string& device, const DomainParts::File& file, std::vector<Xml::Attribute> driver,
             Xml target) {
  driver.push_back({"type", file.format});
  const auto label = only_if(file.keeps_owner, element("seclabel", {{"model", "dac"}, {"relabel", "no"}}));
  return element(
      "disk", {{"type", "file"}, {"device", device}},
      {element("driver", driver), element("source", {{"file", file.path}}, {label}), std::move(target)});
}

// Linux counts SCSI disks in this order. The guest reads the name that each should have from its product.
std::vector<Xml> scsi_place(int index) {
  return {
      text_element("vendor", "vprov"), text_element("product", "sd" + disk_letters(index)),
      element("address", {{"type", "drive"}, {"controller", "0"}, {"target", std::to_string(index + 1)}})};
}

std::string cdrom_bus(const Config& config) {
  if (!config.is_x86()) return "scsi";
  return is_classic_pc(config) ? "ide" : "sata";
}

void add_disks(const Config& config, const DomainParts& parts, Xml& devices) {
  const std::string usual = parts.emulated_devices ? "sata" : "virtio";
  const auto root_bus = config.disk_bus.empty() ? usual : config.disk_bus;
  // A box may find its root only on virtio, so a spacer takes the name that the root has in VirtualBox.
  const bool has_spacers = !parts.spacer.empty() && root_bus == "virtio";
  Targets targets(config);
  int scsi_disks = 0;
  std::size_t rank = 0;
  for (const auto& overlay : parts.overlays) {
    auto xml = disk_xml("disk", {overlay, "qcow2"}, config.disk_driver,
                        targets.take(root_bus, rank == 0 ? config.disk_target : ""));
    xml.add(boot_xml(config, {"hd"}, rank++));
    devices.add(xml);
    if (!has_spacers) continue;
    auto spacer = disk_xml("disk", {parts.spacer, "raw"}, {}, targets.take("scsi", ""));
    spacer.add(element("readonly"));
    spacer.add_all(scsi_place(scsi_disks++));
    devices.add(spacer);
  }
  for (std::size_t index = 0; index < config.disks.size(); ++index) {
    const auto& disk = config.disks[index];
    const bool is_named = has_spacers && config.needs_scsi_name(disk);
    const auto otherwise = disk.cdrom ? cdrom_bus(config) : is_named ? "scsi" : root_bus;
    auto xml = disk_xml(disk.cdrom ? "cdrom" : "disk", parts.disks.at(index), disk.driver,
                        targets.take(disk.bus.empty() ? otherwise : disk.bus, disk.target));
    xml.add(only_if(disk.shareable, element("shareable")));
    xml.add(boot_xml(config, {disk.cdrom ? "cdrom" : "hd"}, rank++));
    if (is_named) xml.add_all(scsi_place(scsi_disks++));
    xml.add_all(disk.details);
    devices.add(xml);
  }
  if (!parts.seed.empty()) {
    // Cloud kernels may have no driver for a DVD drive. It comes last, so that it renames no other disk.
    auto seed = disk_xml("disk", {parts.seed, "raw"}, {}, targets.take("virtio", "", 25));
    seed.add(element("readonly"));
    devices.add(seed);
  }
  if (targets.has_scsi()) {
    devices.add(element("controller", {{"type", "scsi"}, {"model", config.scsi_model}}));
  }
}

// Guests name a card after its slot, which libvirt would change as other devices come and go.
Xml slot_xml(const Config& config, const DomainParts& parts, std::size_t position) {
  constexpr std::array<int, 8> as_virtualbox{3, 8, 9, 10, 16, 17, 18, 19};
  const bool has_slots = parts.virtualbox_slots ? config.is_x86() : is_classic_pc(config);
  if (!has_slots || position >= as_virtualbox.size()) return {};
  const auto slot = parts.virtualbox_slots ? as_virtualbox.at(position) : 5 + position;
  return element("address", {{"type", "pci"}, {"bus", "0"}, {"slot", std::to_string(slot)}});
}

Xml link_xml(const Card& card, const Attachment& attachment, const DomainParts& parts) {
  if (card.link == Card::Link::tunnel) return element("interface", {{"type", card.type}});
  if (!parts.socket_folder.empty()) return session_interface_xml(attachment);
  if (card.link == Card::Link::network) {
    return element("interface", {{"type", "network"}},
                   {element("source", {{"network", attachment.network}, {"portgroup", card.portgroup}})});
  }
  const auto& device = parts.host_devices.at(attachment.card);
  if (card.type.empty() ? device.is_bridge : card.type == "bridge") {
    return element("interface", {{"type", "bridge"}}, {element("source", {{"bridge", device.name}})});
  }
  return element("interface", {{"type", "direct"}},
                 {element("source", {{"dev", device.name}, {"mode", card.mode}})});
}

void add_cards(const Config& config, const DomainParts& parts, Xml& devices) {
  const std::string usual = parts.emulated_devices ? "e1000" : "virtio";
  const auto model = config.card_model.empty() ? usual : config.card_model;
  for (std::size_t position = 0; const auto& attachment : parts.attachments) {
    const auto& card = config.cards.at(attachment.card);
    if (attachment.card == 0 && !config.attach_management) continue;
    // Nothing boots a machine from the management network, so that comes last.
    const auto boot = boot_xml(config, {"network", card.network.name},
                               attachment.card == 0 ? parts.attachments.size() + position : position);
    auto xml = link_xml(card, attachment, parts);
    xml.attributes.push_back({"trustGuestRxFilters", card.trust_filters ? "yes" : ""});
    xml.add_all({element("mac", {{"address", attachment.mac}}),
                 element("model", {{"type", card.model.empty() ? model : card.model}}),
                 boot.name.empty() ? element("rom", {{"enabled", "no"}}) : boot,
                 slot_xml(config, parts, position++)});
    xml.add_all(card.details);
    devices.add(xml);
  }
  // With hot-plugging, a guest would say ens3 where under VirtualBox it said enp0s3.
  if (parts.virtualbox_slots && is_classic_pc(config)) {
    devices.add(element("controller", {{"type", "pci"}, {"index", "0"}, {"model", "pci-root"}},
                        {element("target", {{"hotplug", "off"}})}));
  }
}

void add_shares(const Config& config, const DomainParts& parts, Xml& devices) {
  // A snapshot unplugs them, which only a bridge allows once the main bus does not.
  const bool on_bridge = parts.virtualbox_slots && is_classic_pc(config);
  for (int slot = 0; const auto& share : parts.shares) {
    const bool by_libvirt = share.socket.empty();
    devices.add(element(
        "filesystem", {{"type", "mount"}, {"accessmode", by_libvirt ? "passthrough" : ""}},
        {element("driver", {{"type", "virtiofs"}}),
         only_if(by_libvirt, element("binary", {{"path", parts.share_program}})),
         element("source", {{"dir", by_libvirt ? share.source : ""}, {"socket", share.socket}}),
         element("target", {{"dir", share.tag}}),
         only_if(on_bridge,
                 element("address", {{"type", "pci"}, {"bus", "1"}, {"slot", std::to_string(++slot)}}))}));
  }
}

// virtiofsd works directly on the guest's memory.
Xml memory_backing_xml(const Config& config, const DomainParts& parts) {
  auto backing = element("memoryBacking", {}, config.memory_backing);
  if (!parts.shares.empty()) {
    std::erase_if(backing.children, [](const Xml& child) { return child.name == "access"; });
    backing.add(element("access", {{"mode", "shared"}}));
    const bool has_source = std::ranges::count(backing.children, "source", &Xml::name) > 0;
    backing.add(only_if(!has_source, element("source", {{"type", "memfd"}})));
  }
  return only_if(!backing.children.empty(), backing);
}

Xml os_xml(const Config& config, const DomainParts& parts) {
  // Boxes bring loaders and kernels that nobody has signed.
  const auto no_secure_boot =
      element("firmware", {}, {element("feature", {{"enabled", "no"}, {"name", "secure-boot"}})});
  return element(
      "os", {{"firmware", config.uefi ? "efi" : ""}},
      {text_element("type", "hvm", {{"arch", config.architecture}, {"machine", config.machine_type}}),
       only_if(config.uefi, no_secure_boot),
       text_element("loader", parts.loader,
                    {{"readonly", "yes"}, {"type", config.nvram.empty() ? "rom" : "pflash"}}),
       text_element("nvram", config.nvram.empty() ? parts.uefi_variables : config.nvram),
       text_element("kernel", parts.kernel), text_element("initrd", parts.initrd),
       text_element("cmdline", config.kernel_options)});
}

}  // namespace

std::string domain_xml(const Config& config, const DomainParts& parts) {
  auto devices = element("devices", {}, config.devices);
  add_disks(config, parts, devices);
  add_cards(config, parts, devices);
  add_shares(config, parts, devices);

  auto domain = element(
      "domain", {{"type", config.driver}},
      {text_element("name", parts.name), text_element("uuid", domain_uuid(parts.project, parts.machine)),
       element("metadata", {}, {owner_mark(parts.project, {{"machine", parts.machine}})}),
       text_element("memory", std::to_string(config.memory_mib), {{"unit", "MiB"}}),
       memory_backing_xml(config, parts),
       text_element("vcpu", std::to_string(config.cpus), {{"cpuset", config.cpuset}}), os_xml(config, parts),
       devices});
  domain.add_all(config.sections);
  if (!parts.socket_folder.empty()) domain.add_all(session_links_xml(config, parts));
  return domain.str();
}

}  // namespace vprov::libvirt
