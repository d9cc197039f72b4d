#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/machine_spec.h"

namespace vprov {

// A stored box, ready to boot.
struct BoxImage {
  // What the box was published as. Its drives are qcow2 by now, whatever that was.
  enum class Format { libvirt, virtualbox, cloud_image };

  std::string name;
  std::string version;
  std::string id;  // Hex digits. A box replaced under the same name gets another.
  // A box from VirtualBox may lack virtio drivers. A cloud image has no user until cloud-init makes one.
  Format format = Format::libvirt;
  struct Drive {
    std::string file;              // qcow2, absolute, checked to refer to no other file.
    std::uint64_t virtual_size{};  // Bytes.
  };
  std::vector<Drive> drives;  // In attachment order.

  // What the box says of itself. Empty or 0 if it does not.
  std::string architecture;
  bool uefi_only = false;
  std::uint64_t memory = 0;  // MiB.
  int cpus = 0;
};

// The image of a cached stage. See sdk/stage_images.h.
struct StageImage {
  std::string id;      // Hex digits.
  std::string place;   // The engine that has it, in the provider's words.
  Json notes;          // The provider's own.
  std::string folder;  // For the provider's files. Private, and removed with the image.
};

void from_json(const Json& json, StageImage& image);
void to_json(Json& json, const StageImage& image);

// A machine's address on one network. Machines with the same `network` reach each other there.
struct NetworkAddress {
  std::string network;
  std::string address;
};

// A machine as vprov has recorded it. vprov stores it before and after each provider call that takes it
// by mutable reference, even one that throws.
struct Instance {
  MachineSpec spec;
  std::string address;  // The cluster address, from Provider::set_up_networks until the machine is destroyed.
  // For peers that are not on the network of `address`, the best first. It is set with that, and may be
  // empty.
  std::vector<NetworkAddress> addresses;
  std::optional<BoxImage> box;
  Json notes = Json::object();  // The provider's own.
  fs::path folder;  // For the provider's and the transport's files. Private, and removed with the machine.
  std::optional<StageImage> image;  // What it was created from, if not its own box or image.
  // What the Vagrantfile says of it now, which may select another engine. Null if that is not known.
  std::shared_ptr<const MachineSpec> today;
};

void from_json(const Json& json, Instance& instance);  // All but `folder` and `today`.
void to_json(Json& json, const Instance& instance);

}  // namespace vprov
