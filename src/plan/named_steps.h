#pragma once

#include "plan/changes/step_records.h"
#include "plan/request.h"

namespace vprov::plan {

// Throws if the request names a stage or a provisioner that the file lacks, or that can run on none of the
// targets, and says why.
void check_named_steps(const Request& request, const StepOrder& step_order,
                       const RecordsByMachine& all_records);

}  // namespace vprov::plan
