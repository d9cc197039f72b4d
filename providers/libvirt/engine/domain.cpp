#include "engine/domain.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include "config/names.h"
#include "config/xml.h"
#include "engine/host/facts.h"
#include "engine/host/kvm.h"
#include "engine/host/remedies.h"

namespace vprov::libvirt {
namespace {

// libvirt passes on what QEMU and its helpers say only as text.
std::string hint_for_last_error() {
  const std::string_view message = virGetLastErrorMessage();
  const auto mentions = [&](std::string_view word) { return message.find(word) != std::string_view::npos; };
  if (mentions("Permission denied") && (mentions("Cannot access") || mentions("Could not open"))) {
    return "QEMU runs as a user of its own. Move the disk to /var/lib/libvirt/images, or let others through "
           "each folder above it: chmod o+x FOLDER";
  }
  return mentions("kvm") || mentions("KVM") ? kvm_hint : "";
}

}  // namespace

std::optional<Domain> Domain::find(const Connection& connection, const std::string& project,
                                   const std::string& machine) {
  const auto uuid = domain_uuid(project, machine);
  DomainHandle handle(
      if_present(virDomainLookupByUUIDString(connection, uuid.c_str()), "look for " + machine));
  if (!handle) return std::nullopt;
  return Domain(connection, std::move(handle));
}

bool Domain::is_name_taken(const Connection& connection, const std::string& name) {
  return DomainHandle(if_present(virDomainLookupByName(connection, name.c_str()), "look for " + name)) !=
         nullptr;
}

Domain Domain::define(const Connection& connection, const std::string& xml) {
  DomainHandle handle(virDomainDefineXML(connection, xml.c_str()));
  if (!handle) throw_libvirt_error("define the machine", hint_for_last_error());
  return Domain(connection, std::move(handle));
}

std::string Domain::name() const {
  return virDomainGetName(handle());
}

std::string Domain::run_id() const {
  // libvirt counts from 1 again after a reboot of the host.
  return fmt::format("{} {}", connection_->boot_id(), virDomainGetID(handle()));
}

int Domain::state() const {
  int state = 0;
  checked(virDomainGetState(handle(), &state, nullptr, 0), "read the machine's state");
  return state;
}

Observed Domain::observe() const {
  switch (state()) {
    case VIR_DOMAIN_SHUTOFF:
      return is_saved() ? Observed{Power::paused, "saved"} : Observed{Power::stopped, "shutoff"};
    case VIR_DOMAIN_CRASHED:
      return {Power::stopped, "crashed"};
    case VIR_DOMAIN_PAUSED:
    case VIR_DOMAIN_PMSUSPENDED:
      return {Power::paused, "paused"};
    default:
      return {Power::running, "running"};
  }
}

bool Domain::is_active() const {
  return checked(virDomainIsActive(handle()), "read the machine's state") == 1;
}

bool Domain::is_saved() const {
  return checked(virDomainHasManagedSaveImage(handle(), 0), "read the machine's state") == 1;
}

std::map<std::string, std::string> Domain::folder_devices(Definition definition) const {
  const unsigned flags = definition == Definition::stored ? VIR_DOMAIN_XML_INACTIVE : 0;
  const auto xml = parse_xml(take_text(virDomainGetXMLDesc(handle(), flags), "read the machine's devices"));
  std::map<std::string, std::string> devices;
  for (const auto& found : xml.select_nodes("/domain/devices/filesystem")) {
    pugi::xml_document device;
    device.append_copy(found.node());
    devices.emplace(found.node().child("target").attribute("dir").value(), xml_text(device));
  }
  return devices;
}

void Domain::set_autostart(bool on) const {
  checked(virDomainSetAutostart(handle(), on ? 1 : 0), "set the machine's autostart");
}

void Domain::start_paused(Variables variables) const {
  const unsigned flags = variables == Variables::reset ? VIR_DOMAIN_START_RESET_NVRAM : 0;
  if (virDomainCreateWithFlags(handle(), VIR_DOMAIN_START_PAUSED | flags) < 0) {
    throw_libvirt_error("start the machine", hint_for_last_error());
  }
}

void Domain::resume() const {
  const int now = state();
  if (now == VIR_DOMAIN_PAUSED) checked(virDomainResume(handle()), "resume the machine");
  if (now == VIR_DOMAIN_PMSUSPENDED) checked(virDomainPMWakeup(handle(), 0), "wake the machine");
}

void Domain::pause() const {
  checked(virDomainSuspend(handle()), "pause the machine");
}

void Domain::save() const {
  checked(virDomainManagedSave(handle(), 0), "save the machine");
}

void Domain::press_power_button() const {
  // If this fails, the machine has stopped by itself or will be forced to.
  virDomainShutdownFlags(handle(), VIR_DOMAIN_SHUTDOWN_ACPI_POWER_BTN);
}

void Domain::power_off() const {
  if (virDomainDestroy(handle()) < 0 && virGetLastErrorCode() != VIR_ERR_OPERATION_INVALID) {
    throw_libvirt_error("power off the machine");
  }
  if (is_saved()) checked(virDomainManagedSaveRemove(handle(), 0), "discard the machine's saved memory");
}

void Domain::undefine(const std::string& users_nvram) const {
  // Only a file under the name that libvirt makes up is libvirt's. `virsh edit` may have put in another.
  const auto xml = parse_xml(take_text(virDomainGetXMLDesc(handle(), 0), "read a domain"));
  const fs::path nvram = xml.select_node("/domain/os/nvram").node().child_value();
  const bool keep_nvram = nvram == users_nvram || nvram.stem() != name() + "_VARS";
  const unsigned flags = VIR_DOMAIN_UNDEFINE_SNAPSHOTS_METADATA | VIR_DOMAIN_UNDEFINE_CHECKPOINTS_METADATA |
                         (keep_nvram ? VIR_DOMAIN_UNDEFINE_KEEP_NVRAM : VIR_DOMAIN_UNDEFINE_NVRAM);
  checked(virDomainUndefineFlags(handle(), flags), "remove the machine");
}

std::vector<DomainUses> list_domain_uses(const Connection& connection) {
  std::vector<DomainUses> domains;
  for (const auto& domain : list_all<DomainHandle>(virConnectListAllDomains, connection)) {
    const auto xml = take_text(virDomainGetXMLDesc(domain.get(), 0), "read a domain");
    if (xml.empty()) continue;
    const auto document = parse_xml(xml);
    const auto root = document.child("domain");
    const auto values_at = [&](const char* path) {
      std::vector<std::string> values;
      for (const auto& match : root.select_nodes(path)) {
        values.emplace_back(match.attribute().empty() ? match.node().child_value()
                                                      : match.attribute().value());
      }
      return values;
    };
    domains.push_back(
        {.project = find_owner_mark(root).attribute("project").value(),
         .active = !root.attribute("id").empty() || virDomainHasManagedSaveImage(domain.get(), 0) == 1,
         .networks = values_at("devices/interface/source/@network"),
         .files = values_at("devices/disk//source/@file | os/loader | os/kernel | os/initrd")});
  }
  return domains;
}

void require_driver(const Connection& connection, const std::string& driver, const std::string& architecture,
                    const Location& where) {
  const auto abilities =
      parse_xml(take_text(virConnectGetCapabilities(connection), "ask what libvirt can run"));
  bool has_qemu = false;
  for (const auto& match : abilities.select_nodes("/capabilities/guest/arch")) {
    if (!architecture.empty() && architecture != match.node().attribute("name").value()) continue;
    if (!match.node().find_child_by_attribute("domain", "type", driver.c_str()).empty()) return;
    has_qemu = true;
  }
  if (has_qemu) {
    throw Error(where, fmt::format("libvirt cannot use the driver '{}' on this host", driver), kvm_hint);
  }
  throw Error("libvirt has found no QEMU" + (architecture.empty() ? "" : " for " + architecture),
              host_install_hint(connection, {qemu_package(architecture)}));
}

void require_uefi(const Connection& connection, const Config& config) {
  const auto* architecture = config.architecture.empty() ? nullptr : config.architecture.c_str();
  const auto abilities =
      parse_xml(take_text(virConnectGetDomainCapabilities(connection, nullptr, architecture,
                                                          config.machine_type.c_str(), "qemu", 0),
                          "ask what firmware libvirt has"));
  if (!abilities.select_nodes("/domainCapabilities/os/enum[@name='firmware']/value[.='efi']").empty()) return;
  throw Error("the machine boots only by UEFI, and libvirt has found no such firmware",
              host_install_hint(connection, {config.is_arm() ? "qemu-efi-aarch64" : "ovmf"}));
}

}  // namespace vprov::libvirt
