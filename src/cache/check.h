#pragma once

#include "machines/cluster.h"
#include "plan/order/step_order.h"

namespace vprov::cache {

// The rules for cached stages that need the project's files. Secrets must not reach an image.
void check_scripts(const plan::StepOrder& step_order, Findings& findings);
// Those that need the machine's provider.
void check_provider(const plan::StepOrder& step_order, plan::MachineIndex machine, Provider& provider,
                    Findings& findings);

}  // namespace vprov::cache
