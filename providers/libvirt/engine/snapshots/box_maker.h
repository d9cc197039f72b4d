#pragma once

#include "engine/daemons.h"
#include "sdk/exports.h"
#include "sdk/provider.h"

// A guest can only be reset from inside, so a box is made by a second machine. It boots from overlays on the
// stopped machine's drives, with that machine's management card and no other, and with no folders or extra
// disks.
namespace vprov::libvirt {

BoxParts run_box_maker(Daemons& daemons, const Owner& owner, const Instance& machine, const fs::path& folder,
                       Task& task);
// Does nothing if the machine has none.
void remove_box_maker(Daemons& daemons, const Owner& owner, const Instance& machine, Task& task);

}  // namespace vprov::libvirt
