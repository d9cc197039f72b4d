#pragma once

#include "engine/container_factory.h"
#include "sdk/guest/identity.h"

namespace vprov::docker {

// Takes a container from stopped or paused to ready for steps.
class Startup {
 public:
  Startup(std::shared_ptr<Engine> engine, const Owner& owner, ContainerFactory& factory, HostPorts& ports)
      : engine_(std::move(engine)),
        owner_(owner),
        containers_(*engine_, owner),
        factory_(factory),
        ports_(ports) {}

  // As Provider::start. `once_running` comes before the first login over SSH.
  Power start(Instance& machine, Task& task, const std::function<void(Guest&)>& once_running);

  // The way into a container through the engine: the one that `start` has opened, if it is still unused.
  std::unique_ptr<Guest> take_guest(const Instance& machine, const std::string& container);

 private:
  bool power_on(Instance& machine, const ContainerSpec& container_spec, Task& task);
  Container require_running(const Instance& machine);
  Power await_exit(const Instance& machine, Task& task);
  void set_up_guest(Instance& machine, const Container& container, bool just_started, NewIdentity& identity,
                    const std::function<void(Guest&)>& once_running, Task& task);
  void set_up_over_ssh(Instance& machine, Task& task);

  std::shared_ptr<Engine> engine_;
  const Owner& owner_;
  Containers containers_;
  ContainerFactory& factory_;
  HostPorts& ports_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Guest>> opened_;  // By container. A new exec is slow.
};

}  // namespace vprov::docker
