#pragma once

#include <vector>

#include "engine.h"
#include "provider/provider.h"

namespace vprov::docker {

// Provider::examine. It only reads.
std::vector<Checkup> examine_engine(Engine& engine, const Owner& owner,
                                    const std::vector<const MachineSpec*>& machines);

}  // namespace vprov::docker
