#include "engine/guest/device_names.h"

#include <algorithm>

#include "base/text.h"
#include "config/reader.h"
#include "embedded/guest/device_names.sh.h"
#include "embedded/guest/order_disks.sh.h"

namespace vprov::libvirt {

bool stands_in_for_eth_names(const BoxImage& box) {
  const Names publishers{"almalinux", "archlinux", "bento", "centos", "debian", "generic", "rockylinux"};
  return box.format == BoxImage::Format::cloud_image &&
         is_among(box.name.substr(0, box.name.find('/')), publishers);
}

std::string code_to_name_devices(const Config& config, const Notes& notes) {
  std::string calls;
  if (config.virtualbox_names || notes.eth_names) {
    for (std::size_t position = 0; const auto& attachment : notes.attachments) {
      // vprov is logged in through the first, which the seed has named.
      const auto* action = notes.eth_names && position > 0 ? "rename_card" : "alias_card";
      calls += shell_join({action, attachment.mac, "eth" + std::to_string(position++)}) + "\n";
    }
  }
  if (std::ranges::any_of(config.disks,
                          [&](const ExtraDisk& disk) { return config.needs_scsi_name(disk); })) {
    calls += shell_join({"keep_disks_in_order", std::string(embedded::order_disks_sh)}) + "\n";
  }
  return calls.empty() ? "" : std::string(embedded::device_names_sh) + calls;
}

}  // namespace vprov::libvirt
