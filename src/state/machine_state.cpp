#include "state/machine_state.h"

#include "model/members.h"

namespace vprov {

NLOHMANN_JSON_SERIALIZE_ENUM(MachineState::Phase, {{MachineState::Phase::reserved, "reserved"},
                                                   {MachineState::Phase::creating, "creating"},
                                                   {MachineState::Phase::starting, "starting"},
                                                   {MachineState::Phase::ready, "ready"},
                                                   {MachineState::Phase::destroying, "destroying"}})
VPROV_JSON_MEMBERS(MachineState, instance, phase, order, hosts)

}  // namespace vprov
