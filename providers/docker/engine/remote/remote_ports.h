#pragma once

#include "engine/containers.h"
#include "sdk/ssh/forwards.h"

namespace vprov::docker {

// The forwarded ports of a container on a remote engine. They open on the workstation, where docker-forward
// carries each connection through the engine's API. Nothing listens on the engine's host.
class RemotePorts {
 public:
  // Closes those that are open, and chooses them anew. Throws an Error if one is in use.
  RemotePorts(const Instance& machine, const ContainerSpec& container_spec);

  void open(Engine& engine, const Container& container, Task& task);

  // Whether it should have some, and has none: the workstation has restarted, say.
  static bool are_missing(const Instance& machine, const ContainerSpec& container_spec);

 private:
  const Instance& machine_;
  ssh::Forwards forwards_;
};

}  // namespace vprov::docker
