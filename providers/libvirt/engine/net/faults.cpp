#include "engine/net/faults.h"

#include "engine/notes.h"
#include "sdk/faults/helper.h"

namespace vprov::libvirt {

NetworkIdentity GuestFaults::identify(const Instance& machine) {
  NetworkIdentity identity;
  for (const auto& attachment : Notes::of(machine).attachments) {
    identity.macs.push_back(attachment.mac);
    if (!attachment.address.empty()) identity.addresses.push_back(attachment.address);
  }
  return identity;
}

void GuestFaults::apply(const Instance& machine, const std::vector<FaultyLink>& links, Task& task) {
  faults::apply_in_guest(*provider_.connect(machine), identify(machine), links, task);
}

}  // namespace vprov::libvirt
