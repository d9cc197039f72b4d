#pragma once

#include <string>
#include <vector>

#include "plan/changes/step_records.h"
#include "plan/graph.h"
#include "plan/plan_inputs.h"
#include "plan/request.h"

namespace vprov::plan {

struct Prediction {
  enum class Runs { no, possibly, certainly };

  Runs runs = Runs::no;
  std::string reason;
  std::string cache;  // For a step that a new machine gets as an image: "hit", "miss" or "unknown".
};

// By node: what a run would do if nothing failed.
std::vector<Prediction> dry_run(const Request& request, const StepOrder& step_order, const Graph& graph,
                                const RecordsByMachine& all_records, PlanInputs& inputs);

}  // namespace vprov::plan
