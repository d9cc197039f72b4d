#include "engine/boot_watch.h"

#include <fmt/core.h>

#include "base/text.h"
#include "engine/host/kvm.h"
#include "engine/host/session.h"
#include "engine/printable_tail.h"

namespace vprov::libvirt {

BootWatch::BootWatch(const Domain& domain, std::string mac, bool uses_kvm)
    : domain_(domain.handle()),
      daemon_(domain.daemon()),
      mac_(std::move(mac)),
      uses_kvm_(uses_kvm),
      console_(domain) {}

std::string BootWatch::with_console(const std::string& what) const {
  const auto lines = printable_tail(console_.output());
  if (!lines.empty()) return what + "\n  The end of its serial console:\n    " + join(lines, "\n    ");
  return console_.is_open() ? what + "\n  Its serial console showed nothing." : what;
}

void BootWatch::check() {
  int state = 0;
  int reason = 0;
  checked(virDomainGetState(domain_, &state, &reason, 0), "see how the machine is doing");
  console_.read();
  if (state == VIR_DOMAIN_PAUSED && reason == VIR_DOMAIN_PAUSED_IOERROR) {
    throw Error("the machine cannot write to its disk, and has been paused",
                "Its storage pool is probably full. Free some space and run `vprov up` again.");
  }
  if (state == VIR_DOMAIN_RUNNING) return check_progress();
  // An internal error of KVM pauses a machine for no reason that libvirt knows.
  const bool by_kvm = uses_kvm_ && (state == VIR_DOMAIN_PAUSED ? reason != VIR_DOMAIN_PAUSED_USER
                                                               : console_.output().empty());
  throw Error(with_console("the machine stopped running before it answered SSH"),
              by_kvm
                  ? kvm_hint
                  : fmt::format("QEMU's log may say why: {}/{}.log{}", qemu_log_folder(daemon_),
                                virDomainGetName(domain_), daemon_.is_remote() ? " on " + daemon_.host : ""));
}

bool BootWatch::has_used_network() const {
  if (!heard_mark_.empty()) return fs::exists(heard_mark_);
  virDomainInterfaceStatsStruct card{};
  return virDomainInterfaceStats(domain_, mac_.c_str(), &card, sizeof card) < 0 || card.tx_packets > 0;
}

bool BootWatch::is_slow_to_start() const {
  constexpr long long smallest_kernel = 4 << 20;
  virDomainBlockStatsStruct disks{};
  return std::chrono::steady_clock::now() - start_ > std::chrono::seconds(3) && !has_used_network() &&
         virDomainBlockStats(domain_, "", &disks, sizeof disks) == 0 && disks.rd_bytes < smallest_kernel;
}

void BootWatch::check_progress() {
  virDomainBlockStatsStruct disks{};
  if (!gives_up_on_stall_ || has_used_network() || virDomainBlockStats(domain_, "", &disks, sizeof disks) < 0)
    return;
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(disk_requests_, disks.rd_req) != disks.rd_req) last_progress_ = now;
  if (now - last_progress_ > std::chrono::seconds(uses_kvm_ ? 20 : 45)) throw Stalled();
}

void BootWatch::throw_timeout(Seconds timeout, const std::string& ssh_said) {
  gives_up_on_stall_ = false;
  check();
  auto what = fmt::format("the machine did not answer SSH within {:.0f} s", timeout.count());
  if (const auto said = printable_tail(ssh_said); !said.empty()) what += ": " + said.back();
  throw Error(
      with_console(what),
      uses_kvm_ && console_.output().empty() && !has_used_network()
          ? kvm_hint
          : fmt::format("If it is only slow, raise config.vm.boot_timeout. It is still running: look at it "
                        "with `virsh -c {} console {}`, and at the host's firewall with `vprov doctor`.",
                        shell_quote(daemon_.uri), virDomainGetName(domain_)));
}

}  // namespace vprov::libvirt
