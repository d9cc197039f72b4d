#pragma once

#include "plan/order/step_order.h"
#include "state/history.h"

// `keep: true`: records and outputs that outlive their machine.
namespace vprov::plan {

// What can be made only once for the whole cluster stays made when the file gives the job to another
// machine: that one gets the records of the machine that ran the stage last.
void hand_down_kept_stages(const StepOrder& step_order, Histories& histories);

// Drops the kept stages of destroyed machines, unless one of `survivors` has read them or will, or has run
// them itself and would otherwise pass for the last to do so.
void drop_unread_kept_stages(const StepOrder& step_order, const std::set<std::string>& survivors,
                             Histories& histories);

}  // namespace vprov::plan
