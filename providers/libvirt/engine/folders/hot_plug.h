#pragma once

#include "engine/domain.h"

// QEMU cannot save the memory of a machine that has a virtiofs device, so those go for as long as that takes.
namespace vprov::libvirt {

// False if the guest does not let go of them.
bool unplug_folders(const Domain& domain, Task& task);
// Gives a running or paused machine those of its definition that it lacks.
void plug_folders(const Domain& domain, const Instance& machine);
// Before a machine starts: runs each virtiofsd that libvirt leaves to vprov.
void serve_folders(const Domain& domain, const Instance& machine);

}  // namespace vprov::libvirt
