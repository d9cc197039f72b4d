#pragma once

#include <optional>
#include <string>

#include "engine/connection.h"
#include "provider/provider.h"

namespace vprov::libvirt {

// A machine as libvirt knows it.
class Domain {
 public:
  static std::optional<Domain> find(virConnect* connection, const std::string& project,
                                    const std::string& machine);
  static bool is_name_taken(virConnect* connection, const std::string& name);
  static Domain define(virConnect* connection, const std::string& xml);

  virDomain* handle() const { return handle_.get(); }
  std::string name() const;
  Observed observe() const;
  bool is_active() const;
  bool is_saved() const;

  void set_autostart(bool on) const;
  // Starts or restores it without letting it run yet.
  void start_paused() const;
  // Lets it run if it is paused.
  void resume() const;
  void pause() const;
  void save() const;
  void press_power_button() const;
  // Also discards saved memory.
  void power_off() const;
  void undefine(bool keep_nvram) const;

 private:
  explicit Domain(DomainHandle handle) : handle_(std::move(handle)) {}
  int state() const;

  DomainHandle handle_;
};

// Throws if libvirt cannot run machines with `driver` on this host.
void require_driver(virConnect* connection, const std::string& driver, const Location& where);

}  // namespace vprov::libvirt
