#include "config/domain_xml.h"

#include <algorithm>
#include <array>
#include <set>

#include "config/names.h"

namespace vprov::libvirt {
namespace {

// QEMU's default PC, with one flat PCI bus and an IDE controller.
bool is_classic_pc(const Config& config) {
  const auto& type = config.machine_type;
  const auto& architecture = config.architecture;
#ifdef __x86_64__
  const bool is_x86 = architecture.empty() || architecture == "x86_64" || architecture == "i686";
#else
  const bool is_x86 = architecture == "x86_64" || architecture == "i686";
#endif
  return is_x86 && (type.empty() || type == "pc" || type.starts_with("pc-i440fx"));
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
      if (used_.insert(prefix + letters(index)).second) name = prefix + letters(index);
    }
    has_scsi_ |= bus == "scsi";
    return element("target", {{"dev", name}, {"bus", bus}});
  }

  bool has_scsi() const { return has_scsi_; }

 private:
  static std::string letters(int index) {
    return (index < 26 ? "" : letters(index / 26 - 1)) + static_cast<char>('a' + index % 26);
  }

  std::set<std::string> used_;
  bool has_scsi_ = false;
};

Xml disk_xml(const std::string& device, const DomainParts::File& file, std::vector<Xml::Attribute> driver,
             Xml target) {
  driver.push_back({"type", file.format});
  return element("disk", {{"type", "file"}, {"device", device}},
                 {element("driver", driver), element("source", {{"file", file.path}}), std::move(target)});
}

void add_disks(const Config& config, const DomainParts& parts, Xml& devices) {
  const std::string usual = parts.emulated_devices ? "sata" : "virtio";
  const auto root_bus = config.disk_bus.empty() ? usual : config.disk_bus;
  Targets targets(config);
  for (const auto& overlay : parts.overlays) {
    const auto name = &overlay == parts.overlays.data() ? config.disk_target : "";
    devices.add(disk_xml("disk", {overlay, "qcow2"}, config.disk_driver, targets.take(root_bus, name)));
  }
  for (std::size_t index = 0; index < config.disks.size(); ++index) {
    const auto& disk = config.disks[index];
    const auto otherwise = !disk.cdrom ? root_bus : is_classic_pc(config) ? "ide" : "sata";
    auto xml = disk_xml(disk.cdrom ? "cdrom" : "disk", parts.disks.at(index), disk.driver,
                        targets.take(disk.bus.empty() ? otherwise : disk.bus, disk.target));
    xml.add(only_if(disk.shareable, element("shareable")));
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
  if (!is_classic_pc(config) || position >= as_virtualbox.size()) return {};
  const auto slot = parts.virtualbox_slots ? as_virtualbox.at(position) : 5 + position;
  return element("address", {{"type", "pci"}, {"bus", "0"}, {"slot", std::to_string(slot)}});
}

Xml link_xml(const Card& card, const Attachment& attachment, const DomainParts& parts) {
  if (card.link == Card::Link::tunnel) return element("interface", {{"type", card.type}});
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
    auto xml = link_xml(card, attachment, parts);
    xml.attributes.push_back({"trustGuestRxFilters", card.trust_filters ? "yes" : ""});
    xml.add_all({element("mac", {{"address", attachment.mac}}),
                 element("model", {{"type", card.model.empty() ? model : card.model}}),
                 only_if(!config.network_boot, element("rom", {{"enabled", "no"}})),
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

Xml folder_xml(const SharedFolder& folder) {
  const bool is_virtiofs = folder.mount.type == GuestMount::Type::virtiofs;
  return element("filesystem", {{"type", "mount"}, {"accessmode", folder.access_mode}},
                 {element("driver", {{"type", is_virtiofs ? "virtiofs" : "path"}}),
                  element("source", {{"dir", folder.host}}), element("target", {{"dir", folder.mount.tag}}),
                  only_if(folder.read_only && !is_virtiofs, element("readonly"))});
}

// virtiofsd works directly on the guest's memory.
Xml memory_backing_xml(const Config& config) {
  auto backing = element("memoryBacking", {}, config.memory_backing);
  if (config.has_virtiofs()) {
    std::erase_if(backing.children, [](const Xml& child) { return child.name == "access"; });
    backing.add(element("access", {{"mode", "shared"}}));
    const bool has_source = std::ranges::count(backing.children, "source", &Xml::name) > 0;
    backing.add(only_if(!has_source, element("source", {{"type", "memfd"}})));
  }
  return only_if(!backing.children.empty(), backing);
}

}  // namespace

std::string domain_xml(const Config& config, const DomainParts& parts) {
  auto os = element(
      "os", {},
      {text_element("type", "hvm", {{"arch", config.architecture}, {"machine", config.machine_type}})});
  os.add_all(config.os);

  auto devices = element("devices", {}, config.devices);
  add_disks(config, parts, devices);
  add_cards(config, parts, devices);
  for (const auto& folder : config.shared_folders) devices.add(folder_xml(folder));

  auto domain = element(
      "domain", {{"type", config.driver}},
      {text_element("name", parts.name), text_element("uuid", domain_uuid(parts.project, parts.machine)),
       element("metadata", {}, {owner_mark(parts.project, {{"machine", parts.machine}})}),
       text_element("memory", std::to_string(config.memory_mib), {{"unit", "MiB"}}),
       memory_backing_xml(config),
       text_element("vcpu", std::to_string(config.cpus), {{"cpuset", config.cpuset}}), os, devices});
  domain.add_all(config.sections);
  return domain.str();
}

}  // namespace vprov::libvirt
