#pragma once

#include "plan/changes/record_matching.h"

// Which of today's stages a stored one is. A stage is known by its steps first, and by its name second.
namespace vprov::plan {

// An `after` block's name is made from its targets and its place, so it may pass to another block.
bool is_generated_name(const std::string& stage);

// Where the file has renamed a stage, renames it in all histories, also in what reads and watches it.
void follow_renamed_stages(const StepOrder& step_order, Histories& histories);

// Gives one machine's stored stages their names of today. `matches` are those that were found by key.
void match_stages(const StepOrder& step_order, MachineIndex machine, const Matches& matches,
                  History& history);

}  // namespace vprov::plan
