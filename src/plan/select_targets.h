#pragma once

#include "plan/changes/step_records.h"
#include "plan/graph.h"
#include "plan/request.h"

namespace vprov::plan {

// The graph of one run: the targets and what they wait for, with batches and leading steps put in line.
Graph select_targets(const Request& request, const StepOrder& step_order,
                     const RecordsByMachine& all_records);

}  // namespace vprov::plan
