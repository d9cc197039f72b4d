#pragma once

#include <optional>
#include <vector>

#include "plan/order/step_order.h"
#include "state/history.h"

namespace vprov::plan {

// For each of one machine's steps, the index of its record.
using Matches = std::vector<std::optional<std::size_t>>;

// What a step's record is found by. See StepRecord.
struct StepKeys {
  std::string key;
  std::string loose_key;
};

StepKeys keys_of(const Step& step, const Project& project);
// A digest of what was written, whether the step has a name or not.
std::string content_key_of(const Step& step, const Project& project);

// Also gives the stages in `history` the names, and the matched records the loose keys, of today.
Matches match_records(const StepOrder& step_order, MachineIndex machine, History& history);

}  // namespace vprov::plan
