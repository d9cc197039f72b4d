#pragma once

#include "plan/changes/step_records.h"
#include "steps/host_files/host_files.h"

namespace vprov::run {

// Format 1 digested uploaded and watched files by other rules. Where they are unchanged by those, the records
// get today's digests. The other steps go on counting as changed.
void upgrade_fingerprints(const plan::StepOrder& step_order, plan::RecordsByMachine& all, HostFiles& files);

}  // namespace vprov::run
