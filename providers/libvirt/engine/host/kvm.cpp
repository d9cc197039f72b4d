#include "engine/host/kvm.h"

#include <mutex>
#include <optional>

#include "base/log.h"
#include "base/stop.h"
#include "config/xml.h"

namespace vprov::libvirt {
namespace {

std::mutex probe_mutex;
std::optional<bool> probe_failed;

// Firmware that counts for a twentieth of a second, and then resets its machine.
std::string counting_firmware() {
  using namespace std::string_literals;
  const auto at_reset =
      "\x66\xb9\x00\x00\x00\x08"  // mov ecx, 1 << 27
      "\x66\x49\x75\xfc"          // dec ecx, until it is 0
      "\xb0\xfe\xe6\x64"          // out 0x64, 0xfe
      "\xf4\xf4"s;                // hlt
  return std::string(65536 - at_reset.size(), '\0') + at_reset;
}

std::string probe_xml(const std::string& name, const std::string& firmware) {
  const auto os = element("os", {},
                          {text_element("type", "hvm"),
                           text_element("loader", firmware, {{"readonly", "yes"}, {"type", "rom"}})});
  const auto devices = element("devices", {},
                               {element("controller", {{"type", "usb"}, {"model", "none"}}),
                                element("memballoon", {{"model", "none"}})});
  return element("domain", {{"type", "kvm"}},
                 {text_element("name", name), text_element("memory", "16", {{"unit", "MiB"}}), os,
                  text_element("on_reboot", "destroy"), devices})
      .str();
}

// By the processor's time, so that a busy host does not pass for a broken one.
bool fails_to_finish(virDomain* probe, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds most_work(1500);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  virDomainInfo first{};
  virDomainInfo now{};
  if (virDomainGetInfo(probe, &first) < 0) return false;
  while (virDomainGetInfo(probe, &now) == 0 && std::chrono::steady_clock::now() < deadline) {
    int state = 0;
    int reason = 0;
    if (virDomainGetState(probe, &state, &reason, 0) < 0) return false;
    // An internal error of KVM pauses a machine.
    if (state == VIR_DOMAIN_PAUSED && reason != VIR_DOMAIN_PAUSED_SHUTTING_DOWN) return true;
    if (state != VIR_DOMAIN_RUNNING || now.state != VIR_DOMAIN_RUNNING) return false;
    if (std::chrono::nanoseconds(now.cpuTime - first.cpuTime) > most_work) return true;
    pause_for(Seconds(0.05), stop);
  }
  return false;
}

bool probe_fails(const Connection& connection, const Pool& pool, const std::string& name, Task& task) {
  const auto firmware = pool.replace({.name = name, .is_firmware = true}, counting_firmware());
  // libvirt ends it with the connection, whatever becomes of vprov.
  const DomainHandle probe(
      virDomainCreateXML(connection, probe_xml(name, firmware.path()).c_str(), VIR_DOMAIN_START_AUTODESTROY));
  if (!probe) debug("cannot try KVM: {}", virGetLastErrorMessage());
  const bool fails = probe && fails_to_finish(probe.get(), task.stop());
  if (probe) virDomainDestroy(probe.get());
  firmware.remove();
  return fails;
}

}  // namespace

const char* const kvm_hint =
    R"(KVM often fails inside a VM. Emulate instead, with libvirt.driver = "qemu". For every project, put this )"
    R"(into ~/.vagrant.d/Vagrantfile: )"
    R"(Vagrant.configure("2") { |c| c.vm.provider("libvirt") { |libvirt| libvirt.driver = "qemu" } })";

bool is_kvm_broken(const Connection& connection, const Pool& pool, const std::string& name, Task& task) {
  const std::lock_guard lock(probe_mutex);
  if (!probe_failed) probe_failed = probe_fails(connection, pool, name, task);
  return *probe_failed;
}

bool was_kvm_found_broken() {
  const std::lock_guard lock(probe_mutex);
  return probe_failed.value_or(false);
}

}  // namespace vprov::libvirt
