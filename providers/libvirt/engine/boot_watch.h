#pragma once

#include <chrono>
#include <string>

#include "base/stop.h"
#include "engine/console.h"

namespace vprov::libvirt {

// Follows a machine that is booting, to tell why it does not answer.
class BootWatch {
 public:
  // Thrown by check() for a guest that has stopped reading its disk without ever using its network card.
  struct Stalled : std::exception {};

  // `mac` is that of the management card.
  BootWatch(const Domain& domain, std::string mac, bool uses_kvm);

  // For a card whose frames libvirt does not count: this file appears with the first.
  void hear_network_by(fs::path mark) { heard_mark_ = std::move(mark); }
  // Lets check() throw Stalled.
  void give_up_on_stall() { gives_up_on_stall_ = true; }

  // Whether a few seconds have passed in which the guest has not even loaded a kernel.
  bool is_slow_to_start() const;

  // Call it often. Throws if the machine no longer runs.
  void check();
  [[noreturn]] void throw_timeout(Seconds timeout, const std::string& ssh_said);

 private:
  bool has_used_network() const;
  void check_progress();
  std::string with_console(const std::string& what) const;

  virDomain* domain_;
  Daemon daemon_;
  std::string mac_;
  fs::path heard_mark_;
  bool uses_kvm_;
  Console console_;
  bool gives_up_on_stall_ = false;
  long long disk_requests_ = -1;
  std::chrono::steady_clock::time_point last_progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace vprov::libvirt
