#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/formats/address.h"
#include "config/daemon/daemon.h"
#include "config/xml.h"
#include "model/networks.h"
#include "sdk/guest/setup.h"
#include "sdk/instance.h"

namespace vprov::libvirt {

// What a network should be like if vprov has to create it. It is found by `name`, else by `label` within the
// project, else by `subnet`.
struct NetworkRequest {
  std::string name;
  std::string label;
  std::optional<Subnet> subnet;  // None: any free one.
  std::optional<Address> host;   // The host's own address in it.
  std::optional<Cidr> host_v6;
  bool bare = false;            // A plain switch: the host has no address on it.
  std::string forward = "nat";  // Empty: no way out.
  std::string forward_device;
  bool dhcp = true;
  std::optional<Address> dhcp_start;
  std::optional<Address> dhcp_stop;
  std::string boot_file;
  std::string boot_server;
  std::string tftp_root;
  std::string domain;
  int mtu = 0;
  bool guest_ipv6 = true;
  bool autostart = false;
  bool keep = false;  // It outlives its last machine.
};

struct Card {
  enum class Link { network, tunnel, host_device };

  Link link = Link::network;
  NetworkRequest network;            // For Link::network.
  std::vector<std::string> devices;  // For Link::host_device: the first that the host has.
  bool any_device = false;           // If it has none of them, that of its default route will do.
  std::string type;                  // libvirt's word for the interface. Empty: as suits the link.
  std::string mode;                  // Of a macvtap device.
  std::string portgroup;
  bool trust_filters = false;
  std::vector<Xml> details;  // More children of <interface>.
  std::string mac;           // Empty: vprov chooses.
  std::string model;

  bool is_public = false;
  std::optional<Cidr> address;  // None: DHCP.
  bool auto_config = true;
  bool dhcp_default_route = false;
  std::string gateway;
  Location where;
};

// A disk or DVD beside the box's own.
struct ExtraDisk {
  std::string key;   // Tells a machine's unnamed disks apart.
  std::string path;  // A volume's name, or an absolute path. Empty: the disk belongs to the machine.
  std::string pool;
  std::uint64_t size = 0;
  std::string format;  // Empty: that of the existing volume, else qcow2.
  std::string bus;     // Empty: that of the box's disk.
  std::string target;  // Such as "vdb". Empty: the next free one.
  bool cdrom = false;
  bool allow_existing = false;
  bool shareable = false;
  std::vector<Xml::Attribute> driver;
  std::vector<Xml> details;  // More children of <disk>.
  Location where;
};

struct SharedFolder {
  std::string host;
  GuestMount mount;
  bool read_only = false;
};

// A path at which QEMU listens. It removes whatever is there.
struct HostSocket {
  std::string path;
  Location where;
};

// One entry of the boot order.
struct BootDevice {
  std::string kind;     // "hd", "cdrom" or "network"
  std::string network;  // Empty: any.
};

// A file of the host that goes into <os>.
struct BootFile {
  std::string path;  // Empty: none.
  Location where;
};

// One `config.vm.cloud_init`.
struct CloudInitPart {
  std::string content_type;
  std::string file_name;
  std::string text;
  fs::path path;  // If set, the text is there.
  Location where;
};

// A machine's settings, checked and with their defaults.
struct Config {
  Daemon daemon;
  fs::path root;  // The project's folder.
  std::optional<std::string> name_prefix;
  bool autostart = false;
  bool save_on_suspend = false;

  std::string driver = "kvm";
  int memory_mib = 512;
  int cpus = 1;
  std::string cpuset;
  std::string architecture;  // In QEMU's words. Empty: the host's.
  std::string machine_type;
  std::string emulator;  // Empty: the QEMU that libvirt has found.
  bool uefi = false;     // With firmware of libvirt's choice.
  std::string nvram;     // The user's own.
  BootFile loader;
  BootFile kernel;
  BootFile initrd;
  std::string kernel_options;
  std::vector<BootDevice> boot_order;
  bool boxless = false;
  std::vector<CloudInitPart> cloud_init;
  // Its file's scripts expect disks and cards under the names that they have in VirtualBox.
  bool virtualbox_names = false;
  std::vector<Xml> memory_backing;  // More children of <memoryBacking>,
  std::vector<Xml> devices;         // of <devices>,
  std::vector<Xml> sections;        // and of <domain>.
  std::vector<HostSocket> sockets;

  std::string pool = "default";
  std::string pool_path;
  std::uint64_t root_size = 0;  // 0: the box's.
  std::string disk_bus;         // Empty: as suits the box.
  std::string disk_target;
  std::string scsi_model = "virtio-scsi";
  std::vector<Xml::Attribute> disk_driver;
  std::vector<ExtraDisk> disks;

  std::string card_model;   // Empty: as suits the box.
  std::vector<Card> cards;  // The first is for management.
  bool attach_management = true;
  std::vector<PortSpec> forwards;
  PortRange spare_ports;

  std::vector<SharedFolder> shared_folders;
  std::vector<SyncedFolder> copied_folders;  // By rsync.
  std::vector<std::string> folders_to_create;

  bool has_virtiofs() const { return !shared_folders.empty(); }
  bool is_x86() const;
  bool is_arm() const;
  // Whether the guest should see `disk` as /dev/sdb or the like.
  bool needs_scsi_name(const ExtraDisk& disk) const;
};

// The card that gets the datagrams of a forwarded UDP port.
std::size_t udp_card(const PortSpec& port, const Config& config);

// Never throws: what is wrong goes to `findings` and keeps its default. `root` is the project's folder.
// Some defaults follow the `box`, once it is known. A `daemon` takes the place of the one that is selected.
Config read_config(const MachineSpec& spec, const fs::path& root, Findings& findings,
                   const std::optional<BoxImage>& box = {}, const std::optional<Daemon>& daemon = {});
// For settings whose findings have been reported before.
Config read_config(const MachineSpec& spec, const fs::path& root);

}  // namespace vprov::libvirt
