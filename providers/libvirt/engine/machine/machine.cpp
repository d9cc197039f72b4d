#include "engine/machine/machine.h"

#include <fmt/core.h>

namespace vprov::libvirt {

Machine::Machine(Daemons& daemons, const Owner& owner, const Instance& instance, Task& task)
    : daemon_(daemons.of(instance)),
      connection_(daemons.connect(daemon_)),
      owner_(owner),
      instance_(instance),
      task_(task),
      config_(read_config(instance.spec, owner.root, findings_, instance.box, connection_.daemon())),
      notes_(Notes::of(instance)) {}

std::optional<Domain> Machine::find() const {
  return Domain::find(connection_, owner_.id, instance_.spec.name);
}

Domain Machine::require_domain() const {
  if (auto domain = find()) return std::move(*domain);
  throw Error(fmt::format("libvirt no longer has the machine '{}'", instance_.spec.name),
              "Run `vprov up` to create it again.");
}

Storage Machine::storage() const {
  return {connection_, owner_.id, instance_, notes_.disks, config_, task_};
}

MachineCards Machine::cards() const {
  return {instance_.spec.name, config_.cards, notes_.attachments};
}

bool Machine::is_from_virtualbox() const {
  return instance_.box && instance_.box->format == BoxImage::Format::virtualbox && config_.is_x86();
}

Location Machine::driver_line() const {
  const auto* setting = instance_.spec.settings_for("libvirt").find("driver");
  return setting != nullptr ? setting->where : Location{};
}

}  // namespace vprov::libvirt
