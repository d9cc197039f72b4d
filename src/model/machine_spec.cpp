#include "model/machine_spec.h"

#include "model/members.h"

namespace vprov {

VPROV_JSON_MEMBERS(Network, type, options)
VPROV_JSON_MEMBERS(SyncedFolder, host, guest, options)
VPROV_JSON_MEMBERS(Disk, type, options)
VPROV_JSON_MEMBERS(EtcHosts, aliases, extra_lines)
VPROV_JSON_MEMBERS(MachineSpec, name, provider, where, vm, ssh, networks, folders, disks, etc_hosts,
                   providers, standing_in, scratch)

const Settings& MachineSpec::settings_for(const std::string& provider_name) const {
  static const Settings none;
  const auto found = providers.find(provider_name);
  return found == providers.end() ? none : found->second;
}

}  // namespace vprov
