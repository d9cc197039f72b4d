#include "engine/folders/hot_plug.h"

#include <pugixml.hpp>

#include "base/stop.h"
#include "engine/folders/virtiofsd.h"

namespace vprov::libvirt {
namespace {

void serve_folder(const Instance& machine, const std::string& tag, const std::string& device) {
  const auto xml = parse_xml(device);
  const std::string socket = xml.child("filesystem").child("source").attribute("socket").value();
  const auto place = shares_folder(machine) / tag;
  if (!socket.empty() && fs::exists(place)) start_virtiofsd(place, socket);
}

}  // namespace

void serve_folders(const Domain& domain, const Instance& machine) {
  for (const auto& [tag, device] : domain.folder_devices(Domain::Definition::stored))
    serve_folder(machine, tag, device);
}

bool unplug_folders(const Domain& domain, Task& task) {
  for (const auto& [tag, device] : domain.folder_devices(Domain::Definition::live)) {
    if (virDomainDetachDeviceFlags(domain.handle(), device.c_str(), VIR_DOMAIN_AFFECT_LIVE) < 0) return false;
  }
  // libvirt only asks the guest, and waits a few seconds.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!domain.folder_devices(Domain::Definition::live).empty()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    pause_for(Seconds(0.1), task.stop());
  }
  return true;
}

void plug_folders(const Domain& domain, const Instance& machine) {
  const auto present = domain.folder_devices(Domain::Definition::live);
  for (const auto& [tag, device] : domain.folder_devices(Domain::Definition::stored)) {
    if (present.contains(tag)) continue;
    serve_folder(machine, tag, device);
    checked(virDomainAttachDeviceFlags(domain.handle(), device.c_str(), VIR_DOMAIN_AFFECT_LIVE),
            "attach a synced folder");
  }
}

}  // namespace vprov::libvirt
