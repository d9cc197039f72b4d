#pragma once

#include "engine/storage/pool.h"

namespace vprov::libvirt {

// The way out of any trouble with KVM.
extern const char* const kvm_hint;

// Inside many VMs, KVM is offered and then runs guests a thousand times too slowly, or not at all. This times
// a tiny x86 guest, once for each command. Its domain and its volume in `pool` are called `name`, and are
// gone afterwards. In doubt, KVM counts as working.
bool is_kvm_broken(const Connection& connection, const Pool& pool, const std::string& name, Task& task);
// Whether that has already said yes.
bool was_kvm_found_broken();

}  // namespace vprov::libvirt
