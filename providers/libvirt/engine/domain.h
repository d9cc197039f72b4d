#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "engine/connection.h"
#include "sdk/provider.h"

namespace vprov::libvirt {

// A machine as libvirt knows it.
class Domain {
 public:
  static std::optional<Domain> find(const Connection& connection, const std::string& project,
                                    const std::string& machine);
  static bool is_name_taken(const Connection& connection, const std::string& name);
  static Domain define(const Connection& connection, const std::string& xml);

  virDomain* handle() const { return handle_.get(); }
  const Daemon& daemon() const { return connection_->daemon(); }
  std::string name() const;
  // Differs each time that QEMU is started for it. As it was when the domain was found.
  std::string run_id() const;
  Observed observe() const;
  bool is_active() const;
  bool is_saved() const;
  bool has_crashed() const { return state() == VIR_DOMAIN_CRASHED; }

  enum class Definition { stored, live };
  // The XML of each, by its tag.
  std::map<std::string, std::string> folder_devices(Definition definition) const;

  void set_autostart(bool on) const;
  // Starts or restores it without letting it run yet. With Variables::reset, UEFI's are made anew.
  enum class Variables { keep, reset };
  void start_paused(Variables variables = Variables::keep) const;
  // Lets it run if it is paused.
  void resume() const;
  void pause() const;
  void save() const;
  void press_power_button() const;
  // Also discards saved memory.
  void power_off() const;
  // Removes its UEFI variables too, unless their file is the user's, as `users_nvram` is.
  void undefine(const std::string& users_nvram) const;

 private:
  Domain(const Connection& connection, DomainHandle handle)
      : connection_(&connection), handle_(std::move(handle)) {}
  int state() const;

  const Connection* connection_;
  DomainHandle handle_;
};

// What a domain of any owner's depends on.
struct DomainUses {
  std::string project;  // Empty: not vprov's.
  bool active = false;  // Running, paused or saved.
  std::vector<std::string> networks;
  std::vector<std::string> files;
};

std::vector<DomainUses> list_domain_uses(const Connection& connection);

// Throws if libvirt cannot run machines with `driver` on this host. An empty `architecture` is any.
void require_driver(const Connection& connection, const std::string& driver, const std::string& architecture,
                    const Location& where);
void require_uefi(const Connection& connection, const Config& config);

}  // namespace vprov::libvirt
